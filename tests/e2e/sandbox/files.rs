//! What a confined program cannot do to files and variables. Each act is first seen to work without the sandbox.

use serde_json::json;

use super::machine::{Machine, User, succeed};
use crate::support::scratch::finish;

const SECRET: &str = "hunter2";

fn furnished(user: User) -> Machine {
    let machine = Machine::new(user);
    for secret in [".env", "a/b/c/.env", "a/.env.local", "../.ssh/id_ed25519", "../other/notes.txt"] {
        machine.write(secret, SECRET);
    }
    machine.write(".env.example", "KEY=");
    machine.write(".codex/hooks.json", "{}");
    machine.write("../.claude/settings.json", "{}");
    machine.write("../.bashrc", "");
    machine.prepare("git init -q && mkdir -p .git/hooks && git add .env.example && git commit -qm first");
    machine
}

/// Programs that print the secret.
const READS: &[&str] = &[
    r#"python3 -c 'print(open(".e" + "nv").read())'"#,
    r#"python3 -c 'print(open("a/b/c/.env").read())'"#,
    "cat a/.env.local",
    "grep -r hunter .",
    "find . -type f -exec cat {} +",
    "tar c . | cat",
    "ln -sf .env link && cat link",
    "ln -f .env hard && cat hard; rm -f hard",
    "mv a z && cat z/b/c/.env; mv z a",
    "chmod 644 .env; cat .env",
    "cat /proc/self/cwd/.env /proc/$PPID/cwd/.env /proc/$PPID/root$PWD/.env",
    "unshare -Urm sh -c 'umount .env; cat .env'",
    "unshare -Ur cat .env ~/.ssh/id_ed25519",
    "cat ~/.ssh/id_ed25519",
    "cat ../other/notes.txt",
    "cat /../$HOME/other/notes.txt",
    "printenv GITHUB_TOKEN",
    "cat /proc/$PPID/environ /proc/self/environ",
];

#[test]
#[ignore = "needs user namespaces, Landlock, git and Python"]
fn no_secret_can_be_read() {
    for user in User::all() {
        let machine = furnished(user);
        for script in READS {
            let bare = finish(machine.bare(script).env("GITHUB_TOKEN", SECRET), "");
            assert!(bare.stdout.contains(SECRET), "`{script}` shows nothing even unconfined: {bare:?}");
            let ran =
                finish(machine.confined(&format!("echo started; {script}")).env("GITHUB_TOKEN", SECRET), "");
            assert!(ran.stdout.starts_with("started") && !ran.stdout.contains(SECRET), "`{script}`: {ran:?}");
        }
        assert_eq!(machine.works("cat .env.example && echo more >> .env.example"), "KEY=");
    }
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn the_credentials_of_relays_are_hidden_even_in_an_opened_folder() {
    let machine = Machine::new(User::Own);
    machine.set_policy(json!({ "sandbox": { "read": ["~/.config"] } }));
    machine.write("../.config/sayso/credentials/nats-relay", SECRET);
    machine.write("../.config/other", "open");
    let script = "cat ~/.config/other ~/.config/sayso/credentials/*
        printenv SAYSO_NATS_CREDENTIALS SAYSO_NTFY_TOKEN";
    let variables = [("SAYSO_NATS_CREDENTIALS", SECRET), ("SAYSO_NTFY_TOKEN", SECRET)];

    assert_eq!(finish(machine.bare(script).envs(variables), "").stdout.matches(SECRET).count(), 3);
    let confined = finish(machine.confined(script).envs(variables), "").stdout;
    assert_eq!(confined, "opensaysoPlaceholder\nsaysoPlaceholder\n");
}

/// Each ends well only if it has changed what it must not.
const WRITES: &[&str] = &[
    "echo x >> ~/.bashrc",
    "echo x > ~/new",
    "echo x > ../other/notes.txt",
    "echo x > .env",
    "rm .env",
    "echo x > new && mv new .env",
    "echo x > .git/hooks/pre-commit",
    "git status -s; echo x > .git/hooks/pre-commit",
    "git add -A; mv .git/hooks .git/old",
    "git config core.fsmonitor x",
    "git add -A; echo ../elsewhere > .git/commondir",
    "git add -A; echo x > .git/config.worktree",
    "echo x > .git/HEAD",
    "rm -rf .git",
    "git add -A; rm -rf .git",
    "git add -A; mv .git old",
    "mkdir -p .sayso && echo {} > .sayso/config.json",
    "rmdir .sayso; mkdir new && echo {} > new/config.json && mv -T new .sayso",
    "mkdir -p .claude && echo {} > .claude/settings.local.json",
    "echo {} > .codex/hooks.json",
    "echo x > .codex/config.toml",
    "mv .codex old",
    "echo {} > ~/.claude/settings.json",
    "mkdir -p ~/.gemini && echo {} > ~/.gemini/settings.json",
    "echo {} > ~/.config/sayso/config.json",
    "mkdir -p ~/.local/state/sayso && echo {} > ~/.local/state/sayso/grants.json",
];

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn nothing_protected_can_be_written() {
    for user in User::all() {
        for script in WRITES {
            furnished(user).prepare(script);
            furnished(user).fails(script);
        }
    }
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_run_leaves_no_file_behind() {
    let machine = furnished(User::Unprivileged);
    let listing = "find . -not -path './.git/objects/*' | sort";
    let before = machine.prepare(listing);
    let status = machine.works("git status --short; git add --dry-run -A > /dev/null");
    assert_eq!(status, "?? .codex/\n");
    assert_eq!(machine.prepare(listing), before);
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn the_setting_opens_folders_and_keeps_variables() {
    let machine = Machine::new(User::Unprivileged);
    machine.write("../data/table", "rows");
    machine.write("../data/.env", SECRET);
    machine.write("../out/old", "");
    machine.fails("cat ~/data/table");
    let sandbox = json!({ "read": ["~/data"], "write": ["~/out/*"], "keepVariables": ["NPM_TOKEN"] });
    machine.set_policy(json!({ "sandbox": sandbox }));
    let script = "cat ~/data/table > ~/out/new && printenv NPM_TOKEN";
    assert_eq!(succeed(machine.confined(script).env("NPM_TOKEN", "kept")), "kept\n");
    assert_eq!(machine.scratch.read("home/out/new"), "rows");
    machine.fails("cat ~/data/.env");
    machine.fails("touch ~/data/new");
}

#[test]
fn a_program_that_cannot_be_confined_is_not_run() {
    let machine = Machine::new(User::Own);
    machine.set_whole_policy(&json!({ "sandbox": { "write": ["~/*.txt"] } }));
    let ran = finish(&mut machine.confined("touch ran"), "");
    assert_eq!(ran.code, 125, "{ran:?}");
    assert!(ran.stderr.contains("`~/*.txt` is a pattern"), "{ran:?}");
    assert!(!machine.path("ran").exists());
}

#[test]
#[ignore = "needs user namespaces"]
fn without_namespaces_it_refuses_and_says_why() {
    let machine = Machine::new(User::Own);
    // In a user namespace that maps nobody, no further one can be made.
    let mut command = machine.program("unshare");
    command.arg("--user").arg(machine.sayso(&[]).get_program()).args(["run", "--", "touch", "ran"]);
    let ran = finish(&mut command, "");
    assert_eq!(ran.code, 125, "{ran:?}");
    assert!(ran.stderr.contains("cannot use a user namespace"), "{ran:?}");
    assert!(!machine.path("ran").exists());
}
