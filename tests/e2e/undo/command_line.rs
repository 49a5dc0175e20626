//! `changes` and `undo`, as a person uses them.

use std::path::Path;

use serde_json::{Value, json};

use super::project::{Project, paths};
use crate::support::scratch::{SAYSO, finish};

const NOTES: &str =
    "mkdir notes; echo idea > notes/idea.md; echo plan > notes/plan.md; printf 'one\\ntwo\\n' > list.txt";

#[test]
fn a_mess_is_listed_shown_previewed_and_put_back() {
    let project = Project::new(&format!("umask 022; {NOTES}"));
    let before = project.files();
    let told =
        project.script("umask 022; rm -r notes; printf 'one\\n2\\n' > list.txt; echo done > reset.log");
    let mess = project.files();
    let mut shown = format!("{told}\n");
    for arguments in [&["changes"][..], &["changes", "1"], &["undo", "--dry-run"], &["undo"]] {
        let ran = project.sayso(arguments);
        shown += &format!("\n$ sayso {}\n{}{}", arguments.join(" "), ran.stdout, ran.stderr);
    }
    assert_eq!(project.files(), mess);
    shown += &format!("\n$ sayso undo --yes\n{}", project.undo(&[], 0));
    assert_eq!(project.files(), before);
    // A busy machine may take a minute.
    insta::assert_snapshot!(shown.replace("1 minute ago", "just now"));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs util-linux's script"]
fn at_a_terminal_nothing_is_touched_before_a_yes() {
    let project = Project::new(NOTES);
    project.script("rm -r notes");
    for (answer, is_back) in [("\n", false), ("no\n", false), ("y\n", true)] {
        let command = format!("{SAYSO} undo");
        let ran = finish(project.scratch.program("script").args(["-qec", &command, "/dev/null"]), answer);
        assert!(ran.stdout.contains("Go ahead?"), "{ran:?}");
        assert_eq!((ran.code == 0, project.root.join("notes").exists()), (is_back, is_back));
    }
}

#[test]
fn undo_again_goes_further_back_and_an_undo_can_be_undone() {
    let project = Project::new("echo 0 > n");
    (1..=3).for_each(|n| drop(project.script(&format!("echo {n} > n"))));
    for n in ["2\n", "1\n"] {
        project.undo(&[], 0);
        assert_eq!(project.sh("cat n"), n);
    }
    let latest = &project.changes()[0];
    assert_eq!((&latest["undoes"], &latest["call"]), (&json!(["2"]), &Value::Null));
    project.undo(&[latest["id"].as_str().unwrap()], 0);
    assert_eq!(project.sh("cat n"), "2\n");
    project.undo(&["--since", "1"], 0);
    assert_eq!(project.sh("cat n"), "0\n");
    assert!(project.undo(&[], 0).contains("nothing to undo"));
}

#[test]
fn only_the_chosen_paths_come_back_and_the_rest_can_follow() {
    let mut project = Project::new(&format!("{NOTES}; mkdir sub"));
    project.script("rm -r notes list.txt");
    project.script("touch later");
    project.root.push("sub");
    project.undo(&["--only", "../notes/plan.md"], 0);
    assert_eq!(project.sh("cd ..; find . -type f | sort"), "./later\n./notes/plan.md\n");
    project.undo(&["1"], 0);
    assert_eq!(project.sh("cat ../notes/* ../list.txt"), "idea\nplan\none\ntwo\n");
}

#[test]
fn what_a_person_did_between_calls_belongs_to_no_call() {
    let project = Project::new(NOTES);
    project.script("echo agent > list.txt; rm notes/idea.md");
    project.sh("echo mine >> list.txt");
    project.script("touch new");
    let calls: Vec<Value> = project.changes().iter().map(|change| change["call"]["text"].clone()).collect();
    assert_eq!(calls, [json!("sh reset.sh"), Value::Null, json!("sh reset.sh")]);
    assert_eq!(project.sayso(&["changes", "--json", "--session", "one"]).json().as_array().unwrap().len(), 2);
    assert!(project.undo(&["--since", "1"], 1).contains("list.txt: it has changed since"));
    assert_eq!(project.sh("cat list.txt notes/idea.md; ls"), "agent\nmine\nidea\nlist.txt\nnotes\n");
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let project = Project::new(NOTES);
    assert!(project.undo(&["7"], 2).contains("no change `7`"));
    project.script("rm -r notes");
    let mess = project.files();
    for (arguments, told) in [
        (&["7"][..], "no change `7`"),
        (&["../1"], "no change `../1`"),
        (&["--since", ""], "no change ``"),
        (&["--only", "/etc"], "outside the project"),
        (&["--only", "note"], "touches `note`"),
    ] {
        assert!(project.undo(arguments, 2).contains(told), "{arguments:?}");
    }
    assert_eq!(project.files(), mess);
}

#[test]
fn a_path_that_has_become_a_link_is_not_followed() {
    let project = Project::new(NOTES);
    project.script("rm notes/idea.md; echo agent > list.txt");
    project.sh("rm -r notes; ln -s ../../outside notes; mv list.txt notes/; ln -s notes/list.txt list.txt");
    let said = project.undo(&[], 1);
    assert!(
        said.contains("notes/idea.md: its folder is gone") && said.contains("list.txt: it has changed"),
        "{said}"
    );
    assert_eq!(project.sh("ls notes/; cat list.txt"), "list.txt\nagent\n");
}

#[test]
fn doctor_gives_the_size_and_clear_empties_the_store() {
    let project = Project::new("head -c 300000 /dev/urandom > data");
    project.script("rm data");
    let check =
        || project.sayso(&["doctor"]).stdout.lines().find(|line| line.contains(" undo ")).unwrap().to_owned();
    assert!(check().contains("take up 30") && check().contains("kB of 5.0 GB here"), "{}", check());
    assert!(project.sayso(&["changes", "--clear"]).stdout.starts_with("Deleted 30"));
    assert!(project.changes().is_empty() && check().contains("take up 0 B"));
}

#[test]
fn an_agent_must_ask_to_undo_or_to_clear() {
    let project = Project::with_settings(json!({ "yoloMode": true }), "true");
    let commands = [
        "sayso undo --yes",
        "sayso changes --clear",
        "sayso changes --prepare .",
        "sayso changes 3",
        "sayso undo --dry-run",
    ];
    assert_eq!(project.scratch.verdicts(&[], &commands), ["ask", "ask", "ask", "allow", "allow"]);
}

#[test]
fn a_store_of_version_1_opens_whole() {
    let project = Project::new("true");
    project.script("touch made; rm made");
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/v1/changes");
    let store = project.store();
    project.sh(&format!("rm -r {0}; cp -R {1} {0}", store.display(), sample.display()));
    let deleted = ["deleted link", "deleted notes", "deleted notes/idea.md"];
    assert_eq!(paths(&project.changes()[0]), deleted);
    project.undo(&[], 0);
    assert_eq!(project.sh("cat link"), "idea\n");
    // The sample's tree has a file that this project lacks.
    project.script("true");
    assert_eq!(paths(&project.changes()[0]), ["deleted kept"]);
}

#[test]
fn a_journal_of_version_1_opens_with_every_cause_and_state() {
    let project = Project::new("true");
    project.script("touch made; rm made");
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/v1/journal");
    let journal = project.store().join("journal");
    project.sh(&format!("rm -rf {0}; cp -R {1} {0}", journal.display(), sample.display()));
    let [between, undo, call] = &project.changes()[..] else { panic!("{:?}", project.changes()) };
    assert_eq!(paths(call), ["deleted .env", "deleted .git/refs/heads/old", "deleted a%b"]);
    assert!(call["paths"][0]["notKept"] == "refused" && call["paths"][1]["kind"] == "ref", "{call}");
    assert!(undo["undoes"][0] == "1" && call["undone"] == true, "{undo}");
    assert!(between["call"].is_null() && paths(between) == ["added new"], "{between}");
}

#[test]
fn a_project_whose_folder_was_deleted_comes_back() {
    let project = Project::new(NOTES);
    let before = project.files();
    project.hook("PreToolUse", "id", "sh reset.sh");
    project.sh("cd ..; rm -r project; mkdir project");
    project.undo(&[], 0);
    assert_eq!(project.files(), before);
}
