//! What a person and a model are told, and when nothing is said.

use serde_json::json;

use super::project::Project;

const WORK: &str = "
    git init -q; printf '*.o\\n*.local\\nreport.xml\\nbuild/\\n' > .gitignore
    echo committed > clean; echo one > dirty
    git add .; git commit -qm one
    git switch -qc other; echo other > clean; git commit -qam other; git switch -q main
    echo 'call(first,second)' >> dirty; mkdir notes build; echo idea > notes/idea; echo plan > notes/plan
    echo code > main.o; echo mine > my.local; echo old > report.xml; echo out > build/out; echo KEY=1 > .env";

#[test]
fn a_loss_of_work_that_the_call_did_not_name_is_told_in_one_line() {
    for (script, told) in [
        ("rm -r notes", "`sh reset.sh` deleted `notes/idea`, `notes/plan`."),
        ("git checkout -q -- dirty", "overwrote `dirty`"),
        (": > notes/idea", "overwrote `notes/idea`"),
        ("rm my.local", "deleted `my.local`"),
        ("git branch -qD other", "deleted `branch other`"),
        ("git add dirty; git reset -q --hard", "overwrote `dirty`"),
    ] {
        let line = Project::new(WORK).script(script);
        assert!(line.contains(told) && line.ends_with("run: sayso undo 1"), "{script}: {line}");
        assert!(!line.contains('\n'));
    }
}

#[test]
fn nothing_is_said_of_harmless_change() {
    let project = Project::new(WORK);
    for script in [
        "echo new > new",
        "echo more >> notes/idea",
        "printf 'one\\ncall(\\n  first,\\n  second,\\n)\\n' > dirty",
        "mv notes/plan notes/moved",
        "rm -r main.o build",
        "echo new > report.xml",
        "git switch -q other",
        "rm clean",
        "chmod +x dirty",
    ] {
        assert_eq!(project.script(script), "", "{script}");
    }
    for command in ["rm notes/moved", "echo x > notes/idea", "git stash -q", "git stash drop", "rm -r notes"]
    {
        assert_eq!(project.call(command), "", "{command}");
    }
}

#[test]
fn what_cannot_be_undone_is_said_loudly() {
    let project = Project::new(WORK);
    let line = project.script("rm -r .env notes");
    assert!(
        line.starts_with("sayso: CANNOT BE UNDONE: `sh reset.sh` deleted or changed `.env` (the policy"),
        "{line}"
    );
    assert!(project.undo(&[], 1).contains(".env: no copy was kept"));
    assert_eq!(project.sh("cat notes/idea"), "idea\n");
}

#[test]
fn an_ask_about_discarding_says_that_it_can_be_undone_only_if_it_can() {
    let project = Project::new(WORK);
    let promises = |command: &str| {
        let reply = project.hook("PreToolUse", "id", command)["hookSpecificOutput"].clone();
        assert_eq!(reply["permissionDecision"], "ask", "{command}");
        reply["permissionDecisionReason"].as_str().unwrap().contains("`sayso undo` can put this back")
    };
    assert!(promises("git reset --hard") && promises("rm -r notes"));
    assert!(!promises("rm -r ~/elsewhere") && !promises("docker volume rm data") && !promises("git push"));
    assert!(!promises("git reflog expire --expire=now --all"));
    project.sh("rm -r ~/.local/state/sayso/changes; touch ~/.local/state/sayso/changes");
    assert!(!promises("git reset --hard"));
}

#[test]
fn a_call_that_is_not_recorded_says_so_before_it_runs() {
    let full =
        Project::with_settings(json!({ "undo": { "maxMegabytes": 1 } }), "head -c 2000000 /dev/urandom > a");
    let mut at_home = Project::new("true");
    at_home.root.pop();
    for (project, why) in [(full, "undo.maxMegabytes"), (at_home, "home folder")] {
        let said = project.hook("PreToolUse", "id", "make clean")["systemMessage"].to_string();
        assert!(said.contains("this call cannot be undone") && said.contains(why), "{said}");
    }
}

#[test]
fn names_stay_text() {
    let project = Project::new("echo work > $'a\\e[2J\\nb'");
    let line = project.script("rm a*; printf 'x\\033[2Jy\\n' > new");
    let id = project.changes()[0]["id"].as_str().unwrap().to_owned();
    let printed = [
        line,
        project.sayso(&["changes"]).stdout,
        project.sayso(&["changes", &id]).stdout,
        project.undo(&[], 0),
    ];
    for text in printed {
        assert!(text.contains(r"a\u{1b}[2J\nb") && !text.contains('\x1b'), "{text}");
    }
}
