//! Copies without the secrets, as programs and git meet them.

use serde_json::json;

use super::agent::{Agent, Way};

const SECRET: &str = "Zq9FAKEVALUE";
const SHOW: &str = "python3 -c 'import sys; print(open(\".\" + \"env\" + \"\".join(sys.argv[1:])).read())'";

fn with_dotenv() -> Agent {
    let agent = Agent::new(Way::Confined);
    agent.write(".env", format!("PORT=3000\nAPI_KEY={SECRET}\n"));
    agent
}

#[test]
#[ignore = "needs user namespaces, Landlock, git and Python"]
fn a_program_reads_a_copy_and_the_model_is_told_which_names_have_a_placeholder() {
    let mut agent = with_dotenv();
    agent.set("DATABASE_URL", format!("postgres://shop:{SECRET}@localhost/shop"));
    assert!(agent.briefing().contains("API_KEY in .env and for DATABASE_URL in the environment"));
    let shown = agent.bash(SHOW);
    assert_eq!(shown.output.trim(), "PORT=3000\nAPI_KEY=saysoPlaceholder");
    assert!(shown.note.contains("API_KEY in .env") && shown.note.contains("needs variable"), "{shown:?}");
    assert!(agent.log().contains("API_KEY in .env"));
    agent.write("show.sh", "printenv DATABASE_URL");
    assert_eq!(agent.works("sh show.sh").trim(), "postgres://shop:saysoPlaceholder@localhost/shop");

    agent.set_policy(json!({ "sandbox": { "keepVariables": ["API_*"] } }));
    assert!(agent.works(SHOW).contains(SECRET));
}

#[test]
#[ignore = "needs user namespaces, Landlock, git and Python"]
fn a_file_that_does_not_parse_or_is_locked_keeps_its_mask() {
    let agent = with_dotenv();
    agent.write(".env.local", format!("A=1\n{SECRET}\n"));
    agent.write("show.sh", "cat .env$1");
    let refused = agent.fails("sh show.sh .local");
    assert!(refused.note.contains("line 2") && !format!("{refused:?}").contains(SECRET), "{refused:?}");
    assert!(agent.sayso(&["doctor"]).contains("line 2"));

    agent.set_policy(json!({ "permission": { "path": { "*.env": { "action": "deny", "locked": true } } } }));
    assert!(agent.fails("# sayso: needs variable API_KEY\nsh show.sh").output.contains("Permission denied"));
}

#[test]
#[ignore = "needs user namespaces, Landlock, git and Python"]
fn a_linked_file_is_copied_too() {
    let agent = Agent::new(Way::Confined);
    agent.write("../other/.env", format!("PORT=3000\nAPI_KEY={SECRET}\n"));
    agent.write("../other/notes", "PORT=4000\n");
    agent.by_hand("ln -s ../other/.env .env; ln -s ../other/notes .env.local");
    assert_eq!(agent.works(SHOW).trim(), "PORT=3000\nAPI_KEY=saysoPlaceholder");
    agent.fails(&format!("{SHOW} .local"));
}

#[test]
#[ignore = "needs user namespaces, Landlock, git and Python"]
fn a_copy_is_never_committed_or_written_over_the_real_file() {
    for has_own_attributes in [false, true] {
        let agent = with_dotenv();
        if has_own_attributes {
            agent.by_hand(
                "echo '*.txt text' > ~/attributes; git config --global core.attributesFile ~/attributes",
            );
        }
        agent.write("force.sh", "git add --force .env");
        agent.write(
            "replace.sh",
            "cp .env /tmp/copy.$$; cp /tmp/copy.$$ .env || mv /tmp/copy.$$ .env || rm /tmp/copy.$$",
        );
        agent.works("sh replace.sh");
        let forced = agent.fails("sh force.sh && git commit -qm forced");
        assert!(forced.output.contains("cannot be committed"), "{forced:?}");
        agent.works("git add -A && git commit -qm all");
        assert_eq!(agent.by_hand("git ls-files"), "force.sh\nreplace.sh\n");
        assert!(agent.by_hand("cat .env").contains(SECRET));
    }
}

#[test]
#[ignore = "needs user namespaces, Landlock, git and Python"]
fn an_edited_tracked_file_does_not_break_git_and_its_edits_stay_with_the_user() {
    let agent = Agent::new(Way::Confined);
    agent.by_hand("echo API_KEY=dummy > .env.test; echo a > a.txt; git add -A; git commit -qm one");
    assert_eq!(agent.works(&format!("{SHOW} .test")).trim(), "API_KEY=dummy");
    let edited = format!("API_KEY={SECRET}\nDEBUG=true\n");
    agent.write(".env.test", &edited);
    agent.write("a.txt", "b\n");
    assert_eq!(agent.works(&format!("{SHOW} .test")).trim(), "API_KEY=saysoPlaceholder\nDEBUG=true");
    for command in [
        "git diff",
        "git diff HEAD",
        "git stash",
        "git stash show -p",
        "git stash pop",
        "git add -u && git diff --cached",
        "git add -A",
        "git commit -am two",
    ] {
        let reply = agent.bash(command);
        assert!(reply.code == Some(0) && !reply.output.contains(SECRET), "{command}: {reply:?}");
        assert!(format!("{reply:?}").contains("Only the user can commit"), "{command}: {reply:?}");
    }
    for outside in ["# sayso: unconfined\ngit diff", "git diff | gh gist create"] {
        assert_eq!(agent.bash(outside).code, None, "{outside}");
    }
    assert_eq!(agent.by_hand("git show HEAD:.env.test HEAD:a.txt"), "API_KEY=dummy\nb\n");
    assert_eq!(agent.by_hand("git status --short; cat .env.test"), format!(" M .env.test\n{edited}"));

    // The difference from a deleted file is all that git holds of it.
    agent.by_hand("rm .env.test");
    assert_eq!(agent.bash("git diff").code, None);
}

#[test]
#[ignore = "needs user namespaces, Landlock, git and npm"]
fn settings_that_cannot_be_carried_in_stop_the_tool() {
    let agent = Agent::new(Way::Confined);
    agent.write("../.npmrc", b"; caf\xe9\nregistry=https://packages.test/\n");
    let stopped = agent.fails("npm config get registry");
    assert!(stopped.note.contains("npm would run without your settings"), "{stopped:?}");
}
