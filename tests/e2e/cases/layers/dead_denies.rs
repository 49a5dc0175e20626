//! A deny that is written with another tool's habits works as it was meant, or gets a diagnostic.

use serde_json::json;

use crate::support::scratch::Scratch;

fn denying(surface: &str, pattern: &str) -> Scratch {
    let mut policy = json!({ "permission": { "*": "allow", "bash": { "*": "allow" } } });
    policy["permission"][surface][pattern] = json!("deny");
    Scratch::with_policy(&policy.to_string())
}

#[test]
fn a_plain_meaning_holds() {
    for (surface, pattern, command) in [
        ("bash", "rm -rf:*", "rm -rf a"),
        ("bash", "git push:*", "git push origin"),
        ("bash", " rm -rf * ", "rm -rf a"),
        ("bash", "rm  -rf *", "rm -rf a"),
        ("bash", "rm\u{a0}-rf\u{a0}*", "rm -rf a"),
        ("bash", "rm\t-rf *\u{200b}", "rm -rf a"),
        ("bash", "{npm,yarn} *", "yarn add a"),
        ("path", "*.{env,pem}", "cat a.pem"),
        ("path", "*.env ", "cat .env"),
        ("path", "secrets/", "cat secrets/a"),
        ("path", "keys/**/*.pem", "cat keys/a.pem"),
    ] {
        assert_eq!(
            denying(surface, pattern).verdicts(&[], &[command, "ls"]),
            ["deny", "allow"],
            "{pattern:?}"
        );
    }
}

#[test]
fn anything_else_is_told_by_lint() {
    for (surface, pattern, kind) in [
        ("bash", "bun", "bare-command"),
        ("bash", "git push", "bare-command"),
        ("bash", "^rm .*", "dead-pattern"),
        ("bash", "Bash(rm -rf *)", "dead-pattern"),
        ("bash", "git push \u{2013}force *", "dead-pattern"),
        ("bash", "* > /dev/sda", "dead-pattern"),
        ("bash", "cd * && rm *", "spans-commands"),
        ("path", "*.[ck]ey", "dead-pattern"),
        ("path", "$PROJECT/secrets/*", "dead-pattern"),
        ("path", r".*\.env$", "dead-pattern"),
        ("write", "*.lock", "tool-only"),
        ("read", "*.env", "tool-only"),
        ("bsah", "rm *", "misspelt-surface"),
        ("publish", "*", "misspelt-surface"),
    ] {
        let findings = denying(surface, pattern).run(&["lint", "--json"]).json();
        let kinds: Vec<_> = findings["findings"].as_array().unwrap().iter().map(|it| &it["kind"]).collect();
        assert_eq!(kinds, [kind], "{pattern:?}: {findings}");
    }
}

#[test]
fn a_near_miss_in_an_agent_file_still_denies() {
    let scratch = Scratch::with_policy(r#"{"permission": {"bash": "allow"}}"#);
    for (text, is_told) in [
        ("---\npermission:\n  bash:\n    cargo *: deny\n---\n", false),
        ("---\npermissions:\n  bash:\n    cargo *: deny\n---\n", true),
        ("---\nPermission:\n  bash:\n    cargo *: deny\n---\n", true),
        ("---\npermission:\n  bash:\n    - cargo *: deny\n---\n", false),
        ("---\npermission:\n  bash:\n\tcargo *: deny\n---\n", false),
        ("# Reviewer\n---\npermission:\n  bash:\n    cargo *: deny\n---\n", true),
        ("---\ndescription: x\n permission:\n  bash:\n    cargo *: deny\n---\n", true),
    ] {
        let file = scratch.write("home/.config/sayso/agents/reviewer.md", text);
        assert_eq!(scratch.verdicts(&["--agent", "reviewer"], &["cargo build"]), ["deny"], "{text}");
        if is_told {
            for arguments in [&["lint", file.to_str().unwrap()][..], &["lint"]] {
                let ran = scratch.run(arguments);
                assert!(ran.code == 1 && ran.stdout.contains("reviewer.md:"), "{text}: {ran:?}");
            }
        }
    }
}
