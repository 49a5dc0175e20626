//! `deepPaths`, with the real programs as judges of which files a search opens.

use std::os::unix::fs::symlink;

use sayso_adapters_fs::FsProbe;
use sayso_adapters_fs::policy::{Format, PolicyFile};
use sayso_domain::{Action, Decision, Entry, Origin, PathProbe, Policy, ToolCall, Workspace};
use serde_json::{Value, json};

use crate::support::scratch::{Scratch, finish};

/// Only the refused files hold this.
const SECRET: &str = "classified";
const REFUSED: [&str; 5] = [".env", "certs/tls.pem", "notes/hr/pay.txt", "app/conf/db.pem", "logs/old.pem"];
const OPEN: [&str; 6] =
    ["README.md", "src/a.ts", "src/deep/b.rs", "notes/todo.txt", "app/main.go", "links/a"];

fn policy(scratch: &Scratch, paths: &Value) -> Policy {
    let text = json!({ "deepPaths": true, "permission": { "*": "allow", "path": paths } }).to_string();
    let file = PolicyFile::parse("policy", text.as_bytes(), Format::Json, Origin::Global);
    assert!(file.scope.valid, "{:?}", file.diagnostics);
    let home = scratch.root.join("home").display().to_string();
    Policy::compose(vec![file.scope], Workspace::new(scratch.project().display().to_string()).with_home(home))
}

struct Project {
    scratch: Scratch,
    policy: Policy,
}

impl Project {
    fn new() -> Self {
        let scratch = Scratch::new();
        let write = |name: &str, text: &str| drop(scratch.write(&format!("home/project/{name}"), text));
        REFUSED.iter().for_each(|name| write(name, &format!("x {SECRET}\n")));
        OPEN.iter().for_each(|name| write(name, "x\n"));
        write(".git/HEAD", "ref: refs/heads/main\n");
        write(".gitignore", "# Secrets\n.env\n/certs/\nhr\n*.pem\n");
        write("logs/.gitignore", "!old.pem\n");
        symlink("../.env", scratch.project().join("links/settings")).unwrap();
        let policy = policy(&scratch, &json!({ "*.env": "deny", "*.pem": "ask", "notes/hr/*": "deny" }));
        Self { scratch, policy }
    }

    fn decide(&self, command: &str) -> Decision {
        self.policy.decide(&ToolCall::shell(command), &FsProbe, &[])
    }

    fn leaks(&self, command: &str) -> bool {
        let mut bash = self.scratch.program("/bin/bash");
        bash.args(["-c", &format!("exec </dev/null; {command}")]).env("PATH", "/usr/bin:/bin");
        finish(bash.current_dir(self.scratch.project()), "").stdout.contains(SECRET)
    }

    /// Each command must be stopped exactly if running it prints a secret.
    fn assert_exact(&self, commands: &[&str]) {
        let is_wrong =
            |command: &&&str| self.leaks(command) == (self.decide(command).action() == Action::Allow);
        let wrong: Vec<String> = commands
            .iter()
            .filter(is_wrong)
            .map(|it| format!("{it}: {}", self.decide(it).summary()))
            .collect();
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
        assert!(commands.iter().any(|it| self.leaks(it)) && !commands.iter().all(|it| self.leaks(it)));
    }

    /// With the advice of its refusal in the place of `@`, each command must be allowed and print no secret.
    fn assert_advice_works(&self, commands: &[&str]) {
        for command in commands {
            assert!(self.leaks(&command.replace('@', "")), "{command}");
            let summary = self.decide(&command.replace('@', "")).summary();
            let advice = summary.split("add `").nth(1).expect(&summary).split('`').next().unwrap();
            let mended = command.replace('@', advice);
            assert_eq!(self.decide(&mended).action(), Action::Allow, "{mended}");
            assert!(!self.leaks(&mended), "{mended}");
        }
    }
}

#[test]
#[ignore = "needs GNU grep, find, tar and diff"]
fn the_usual_programs_are_stopped_when_they_would_open_a_refused_file() {
    let project = Project::new();
    project.assert_exact(&[
        "grep -r x",
        "grep -rn x .",
        "grep -r x src app/main.go",
        "grep -r x notes",
        "grep -d recurse x app",
        "cd app && grep -r x",
        "grep -r x s* R*",
        "grep -r x a*",
        "grep -r x links",
        "grep -R x links",
        "grep -r --include='*.ts' x .",
        "grep -r --include=*.{ts,rs} x .",
        "grep -r --include='*.txt' x .",
        "grep -r --exclude=a --include='*.ts' x .",
        "grep -r --exclude='*.pem' x app",
        "grep -r --exclude='*.pem' --include='db*' x app",
        "grep -r --exclude-dir=conf x app",
        "grep -r --exclude-dir=db.pem x app",
        "find . -type f -exec cat {} +",
        "find . -name '*.ts' -exec cat {} +",
        "find . -type f | xargs grep x",
        "find . -type f | head",
        "find . -type f -exec ls {} +",
        "find app -maxdepth 1 -type f | xargs cat",
        "find app -name conf -prune -o -type f -print | xargs cat",
        "find app -depth -name conf -prune -o -type f -print | xargs cat",
        "find app -type f -not -path '*/conf/*' | xargs cat",
        "find app -name '*.go' -o -name 'db*' | xargs cat",
        "find app -name 'db*' -o -name '*.go' -print | xargs cat",
        "find app ! \\( -name '*.pem' -o -type d \\) -exec cat {} \\;",
        "cat $(find notes -iname '*.TXT')",
        "find . -name conf | xargs grep -r x",
        "find . -name deep -exec grep -r x {} +",
        "find . -name '*.ts' | xargs grep -r x",
        "find certs -type d | xargs grep -r x",
        "ls | xargs grep -r x",
        "ls | xargs cat",
        "ls -A | xargs cat",
        "ls -a; find . | head; cat log$((n))",
        "files=$(find app -type f); echo; cat $files",
        "find app -type f >../list; xargs cat <../list",
        "{ find app -type f; } | xargs cat",
        "find app -type f | tar cf - -T - | tar xOf -",
        "tar cf - -C app . -C ../src . | tar xOf -",
        "tar cf - . | tar xOf -",
        "tar cf - src | tar xOf -",
        "tar cf - -C app . | tar xOf -",
        "tar --exclude=conf -cf - app | tar xOf -",
        "tar -cf - app --exclude=conf | tar xOf -",
        "tar chf - links | tar xOf -",
        "diff -rN app src",
        "diff -N app src",
        "diff -rN -x '*.pem' app src",
        "cp -r app ../one && cat ../one/*/*",
        "cp -r src ../two && cat ../two/*/*",
    ]);
    project.assert_advice_works(&[
        "grep -r x . @",
        "find notes app -type f @ -exec cat {} +",
        "tar @ -cf - . | tar xOf -",
        "diff -rN @ notes src",
    ]);
}

#[test]
#[ignore = "needs ripgrep"]
fn ripgrep_is_stopped_when_it_would_open_a_refused_file() {
    let project = Project::new();
    project.assert_exact(&[
        "rg x",
        "rg x -g '!logs'",
        "rg x -g '!logs/**' --hidden",
        "rg x src notes app",
        "rg x certs",
        "cd app && rg x",
        "rg -u x app",
        "rg --no-ignore-vcs x notes",
        "rg -u --max-depth 1 x",
        "rg -uu --max-depth 1 x",
        "rg -u --hidden --max-depth 1 x",
        "rg -g '*' --max-depth 1 x",
        "rg -g '*.{ts,rs}' -uu x",
        "rg -g 'conf/*' x app",
        "rg -g 'app/conf/*' x app",
        "rg --iglob 'DB.*' x",
        "rg -t ts -uu x",
        "rg -t txt -u x",
        "rg x links",
        "rg -L x links",
        "echo x | rg x",
        "echo x | xargs -I{} rg {}",
        "echo x | rg x </dev/null",
        "rg --files",
        "rg --files | xargs cat",
        "rg --files app | xargs cat",
    ]);
    project.assert_advice_works(&["rg x @", "rg -uu x @"]);
}

#[test]
fn a_search_meets_the_strictest_rule_of_the_files_that_it_would_open() {
    let project = Project::new();
    for (command, expected) in [
        ("grep -r x .", Action::Deny),
        ("grep -r x app", Action::Ask),
        ("grep -r x src", Action::Allow),
        ("grep x certs", Action::Ask),
        ("rsync -a ./ host:site", Action::Deny),
        ("rsync -a --exclude=conf/ app host:site", Action::Allow),
        ("rsync -a --include=conf --exclude=conf app host:site", Action::Ask),
        ("scp -r notes host:", Action::Deny),
        ("zip -r ../a.zip app", Action::Ask),
        ("zip -r ../a.zip app -x '*.pem' '*.log'", Action::Allow),
        ("uv run grep -r x .", Action::Deny),
        ("git grep x", Action::Ask),
        ("git grep x HEAD", Action::Ask),
        ("git grep x -- src app", Action::Allow),
        ("git grep x -- '*.ts'", Action::Allow),
        ("git grep x ':!logs/old.pem'", Action::Allow),
        ("git grep --no-index x", Action::Deny),
        ("git add -A", Action::Allow),
        ("git add -f .", Action::Deny),
        ("git add -fA", Action::Deny),
        ("git add --force certs", Action::Ask),
        ("git add -f src not-made-yet.txt", Action::Allow),
        ("git stash -u", Action::Allow),
        ("git stash -a", Action::Deny),
        ("git stash push --all -m later", Action::Deny),
        ("git stash push --all -- src", Action::Allow),
        ("git stash list --all", Action::Allow),
        ("git ls-files | xargs wc -l", Action::Ask),
        ("fd -e ts -x cat", Action::Allow),
        ("fd -HI -x cat", Action::Deny),
    ] {
        let decision = project.decide(command);
        assert_eq!(decision.action(), expected, "{command}: {}", decision.summary());
    }
}

#[test]
fn the_grep_tool_searches_hidden_files_and_obeys_ignore_files() {
    let project = Project::new();
    let decide = |input: Value| project.policy.decide(&ToolCall::new("grep", input), &FsProbe, &[]);
    let whole = decide(json!({ "pattern": "x" }));
    assert_eq!(whole.action(), Action::Ask);
    assert!(whole.summary().contains("set `glob` to `!old.pem`"), "{}", whole.summary());
    assert_eq!(decide(json!({ "pattern": "x", "glob": "!old.pem" })).action(), Action::Allow);
    assert_eq!(decide(json!({ "pattern": "x", "glob": "*.ts" })).action(), Action::Allow);
    assert_eq!(decide(json!({ "pattern": "x", "glob": "*" })).action(), Action::Deny);
    assert_eq!(decide(json!({ "pattern": "x", "path": "app" })).action(), Action::Allow);
    project.scratch.write("home/project/.gitignore", "");
    assert_eq!(decide(json!({ "pattern": "x", "path": "." })).action(), Action::Deny);
}

#[test]
fn naming_a_file_is_not_reading_it() {
    let project = Project::new();
    for command in ["ls -la .env*", "stat .env", "test -f .env", "[[ -s .env ]]", "git check-ignore .env"] {
        assert_eq!(project.decide(command).action(), Action::Allow, "{command}");
    }
    for command in ["ls .env | xargs cat", "cat $(ls .env)", "du --files0-from=.env", "./ls .env", "ls <.env"]
    {
        assert_eq!(project.decide(command).action(), Action::Deny, "{command}");
    }
}

#[test]
fn dependencies_are_skipped_unless_a_rule_or_the_call_names_them() {
    let scratch = Scratch::new();
    for file in ["node_modules/a/test.pem", ".venv/lib/roots.pem", "vendor/keys/a", "README.md"] {
        scratch.write(&format!("home/project/{file}"), "");
    }
    let action = |paths: Value, command: &str| {
        policy(&scratch, &paths).decide(&ToolCall::shell(command), &FsProbe, &[]).action()
    };
    assert_eq!(action(json!({ "*.pem": "deny" }), "grep -r x ."), Action::Allow);
    assert_eq!(action(json!({ "*.pem": "deny" }), "grep -r x node_modules"), Action::Deny);
    assert_eq!(action(json!({ "vendor/keys/*": "deny" }), "grep -r x ."), Action::Deny);
    assert_eq!(action(json!({ "*": "deny", "src/*": "allow" }), "rg x"), Action::Deny);
}

/// Every folder holds a hundred more.
struct Endless;

impl PathProbe for Endless {
    fn entry(&self, _path: &str) -> Entry {
        Entry::Folder
    }

    fn list(&self, _folder: &str) -> Vec<String> {
        (0..100).map(|number| number.to_string()).collect()
    }
}

#[test]
fn a_search_past_the_limit_is_unreadable() {
    let policy = policy(&Scratch::new(), &json!({ "*.pem": "deny" }));
    let decision = policy.decide(&ToolCall::shell("grep -r x ."), &Endless, &[]);
    assert_eq!(decision.action(), Action::Ask);
    assert!(decision.summary().contains("more than 200,000 files"), "{}", decision.summary());
}
