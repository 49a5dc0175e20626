//! `init claude --host-sandbox`, its drift in `doctor`, and `import claude` on the same block.

use serde_json::{Value, json};

use super::setup::{init, read_json};
use crate::support::scratch::{POLICY, Scratch};

const LOCAL: &str = "home/project/.claude/settings.local.json";

fn project(rules: Value) -> Scratch {
    let scratch =
        Scratch::with_policy(&json!({ "extends": ["preset:standard"], "permission": rules }).to_string());
    scratch.write("home/project/.git/HEAD", "ref: refs/heads/main\n");
    scratch.write("home/project/.github/workflows/ci.yml", "");
    scratch
}

fn has(scratch: &Scratch, list: &str, entry: &str) -> bool {
    let settings = read_json(scratch, LOCAL);
    settings["sandbox"].pointer(list).and_then(Value::as_array).is_some_and(|it| it.contains(&json!(entry)))
}

fn warnings(scratch: &Scratch) -> Vec<String> {
    let checks = scratch.run(&["doctor", "claude", "--json"]).json()["checks"].take();
    let warnings =
        checks.as_array().unwrap().iter().filter(|it| it["status"] == "warning" && it["subject"] == "claude");
    warnings.map(|check| check["message"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_policys_files_and_hosts_are_written_and_the_rest_is_listed() {
    let scratch = project(json!({ "network": { "*.example.test": "allow", "bad.test": "deny" } }));
    let said = init(&scratch, &["claude", "--host-sandbox"]);
    for (list, entry, is_there) in [
        ("/filesystem/denyRead", "./**/*.env", true),
        ("/filesystem/denyRead", "./**/.env.*", true),
        ("/filesystem/denyRead", "~/.ssh", true),
        ("/filesystem/denyRead", "~/.netrc", true),
        ("/filesystem/allowRead", "./**/*.env*.example", true),
        ("/filesystem/denyWrite", "./.github/workflows", true),
        ("/filesystem/denyWrite", "./.git", false),
        ("/filesystem/denyWrite", "./Jenkinsfile", false),
        ("/network/allowedDomains", "pypi.org", true),
        ("/network/allowedDomains", "*.example.test", true),
        ("/network/allowedDomains", "127.0.0.1", false),
        ("/network/deniedDomains", "bad.test", true),
    ] {
        assert_eq!(has(&scratch, list, entry), is_there, "{entry} in {list}");
    }
    assert!(said.contains("cannot express") && said.contains("127.0.0.1"), "{said}");
    assert!(init(&scratch, &["claude", "--host-sandbox"]).contains("Kept the policy's"));
    assert_eq!(warnings(&scratch), [""; 0]);
}

#[test]
fn no_exception_outranks_a_later_refusal_and_an_untrusted_project_opens_nothing() {
    let scratch = project(json!({ "path": { "vault/*": "deny" } }));
    let own =
        json!({ "permission": { "network": { "evil.test": "allow" }, "path": { "~/.ssh/id": "allow" } } });
    scratch.write("home/project/.sayso/config.json", own.to_string());
    init(&scratch, &["claude", "--host-sandbox"]);
    assert!(has(&scratch, "/filesystem/denyRead", "./vault"));
    assert!(!has(&scratch, "/filesystem/allowRead", "./**/*.env*.example"));
    assert!(!scratch.read(LOCAL).contains("evil.test") && !scratch.read(LOCAL).contains(".ssh/id\""));
}

#[test]
fn doctor_reports_drift_and_a_persons_entries_outlast_writing_and_taking_back() {
    let scratch = project(json!({}));
    let own = json!({ "model": "small", "sandbox": { "network": { "allowedDomains": ["mine.test"] } } });
    scratch.write(LOCAL, format!("{own:#}"));
    init(&scratch, &["claude", "--host-sandbox"]);
    let policy = json!({ "extends": ["preset:standard"], "permission": { "path": { "~/diary/*": "deny" } } });
    scratch.write(POLICY, policy.to_string());
    let [behind, looser] = <[String; 2]>::try_from(warnings(&scratch)).unwrap();
    assert!(behind.contains("lacks ~/diary") && looser.contains("mine.test"), "{behind}\n{looser}");

    init(&scratch, &["claude", "--host-sandbox", "--uninstall"]);
    assert_eq!(read_json(&scratch, LOCAL), own);
}

#[test]
fn what_cannot_be_written_is_refused_and_changes_nothing() {
    let scratch = project(json!({}));
    for settings in
        ["{ broken", r#"{ "sandbox": true }"#, r#"{ "sandbox": { "network": { "allowedDomains": 1 } } }"#]
    {
        scratch.write(LOCAL, settings);
        let ran = scratch.run(&["init", "claude", "--host-sandbox"]);
        assert!(ran.code != 0 && ran.stderr.contains("as it is"), "{ran:?}");
        assert_eq!(scratch.read(LOCAL), settings);
    }
    let ran = scratch.run(&["init", "gemini", "--host-sandbox"]);
    assert!(ran.code != 0 && !scratch.root.join("home/.gemini").exists(), "{ran:?}");
}

#[test]
fn import_reads_the_block() {
    let scratch = Scratch::new();
    let sandbox = json!({
        "enabled": true, "excludedCommands": ["shipit:*"], "ignoreViolations": {},
        "network": { "allowedDomains": ["pkg.example.test"] },
        "filesystem": { "denyRead": ["./**/vault", "~/diary"], "allowWrite": ["//srv/out"] },
    });
    let file = scratch.write("outside/settings.json", json!({ "sandbox": sandbox }).to_string());
    let ran = scratch.run(&["import", "claude", file.to_str().unwrap()]);
    assert_eq!(
        ran.json()["sandbox"],
        json!({ "enabled": true, "except": ["shipit *"], "write": ["/srv/out"] })
    );
    assert_eq!(ran.json()["permission"]["network"], json!({ "pkg.example.test": "allow" }));
    assert!(ran.stderr.contains("ignoreViolations"), "{ran:?}");
    scratch.write(POLICY, &ran.stdout);
    assert_eq!(
        scratch.verdicts(&[], &["cat a/vault/b", "cat ~/diary/a", "cat a/b"]),
        ["deny", "deny", "ask"]
    );
}

#[test]
fn init_and_doctor_say_the_same_of_each_host() {
    let scratch = Scratch::with_policy(r#"{ "extends": ["preset:standard"], "sandbox": true }"#);
    scratch.write("home/.claude/settings.json", r#"{ "sandbox": { "enabled": true } }"#);
    for (host, truth) in [
        ("claude", "does not confine scripts, since its own sandbox is on"),
        ("qwen", "does not confine scripts"),
        ("codex", "Asks appear in `sayso inbox`"),
        ("pi", "`sayso undo` puts back"),
    ] {
        for said in [init(&scratch, &[host]), scratch.run(&["doctor", host]).stdout] {
            assert!(said.contains(truth), "{said}");
        }
    }
}
