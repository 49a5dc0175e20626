//! `check`, `explain`, `show`, `trust`, `schema` and `completions`, and what they do with bad input.

use std::io::{BufRead, BufReader, Write};

use crate::support::scratch::{POLICY, Scratch};

const RULES: &str = r#"{
  // Comments and trailing commas are fine.
  "permission": {
    "bash": {
      "ls *": "allow",
      "rm *": { "action": "deny", "reason": "Use trash" },
    },
    "path": { "*.env": "deny" },
  },
}"#;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn check_exits_with_its_verdict() {
    let scratch = Scratch::with_policy(RULES);
    for (arguments, code) in [
        (&["check", "ls"][..], 0),
        (&["check", "rm a"], 1),
        (&["check", "make"], 3),
        (&["check", "--tool", "read", "--input", r#"{"path":".env"}"#], 1),
        (&["check", "--tool", "read", "--input", r#"{"path":7}"#], 1),
        (&["check", "--tool", "read", "--input", "{"], 2),
        (&["check", "--config", "missing.json", "ls"], 2),
        (&["check", "--preset", "nope", "ls"], 2),
        (&["check"], 2),
    ] {
        assert_eq!(scratch.run(arguments).code, code, "{arguments:?}");
    }
    assert!(!scratch.root.join("home/.local").exists(), "check wrote state");
}

#[test]
fn explain_underlines_each_part_with_its_rule() {
    let scratch = Scratch::with_policy(RULES);
    let drawn = scratch
        .run(&["explain", "ls .env | make\ntime rm '\u{1b}[2K'"])
        .stdout
        .replace(scratch.root.join(POLICY).to_str().unwrap(), "config.json");
    insta::assert_snapshot!(drawn);
}

#[test]
fn a_batch_answers_every_line_in_order() {
    let scratch = Scratch::with_policy(RULES);
    let lines = concat!(
        "{\"tool\":\"bash\",\"input\":{\"command\":\"ls\"}}\r\nnot json\n",
        "{\"tool\":\"bash\",\"input\":{}}\n[]\n",
        "{\"tool\":\"bash\",\"input\":{\"command\":\"make \u{10a}\"}}",
    );
    for input in [
        lines.as_bytes().to_vec(),
        format!("\u{feff}{lines}").into_bytes(),
        utf16(lines, u16::to_le_bytes),
        utf16(lines, u16::to_be_bytes),
    ] {
        let ran = scratch.run_with_input(&["check", "--batch"], input);
        let answers: Vec<_> = ran
            .json_lines()
            .iter()
            .map(|line| (line["decision"].as_str().unwrap().to_owned(), line["error"].is_string()))
            .collect();
        let expected = [("allow", false), ("deny", true), ("deny", true), ("deny", true), ("ask", false)]
            .map(|(verdict, error)| (verdict.to_owned(), error));
        assert_eq!((ran.code, &answers[..]), (0, &expected[..]));
    }
}

#[test]
fn an_edit_applies_from_the_next_line_of_a_batch() {
    let scratch = Scratch::with_policy(r#"{"permission":{"bash":"allow"}}"#);
    let mut child = scratch.sayso(&["check", "--batch"]).spawn().unwrap();
    let (mut input, mut answers) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (next_policy, expected) in [(r#"{"permission":{"bash": "deny"}}"#, "allow"), ("{}", "deny")] {
        input.write_all(b"{\"tool\":\"bash\",\"input\":{\"command\":\"ls\"}}\n").unwrap();
        assert!(answers.next().unwrap().unwrap().contains(expected));
        scratch.write(POLICY, next_policy);
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_policy_loads_however_it_was_saved() {
    let scratch = Scratch::new();
    let latin1 = [b"// caf\xe9\n", RULES.as_bytes()].concat();
    for bytes in [
        RULES.replace('\n', "\r\n").into_bytes(),
        RULES.replace('\n', "\r").into_bytes(),
        utf16(RULES, u16::to_le_bytes),
        utf16(RULES, u16::to_be_bytes),
        latin1,
    ] {
        scratch.write(POLICY, bytes);
        assert_eq!(scratch.verdicts(&[], &["ls", "rm a"]), ["allow", "deny"]);
    }
}

#[test]
fn a_broken_policy_keeps_its_denies_and_says_what_to_fix() {
    let good = r#""ls *": "allow", "rm *": "deny""#;
    for (bash, beside, message) in [
        (format!("{good},\n\"cat *\": \"alow\""), "", "did you mean `allow`?"),
        (format!("{good},\n\"rm *\": \"allow\""), "", "duplicate key `rm *`"),
        (format!("\"cat *\": \"ask\"\n{good}"), "", "not valid JSON"),
        (format!("\n\"cat *: \"ask\",\n{good}"), "", "not valid JSON"),
        (good.to_owned(), ",\n\"bash\": \"allow\"", "duplicate key `bash`"),
        (good.to_owned(), ",\n\"path_wrote\": \"deny\"", "did you mean `path_write`?"),
        (good.to_owned(), ",\n\"*\": {\"x\": \"deny\"}", "takes an action"),
    ] {
        let scratch = Scratch::with_policy(&format!(
            r#"{{"yoloMode": true, "permission": {{"bash": {{{bash}}}{beside}}}}}"#
        ));
        assert_eq!(scratch.verdicts(&[], &["ls", "rm a"]), ["ask", "deny"], "{message}");
        let stderr = scratch.run(&["check", "ls"]).stderr;
        assert!(stderr.contains(message) && stderr.contains("config.json:"), "{stderr}");
    }
}

#[test]
fn an_agent_file_loads_as_people_write_it() {
    let scratch = Scratch::with_policy(r#"{"permission":{"*":"allow"}}"#);
    for permission in [
        "permission:\n  bash:\n    *: ask\n    git *: allow # fine\n    git push *: deny",
        concat!(
            "permission:\n\tbash:\n\t\t'*': 'ask'\n\t\t\"git *\": \"allow\"\n",
            "\t\tgit push *:\n\t\t\taction: deny\n\t\t\treason: Not here: ask first",
        ),
        "permission:\n  bash: { \"*\": ask, git *: allow, \
         git push *: { action: deny, reason: \"No, thanks\" } }",
        "permission: {\"bash\": {\"*\":\"ask\", \"git *\":\"allow\", \"git push *\":\"deny\"}}",
        "permission:\n  mcp:\n    github:*: deny\n  bash:\n    *:ask\n    git *:allow\n    git push *:deny",
    ] {
        scratch.write(
            "home/.config/sayso/agents/a.md",
            format!(
                "---\ndescription: Use when: [things] break\n{permission}\ntools: *\n---\npermission: no\n"
            ),
        );
        assert_eq!(
            scratch.verdicts(&["--agent", "a"], &["make", "git log", "git push"]),
            ["ask", "allow", "deny"],
            "{permission}"
        );
    }
}

#[test]
fn trust_is_tied_to_a_files_content() {
    let scratch = Scratch::new();
    scratch.write("home/project/.sayso/config.json", r#"{"permission":{"bash":{"make":"allow"}}}"#);
    // Agent files further down do not start another project.
    scratch.write("home/project/src/.pi/agents/a.md", "");
    let make = || scratch.run(&["check", "--cwd", "src", "make"]);
    assert_eq!(make().code, 3);
    assert_eq!(scratch.run(&["trust"]).code, 0);
    assert_eq!(make().code, 0);
    scratch.write("home/project/.sayso/config.json", r#"{"permission":{"bash":"allow"}}"#);
    assert_eq!((make().code, make().stderr.contains("changed since it was trusted")), (3, true));
    scratch.run(&["trust"]);
    assert_eq!(make().code, 0);
    scratch.run(&["trust", "--revoke"]);
    assert_eq!(make().code, 3);
}

#[test]
fn show_prints_configured_actions_and_says_when_yolo_is_on() {
    let shown = Scratch::with_policy(r#"{"yoloMode":true,"permission":{"bash":{"make":"ask"}}}"#)
        .run(&["show"])
        .stdout;
    assert!(shown.contains("bash  make  ask") && shown.contains("Yolo is on"), "{shown}");
}

#[test]
fn the_schema_and_completions_know_our_words() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run(&["schema"]).json()["properties"]["strictPaths"]["type"], "boolean");
    assert!(scratch.run(&["completions", "bash"]).stdout.contains("--trust-project"));
}

#[test]
fn a_closed_pipe_causes_no_panic() {
    let scratch = Scratch::with_policy(RULES);
    for (arguments, code) in [
        (&["check", "rm a"][..], 1),
        (&["show"], 0),
        (&["completions", "zsh"], 0),
        (&["check", "--batch"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = crate::support::scratch::finish(scratch.sayso(arguments).stdout(writer), "{}\n");
        assert_eq!((ran.code, ran.stderr.as_str()), (code, ""), "{arguments:?}");
    }
}

#[test]
fn a_policy_is_guarded_wherever_it_really_is() {
    let scratch = Scratch::new();
    scratch.write("outside/policy.json", r#"{"permission":{"*":"allow"}}"#);
    std::os::unix::fs::symlink(scratch.root.join("outside/policy.json"), scratch.place(POLICY)).unwrap();
    let commands = ["tee ../../outside/policy.json", "tee ../../outside/other.json"];
    assert_eq!(scratch.verdicts(&[], &commands), ["ask", "allow"]);
    assert_eq!(scratch.verdicts(&["--config", "../../outside/policy.json"], &commands), ["ask", "allow"]);
}

#[test]
fn show_lists_the_grants_that_apply_here() {
    let scratch = Scratch::with_policy(r#"{"permission": {"bash": {"frob *": "ask"}}}"#);
    assert!(!scratch.run(&["show"]).stdout.contains("grant"));
    for (command, lifetime) in [("frob status", "project"), ("twiddle", "session")] {
        scratch.run(&["gate", "--session", "one", command]);
        assert_eq!(scratch.run(&["approve", "--for", lifetime]).code, 0);
    }
    let shown = scratch.run(&["show"]).stdout;
    assert!(shown.contains("for the project") && !shown.contains("twiddle"), "{shown}");
    let grants = |flags: &[&str]| {
        scratch.run(&[&["show", "--json"], flags].concat()).json()["grants"].as_array().unwrap().len()
    };
    assert_eq!([grants(&[]), grants(&["--session", "one"]), grants(&["--cwd", "../../outside"])], [1, 2, 0]);
}
