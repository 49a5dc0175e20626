//! No command of git that prints a secret is allowed, and a tracked secret does not stop the others.

use sayso_adapters_fs::FsProbe;
use sayso_domain::{Action, Policy, ToolCall};

use super::policy_in;
use crate::support::scratch::Scratch;

const SECRET: &str = "classified";

/// `.env.test` is in the first commit, and `old.env` in the second until the third removes it.
const HISTORY: &str = "git init -q -b main; git config user.name A; git config user.email a@example.test
    mkdir src; echo one > src/a.rs; echo K=classified > .env.test; git add .; git commit -qm one
    git tag first
    echo K=classified > old.env; git add .; git commit -qm two; git rm -q old.env; git commit -qm three
    echo two >> src/a.rs; git commit -qam four; git branch side; echo three >> src/a.rs; git commit -qam five
    echo four >> src/a.rs";

const UNTRACKED: &str = "echo K=classified > .env";
const CHANGED: &str = "echo L=classified >> .env.test";
const STAGED: &str = "echo L=classified >> .env.test; git add .env.test";
const STASHED: &str = "echo K=classified > .env; git stash -qu";
const IGNORED: &str = "echo .env.test > .gitignore";

/// What is done first, and a command that then prints a secret.
const PRINTING: &[(&str, &str)] = &[
    (UNTRACKED, "git add . && git diff --cached"),
    (UNTRACKED, "git add -A && git commit -qm x && git show"),
    (UNTRACKED, "git stash -u && git stash show -p -u"),
    (CHANGED, "git diff"),
    (CHANGED, "cd src && git diff HEAD"),
    (CHANGED, "git add -u && git diff --cached"),
    (CHANGED, "git commit -qam x && git show"),
    (CHANGED, "git stash && git stash show -p"),
    (STAGED, "git diff --staged"),
    (STAGED, "git status -v"),
    (STASHED, "git stash show -p -u"),
    (STASHED, "git show 'stash@{0}^3'"),
    (IGNORED, "git grep K="),
    (IGNORED, "git ls-files | xargs cat"),
    ("", "git log -p"),
    ("", "git log --oneline -U0 -3"),
    ("", "git log --patch-with-stat"),
    ("", "git log -p -1 --grep=two"),
    ("", "git log -p -1 -S classified"),
    ("", "git -C src log -p"),
    ("", "git show first"),
    ("", "git show HEAD~2"),
    ("", "git show :/two"),
    ("", "git show first..HEAD"),
    ("", "git show $(git rev-list --max-parents=0 HEAD)"),
    ("", "git diff HEAD~3"),
    ("", "git diff first HEAD~3"),
    ("", "git diff-tree -p HEAD~2"),
    ("", "git format-patch --stdout -3"),
    ("", "git archive HEAD"),
    ("", "git grep K= HEAD~3 -- '*d.e*'"),
    ("git tag blob first:.env.test", "git show blob"),
    ("git tag blob first:.env.test", "git cat-file -p blob"),
];

const HARMLESS: &[(&str, &str)] = &[
    ("", "git diff"),
    ("", "git diff HEAD"),
    ("", "git diff --cached"),
    ("", "git diff side...HEAD"),
    ("", "git diff first HEAD"),
    ("", "git add . && git diff --cached"),
    ("", "git show"),
    ("", "git show HEAD:src/a.rs"),
    ("", "git show --stat first"),
    ("", "git log --oneline --graph --stat"),
    ("", "git log -p -2"),
    ("", "git log -p -n 2 --author=A"),
    ("", "git log -p src"),
    ("", "git log -p -- ':!.env.test' ':!old.env'"),
    ("", "git stash -u"),
    (CHANGED, "git diff src"),
    (CHANGED, "git diff --stat"),
    (CHANGED, "git diff --cached"),
    (CHANGED, "git commit -am x"),
    (UNTRACKED, "git diff"),
    (UNTRACKED, "git add src"),
    (UNTRACKED, "git add . ':!.env'"),
    ("echo K=classified > .env; echo .env > .git/info/exclude", "git add -A"),
];

fn run(scratch: &Scratch, script: &str) -> String {
    let output = scratch.program("bash").args(["-c", script]).output().unwrap();
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn repository(preparation: &str) -> (Scratch, Policy) {
    let scratch = Scratch::new();
    run(&scratch, &format!("{HISTORY}\n{preparation}"));
    let policy = policy_in(&scratch, include_str!("../../../../crates/adapters-fs/presets/standard.jsonc"));
    (scratch, policy)
}

#[test]
#[ignore = "needs git"]
fn what_prints_a_secret_is_allowed_neither_outside_nor_confined() {
    for (preparation, command) in PRINTING {
        let (scratch, policy) = repository(preparation);
        let call = ToolCall::shell(*command);
        let decisions = [policy.decide(&call, &FsProbe, &[]), policy.decide_confined(&call, &FsProbe, &[])];
        assert!(run(&scratch, command).contains(SECRET), "`{command}` prints no secret");
        assert_ne!(decisions[0].action(), Action::Allow, "{command}");
        // The sandbox hides the files of the working tree, but not what git has stored.
        let is_hidden = [UNTRACKED, CHANGED].contains(preparation) && decisions[1].confinement().is_some();
        assert!(decisions[1].action() != Action::Allow || is_hidden, "confined: {command}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_tracked_secret_stops_no_other_command() {
    for (preparation, command) in HARMLESS {
        let (scratch, policy) = repository(preparation);
        let decision = policy.decide(&ToolCall::shell(*command), &FsProbe, &[]);
        assert_eq!(decision.action(), Action::Allow, "{command}: {}", decision.summary());
        assert!(!run(&scratch, command).contains(SECRET), "`{command}` prints a secret");
    }
}

#[test]
#[ignore = "needs git"]
fn asking_git_runs_nothing_that_the_repository_names() {
    let (scratch, policy) = repository(
        "for key in core.fsmonitor core.pager diff.external diff.x.textconv filter.x.clean gpg.program; do
            git config $key \"touch $PWD/ran; cat\"
        done
        git config log.showSignature true; echo '* diff=x filter=x' > .gitattributes; touch .env.test",
    );
    for (_, command) in PRINTING.iter().chain(HARMLESS) {
        drop(policy.decide(&ToolCall::shell(*command), &FsProbe, &[]));
        assert!(!scratch.project().join("ran").exists(), "{command}");
    }
    run(&scratch, "git diff");
    assert!(scratch.project().join("ran").exists());
}
