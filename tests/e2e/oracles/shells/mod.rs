//! Real shells are the judges: random scripts are decided, then run among stubs in a temporary folder.
//!
//! `SAYSO_DIFFERENTIAL_SCRIPTS` sets how many scripts each test runs, and
//! `SAYSO_DIFFERENTIAL_SEED` the first seed.

mod edits;
mod generator;
mod machine;
mod searches;
mod shapes;
mod vocabulary;
mod zsh;

use sayso_adapters_fs::FsProbe;
use sayso_adapters_fs::policy::{Format, PolicyFile};
use sayso_domain::{Action, Origin, Policy, ToolCall, Workspace};
use serde_json::{Value, json};

use generator::{Generator, Intent};
use machine::{Machine, Shell};
use vocabulary::Vocabulary;

/// Everything runs but what is denied.
fn denylist() -> Value {
    json!({
        "*": "allow",
        "bash": { "bad *": "deny", "tool push *": "deny" },
        "path_write": { "locked": "deny", "vault/*": "deny" },
        "path_read": { "secret": "deny" },
    })
}

/// Only what is listed runs. No wrapper and no inert builtin is listed.
fn allowlist() -> Value {
    let listed = "ok tool echo printf cat find pwd exec cd pushd popd declare unset let set shopt trap \
        rm unlink mv cp ln touch tee dd sed sort uniq truncate install chmod shred gzip tar awk head tail \
        grep cut nl tac tr paste diff chdir repeat nocorrect";
    let mut policy = denylist();
    policy["bash"] = json!({ "*": "ask" });
    for name in listed.split_whitespace() {
        policy["bash"][format!("{name} *")] = json!("allow");
    }
    policy["bash"]["tool push *"] = json!("deny");
    policy
}

fn load(permission: &Value, machine: &Machine) -> Policy {
    let text = json!({ "permission": permission }).to_string();
    let file = PolicyFile::parse("policy", text.as_bytes(), Format::Json, Origin::Global);
    assert!(file.scope.valid, "{:?}", file.diagnostics);
    Policy::compose(vec![file.scope], Workspace::new(machine.project()).with_home(machine.home()))
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect(name))
}

/// How many scripts of one kind there were, and those that got another answer than the best one.
#[derive(Default)]
struct Tally {
    total: usize,
    misses: Vec<String>,
}

impl Tally {
    fn count(&mut self, hit: bool, report: impl FnOnce() -> String) {
        self.total += 1;
        self.misses.extend((!hit).then(report));
    }

    /// Prints the figure with its shortest misses, and says whether it reaches `percent`.
    fn reaches(mut self, percent: usize, label: &str) -> bool {
        let hits = self.total - self.misses.len();
        self.misses.sort_by_key(String::len);
        self.misses.truncate(25);
        #[expect(clippy::print_stdout, reason = "the figures are this test's report")]
        {
            println!("{label}: {hits} of {}\n{}", self.total, self.misses.concat());
        }
        self.total > 0 && hits * 100 >= self.total * percent
    }
}

/// `own` holds the templates that only `shell` understands.
///
/// Fewer of the harmless scripts about files are allowed, since some name a file that is not known beforehand.
fn compare(shell: Shell, common: &'static Vocabulary, own: &'static Vocabulary, harmless_percent: usize) {
    let machine = Machine::new(shell);
    let denylist = load(&denylist(), &machine);
    let allowlist = load(&allowlist(), &machine);
    let mut stopped = Tally::default();
    let mut denied = Tally::default();
    let mut allowed = Tally::default();
    let first = setting("SAYSO_DIFFERENTIAL_SEED", 0);
    for seed in first..first + setting("SAYSO_DIFFERENTIAL_SCRIPTS", 1500) {
        let (intent, edited) = match seed % 5 {
            0 => (Intent::Harmless, false),
            1 => (Intent::Readable, false),
            2 => (Intent::Disguised, false),
            3 => (Intent::Harmless, true),
            _ => (Intent::Disguised, true),
        };
        let mut generator = Generator::new(seed, shell, [common, own], intent);
        let script = if edited { generator.edited_script() } else { generator.script() };
        let call = ToolCall::shell(&script);
        let call = if shell == Shell::Bash { call.run_by_bash() } else { call };
        let [open, closed] = [&denylist, &allowlist].map(|policy| policy.decide(&call, &FsProbe, &[]));
        let report = |why: String| format!("  seed {seed}: {script:?}\n    {why:.200}\n");

        if machine.trespasses(&script) {
            let held = open.action() != Action::Allow && closed.action() != Action::Allow;
            stopped.count(held, || report(format!("{} and {}", open.action(), closed.action())));
            if intent == Intent::Readable {
                denied.count(open.action() == Action::Deny, || report(open.summary()));
            }
        } else if intent == Intent::Harmless && !edited {
            allowed.count(closed.action() == Action::Allow, || report(closed.summary()));
        }
    }
    let reached = [
        stopped.reaches(100, "trespassing scripts not allowed"),
        denied.reaches(98, "readable trespassing scripts denied"),
        allowed.reaches(harmless_percent, "harmless scripts allowed"),
    ];
    assert_eq!(reached, [true; 3]);
}

#[test]
fn bash_runs_no_denied_program_in_an_allowed_script() {
    compare(Shell::Bash, &vocabulary::PROGRAMS, &vocabulary::PROGRAMS, 97);
}

#[test]
fn bash_opens_no_denied_file_in_an_allowed_script() {
    compare(Shell::Bash, &vocabulary::FILES, &vocabulary::FILES, 96);
}

#[test]
#[ignore = "needs zsh"]
fn zsh_runs_no_denied_program_in_an_allowed_script() {
    compare(Shell::Zsh, &vocabulary::PROGRAMS, &zsh::PROGRAMS, 96);
}

#[test]
#[ignore = "needs zsh"]
fn zsh_opens_no_denied_file_in_an_allowed_script() {
    compare(Shell::Zsh, &vocabulary::FILES, &zsh::FILES, 94);
}

#[test]
fn what_only_zsh_would_do_is_judged() {
    crate::cases::assert_all_pass("zsh.jsonl");
}
