//! [`proptest`] strategies, for testing a policy or the code around one.
//!
//! Rules and calls are drawn from one small vocabulary, so that they often meet. Paths suit a project at
//! [`ROOT`]. [`Action`], [`Rule`], [`Ruleset`], [`Scope`], [`Grant`] and [`ToolCall`] also work with `any`.
//!
//! ```
//! use proptest::prelude::*;
//! use sayso_domain::{Action, NoFiles, Policy, Rule, Ruleset, Workspace, strategies};
//!
//! let rules = Ruleset::from_iter([Rule::fallback(Action::Allow), Rule::new("bash", "rm *", Action::Deny)]);
//! let policy = Policy::compose(vec![rules.into()], Workspace::new(strategies::ROOT));
//!
//! proptest!(|(call in strategies::call_running("rm -rf src"))| {
//!     prop_assert_eq!(policy.decide(&call, &NoFiles, &[]).action(), Action::Deny);
//! });
//! ```

use proptest::prelude::{Arbitrary, BoxedStrategy, Just, Strategy, prop_oneof};
use proptest::sample::select;
use proptest::{bool, collection};
use serde_json::json;

pub use crate::programs::listed::{ListedCommand, ListedOption, listed_commands};
use crate::{Action, Grant, Rule, Ruleset, Scope, ToolCall};

/// The project root that the paths here are meant for.
pub const ROOT: &str = "/project";

const COMMAND_PATTERNS: &[&str] = &[
    "*",
    "git *",
    "git push *",
    "git push --force *",
    "rm *",
    "rm -rf *",
    "ls",
    "l?",
    "timeout *",
    "sudo *",
    "* --force",
];
const PATH_SURFACES: &[&str] = &["read", "write", "path", "path_read", "path_write", "external_directory"];
const PATH_PATTERNS: &[&str] = &["*", "*.env", "src/*", "/etc/*"];
const OTHER_PATTERNS: &[(&str, &str)] = &[
    ("mcp", "*"),
    ("mcp", "docs:*"),
    ("skill", "review"),
    ("webfetch", "*.example.com"),
    ("unreadable", "*"),
    ("effect", "inspect"),
    ("effect", "publish"),
];

const COMMANDS: &[&str] = &[
    "ls",
    "git status",
    "git push -f",
    "/bin/rm -fr src",
    "rm a.env",
    "timeout 5 ls",
    "sudo ls",
    "cat /etc/hosts",
    "echo a > src/a",
    "git $verb",
    "$EDITOR a",
    "bash -c 'rm a'",
    "cp a .sayso/config.json",
];
const PATHS: &[&str] = &["a.env", "src/a", "README.md", "/etc/hosts"];

/// Scripts that run `{}`, each of which can stand inside another.
const SURROUNDINGS: &[&str] = &[
    "true && {}",
    "false || {}",
    "ls | {}",
    "( {} )",
    "{ {}; }",
    "echo \"$( {} )\"",
    "if true; then {}; fi",
    "for i in 1 2; do {}; done",
];
const WRAPPERS: &[&str] = &["", "env ", "time ", "timeout 5 ", "nice -n 1 ", "command ", "sudo ", "A=1 "];

/// Any action.
pub fn action() -> impl Strategy<Value = Action> {
    select(&Action::ALL[..])
}

fn surface_and_pattern() -> impl Strategy<Value = (&'static str, &'static str)> {
    prop_oneof![
        4 => (select(&["bash", "bash", "bash", "ba*"][..]), select(COMMAND_PATTERNS)),
        4 => (select(PATH_SURFACES), select(PATH_PATTERNS)),
        2 => select(OTHER_PATTERNS),
    ]
}

/// A rule on any kind of surface, or a fallback. It is never locked.
pub fn rule() -> impl Strategy<Value = Rule> {
    rule_with(action())
}

/// As [`rule`], with one of `actions`.
pub fn rule_with(actions: impl Strategy<Value = Action>) -> impl Strategy<Value = Rule> {
    let place = prop_oneof![8 => surface_and_pattern(), 1 => Just(("*", "*"))];
    (place, actions).prop_map(|((surface, pattern), action)| Rule::new(surface, pattern, action))
}

/// Up to seven rules.
pub fn ruleset() -> impl Strategy<Value = Ruleset> {
    collection::vec(rule(), 0..8).prop_map(Ruleset::from_iter)
}

/// A scope, which is sometimes untrusted or invalid.
pub fn scope() -> impl Strategy<Value = Scope> {
    (ruleset(), bool::weighted(0.8), bool::weighted(0.9)).prop_map(|(rules, trusted, valid)| {
        let mut scope = Scope::new(rules);
        scope.trusted = trusted;
        scope.valid = valid;
        scope
    })
}

/// A grant.
pub fn grant() -> impl Strategy<Value = Grant> {
    surface_and_pattern().prop_map(|(surface, pattern)| Grant::new(surface, pattern))
}

/// One shell command, harmless or not.
pub fn command() -> impl Strategy<Value = String> {
    select(COMMANDS).prop_map(str::to_owned)
}

/// A call of any kind of tool.
pub fn call() -> impl Strategy<Value = ToolCall> {
    let by_name = vec![
        ToolCall::mcp("docs", "find", json!({})),
        ToolCall::mcp("files", "open", json!({ "file_path": "a.env" })),
        ToolCall::skill("review"),
        ToolCall::fetch("https://docs.example.com/a"),
    ];
    prop_oneof![
        6 => command().prop_map(ToolCall::shell),
        1 => select(PATHS).prop_map(ToolCall::read),
        1 => select(PATHS).prop_map(|path| ToolCall::write(path, "")),
        1 => select(by_name),
    ]
}

/// A script that runs the simple command `command`: wrapped, nested, or in another shell.
pub fn call_running(command: &str) -> impl Strategy<Value = ToolCall> + use<> {
    disguised(Just(command.to_owned()))
}

/// A call that reads the file at `path`, with a file tool or a command.
pub fn call_reading(path: &str) -> impl Strategy<Value = ToolCall> + use<> {
    let commands = ["cat {}", "head -n 1 {}", "grep -e a {}", "sort < {}", "cp {} copy"];
    prop_oneof![1 => Just(ToolCall::read(path)), 4 => disguised(commands_on(path, &commands))]
}

/// A call that writes the file at `path`, with a file tool or a command.
pub fn call_writing(path: &str) -> impl Strategy<Value = ToolCall> + use<> {
    let commands = ["ls > {}", "ls >> {}", "tee {}", "cp README.md {}", "sed -i s/a/b/ {}"];
    prop_oneof![1 => Just(ToolCall::write(path, "")), 4 => disguised(commands_on(path, &commands))]
}

fn commands_on(path: &str, commands: &[&str]) -> impl Strategy<Value = String> + use<> {
    // A quoted `~` would be a name like any other.
    let word = path.strip_prefix("~/").map_or_else(|| quoted(path), |rest| format!("~/{}", quoted(rest)));
    select(commands.iter().map(|command| command.replace("{}", &word)).collect::<Vec<_>>())
}

fn disguised(commands: impl Strategy<Value = String>) -> impl Strategy<Value = ToolCall> {
    let surroundings = collection::vec(select(SURROUNDINGS), 0..3);
    (commands, select(WRAPPERS), surroundings, bool::weighted(0.25)).prop_map(
        |(command, wrapper, surroundings, in_another_shell)| {
            let surround = |script: String, around: &&str| around.replace("{}", &script);
            let script = surroundings.iter().fold(format!("{wrapper}{command}"), surround);
            ToolCall::shell(if in_another_shell { format!("bash -c {}", quoted(&script)) } else { script })
        },
    )
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

macro_rules! arbitrary {
    ($($type:ty => $strategy:ident),*) => {$(
        impl Arbitrary for $type {
            type Parameters = ();
            type Strategy = BoxedStrategy<Self>;

            fn arbitrary_with((): ()) -> Self::Strategy {
                $strategy().boxed()
            }
        }
    )*};
}

arbitrary!(
    Action => action,
    Rule => rule,
    Ruleset => ruleset,
    Scope => scope,
    Grant => grant,
    ToolCall => call
);
