//! A deferring rule leaves a call to the host, and `init` starts a user on the preset that has such rules.

use sayso_adapters_fs::policy::Preset;
use serde_json::json;

use crate::cli::doctor::{assert_found, assert_healthy};
use crate::cli::setup::init;
use crate::support::scratch::{POLICY, Scratch};

#[test]
fn each_host_and_mode_gets_its_answer() {
    crate::cases::assert_all_pass("hosts.jsonl");
}

#[test]
fn init_writes_a_few_lines_that_decide_as_the_standard_preset_does() {
    let scratch = Scratch::outside_temporary_folders();
    assert!(init(&scratch, &["claude"]).contains("standard"));
    assert!(scratch.read(POLICY).lines().count() < 15);
    let commands = ["git branch -vv", "git push", "cat .env", "sed -i s/a/b/ a"];
    assert_eq!(scratch.verdicts(&[], &commands), ["allow", "ask", "deny", "allow"]);
    assert_eq!(scratch.run(&["lint"]).code, 0);
    assert_healthy(&scratch);

    // The example in it works once it is no comment.
    let edited = scratch.read(POLICY).replace("    // ", "    ");
    scratch.write(POLICY, edited);
    assert_eq!(scratch.verdicts(&[], &["terraform apply", "ls"]), ["deny", "allow"]);
}

#[test]
fn a_first_policy_turns_the_sandbox_on_only_if_it_works_and_is_not_declined() {
    let scratch = Scratch::new();
    let said = init(&scratch, &[]);
    let works = scratch.run(&["run", "--", "true"]).code == 0;
    assert_eq!(scratch.read(POLICY).contains(r#""sandbox": true"#), works);
    assert!(said.contains(if works { "The sandbox works" } else { "The sandbox is off" }), "{said}");

    let scratch = Scratch::new();
    assert!(
        !init(&scratch, &["--no-sandbox"]).contains("sandbox") && !scratch.read(POLICY).contains("sandbox")
    );
}

#[test]
fn doctor_tells_the_owner_of_a_copy_of_everyday_how_to_move() {
    let scratch = Scratch::new();
    let says_so = || scratch.run(&["doctor"]).stdout.contains("copy of `everyday`");
    init(&scratch, &["--preset", "everyday"]);
    assert_eq!(scratch.read(POLICY), Preset::Everyday.text());
    assert_found(&scratch, "note", "rename the file and run `sayso init`\"");

    let edited = scratch.read(POLICY).replace(r#""shred *": "deny""#, r#""helm *": "deny""#);
    let line = edited.lines().position(|line| line.contains("helm")).unwrap() + 1;
    scratch.write(POLICY, edited);
    assert_found(&scratch, "note", &format!("your own rule (line {line})"));

    for other in [json!({ "extends": ["preset:everyday"] }), json!({ "permission": { "*": "ask" } })] {
        scratch.write(POLICY, other.to_string());
        assert!(!says_so(), "{other}");
    }
}
