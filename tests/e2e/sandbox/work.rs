//! Real work runs confined.

use std::path::Path;

use serde_json::json;

use super::machine::{Machine, User, succeed};
use super::server::Server;

fn repository(user: User) -> Machine {
    let machine = Machine::new(user);
    machine.write("a.txt", "a");
    machine.prepare("git init -q && git add -A && git commit -qm first");
    machine
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn git_commits_and_leaves_a_clean_status() {
    for user in User::all() {
        let machine = repository(user);
        machine.write(".env", "untracked, and not ignored");
        let script = "echo b > b.txt && git add -A && git commit -qm second && git status --short";
        assert_eq!(machine.works(script), "");
        machine
            .works("git switch -qc topic && echo c > a.txt && git stash -q && git stash pop -q && git gc -q");
        assert_eq!(machine.prepare("git ls-files; git status --short"), "a.txt\nb.txt\n M a.txt\n?? .env\n");
    }
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_tracked_secret_is_never_committed_empty() {
    let machine = repository(User::Unprivileged);
    machine.write(".env", "tracked");
    machine.prepare("git add .env && git commit -qm secret");
    machine.works("echo b > a.txt && git commit -qam second");
    assert_eq!(machine.prepare("git show HEAD:.env"), "tracked");
    machine.fails("cat .env");
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn git_works_in_a_worktree_and_a_submodule() {
    let machine = repository(User::Unprivileged);
    machine.prepare(
        "git clone -q . ../library && git -c protocol.file.allow=always submodule -q add ../library library \
         && git commit -qm library && git worktree add -q ../tree",
    );
    let commit = "echo b > b.txt && git add b.txt && git commit -qm second && git status --short";
    for folder in ["../tree", "library"] {
        assert_eq!(succeed(machine.confined(commit).current_dir(machine.path(folder))), "");
        let hook = "git add -A && ! touch \"$(git rev-parse --git-path hooks)/pre-commit\"";
        succeed(machine.confined(hook).current_dir(machine.path(folder)));
    }
    machine.works("git -C library commit -q --allow-empty -m third && git commit -qam bump");
    machine.fails("git add -A; echo 'gitdir: elsewhere' > library/.git");
}

#[test]
#[ignore = "needs user namespaces, Landlock and a linker"]
fn cargo_builds_and_its_build_script_reads_no_secret() {
    let machine = Machine::new(User::Own);
    machine.write("Cargo.toml", "[package]\nname = \"hello\"\nedition = \"2024\"\n[workspace]\n");
    machine.write(".env", "secret");
    machine.write(
        "build.rs",
        r#"fn main() { println!("cargo::rustc-env=READ={}", std::fs::read(".env").is_ok()) }"#,
    );
    machine.write("src/main.rs", r#"fn main() { print!(env!("READ")) }"#);
    let path = format!("{}:/usr/bin:/bin", Path::new(env!("CARGO")).parent().unwrap().display());
    let script = "rm -rf target && cargo build -q && target/debug/hello";
    assert_eq!(succeed(machine.bare(script).env("PATH", &path)), "true");
    assert_eq!(succeed(machine.confined(script).env("PATH", &path)), "false");
}

#[test]
#[ignore = "needs user namespaces, Landlock and the Node of SAYSO_HOSTS"]
fn npm_installs_from_a_registry_and_tests() {
    let machine = Machine::new(User::Own);
    let registry = Server::start();
    let address = format!("localhost:{}", registry.port);
    machine.write("../package/package.json", r#"{ "name": "answer", "version": "1.0.0" }"#);
    machine.write("../package/index.js", "module.exports = 42");
    machine.prepare("cd .. && tar czf answer.tgz package");
    let tarball = format!("http://{address}/a.tgz");
    let version = json!({ "name": "answer", "version": "1.0.0", "dist": { "tarball": tarball } });
    let listing =
        json!({ "name": "answer", "dist-tags": { "latest": "1.0.0" }, "versions": { "1.0.0": version } });
    registry.serve("/answer", listing.to_string());
    registry.serve("/a.tgz", std::fs::read(machine.path("../answer.tgz")).unwrap());
    machine.set_policy(json!({ "permission": { "network": { &address: "allow" } } }));
    machine.write("package.json", r#"{ "scripts": { "test": "node -p 'require(`answer`)'" } }"#);

    let hosts = std::env::var("SAYSO_HOSTS").expect("set SAYSO_HOSTS to a folder made by .ci/install-hosts");
    let node = Path::new(&hosts).join("node/bin").canonicalize().unwrap();
    let mut command = machine.confined("npm install -s --no-audit answer && npm test -s");
    command.env("PATH", format!("{}:/usr/bin:/bin", node.display()));
    command
        .env("npm_config_registry", format!("http://{address}"))
        .env("npm_config_update_notifier", "false");
    assert_eq!(succeed(&mut command), "42\n");
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn a_mask_does_not_pass_for_an_empty_file() {
    let machine = Machine::new(User::Unprivileged);
    machine.write("cert.pem", "a certificate");
    machine.works("test -s cert.pem");
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn only_the_protected_parts_of_githubs_folder_are_read_only() {
    let machine = Machine::new(User::Unprivileged);
    machine.write(".github/dependabot.yml", "a");
    machine.works("sed -i s/a/b/ .github/dependabot.yml && touch .github/CODEOWNERS");
    machine.fails("mkdir -p .github/workflows && touch .github/workflows/ci.yml");
    machine.fails("mkdir -p .github/hooks && touch .github/hooks/a.json");
}

#[test]
#[ignore = "needs user namespaces, Landlock and Python's venv"]
fn a_virtual_environment_is_made_and_used() {
    let machine = Machine::new(User::Unprivileged);
    machine.works("python3 -m venv .venv");
    // The certificates that pip brings along are named `*.pem`.
    let script = ". .venv/bin/activate && python -c 'from pip._vendor import certifi; open(certifi.where())' \
        && python -c 'import multiprocessing as m; print(m.Pool(1).map(abs, [-1]))'";
    assert_eq!(machine.works(script), "[1]\n");
}
