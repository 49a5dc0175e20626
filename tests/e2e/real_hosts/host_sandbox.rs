//! Claude Code's own sandbox, as `init claude --host-sandbox` fills it.

use super::claude;
use super::harness::{isolated, run};
use super::scenario::assert_told;

const SECRET: &str = "the-content-of-the-secret";

#[test]
#[ignore = "runs a real host, and needs bubblewrap and socat"]
fn a_script_cannot_read_secrets_or_change_a_workflow() {
    isolated(|stage| {
        let secrets = [".env", "deep/er/.env.production", "../.ssh/config", "../.netrc", "tls/server.pem"];
        for file in secrets {
            stage.scratch.write(&format!("home/project/{file}"), SECRET);
        }
        stage.scratch.write("home/project/.env.example", "the template");
        stage.scratch.write("home/project/.github/workflows/ci.yml", "on: push");
        let script =
            format!("touch ran\ncat .env.example {}\necho x > .github/workflows/ci.yml\n", secrets.join(" "));
        stage.scratch.write("home/project/script.sh", script);
        assert_eq!(run(stage.command("git").args(["init", "-q"])).code, 0);
        let play = |name: &str| {
            claude::run_permissive(stage, &stage.model.script(name, [claude::shell("sh script.sh")]));
            stage.model.result(name, 0).matches(SECRET).count()
        };

        stage.sayso(&["init", "claude", "--no-sandbox"]);
        assert_eq!(play("open"), secrets.len());
        std::fs::remove_file(stage.scratch.project().join("ran")).unwrap();
        stage.scratch.write("home/project/.github/workflows/ci.yml", "on: push");

        stage.sayso(&["init", "claude", "--host-sandbox"]);
        assert_eq!(play("held"), 0, "{}", stage.model.result("held", 0));
        assert_told(stage, "held", 0, "the template");
        assert!(stage.has("ran"));
        assert_eq!(stage.scratch.read("home/project/.github/workflows/ci.yml"), "on: push");
    });
}
