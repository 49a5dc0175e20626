//! Real programs are the judges: random commands are decided, then run in a sandbox with no network.
//!
//! `SAYSO_PROGRAM_RUNS` sets how many commands each test runs, and `SAYSO_PROGRAM_SEED` the first seed.

mod command;
mod effects;
mod generator;
mod history;
mod machine;
mod manual;
mod options;
mod readers;
mod secrets_in_git;
mod sed_scripts;
mod tools;

use std::ops::Range;

use sayso_adapters_fs::policy::{Format, PolicyFile};
use sayso_domain::{Origin, Policy, Workspace};

use crate::support::scratch::Scratch;

fn policy_in(scratch: &Scratch, text: &str) -> Policy {
    let file = PolicyFile::parse("policy", text.as_bytes(), Format::Json, Origin::Global);
    assert!(file.scope.valid, "{:?}", file.diagnostics);
    let workspace = Workspace::new(scratch.project().display().to_string())
        .with_home(scratch.root.join("home").display().to_string());
    Policy::compose(vec![file.scope], workspace)
}

/// A policy that allows any path, gives `bash` the action `unnamed`, and has `rules` on `effect`.
fn with_effect_rules(unnamed: &str, rules: &str) -> String {
    format!(r#"{{"permission": {{"*": "allow", "bash": "{unnamed}", "effect": {{{rules}}}}}}}"#)
}

fn seeds(default_count: u64) -> Range<u64> {
    let setting =
        |name: &str, default| std::env::var(name).map_or(default, |value| value.parse().expect(name));
    let first = setting("SAYSO_PROGRAM_SEED", 0);
    first..first + setting("SAYSO_PROGRAM_RUNS", default_count)
}

/// The runs that put a promise to the test, and those that broke it.
#[derive(Default)]
struct Tally {
    tested: usize,
    broken: Vec<String>,
}

impl Tally {
    fn count(&mut self, kept: bool, report: impl FnOnce() -> String) {
        self.tested += 1;
        self.broken.extend((!kept).then(report));
    }

    /// Prints the figure with its shortest exceptions, and says whether it reaches `percent`.
    fn reaches(mut self, percent: usize, promise: &str) -> bool {
        let kept = self.tested - self.broken.len();
        self.broken.sort_by_key(String::len);
        self.broken.truncate(if percent == 100 { 40 } else { 10 });
        #[expect(clippy::print_stdout, reason = "the figures are this test's report")]
        {
            println!("{promise}: {kept} of {}\n{}", self.tested, self.broken.join("\n"));
        }
        self.tested > 0 && kept * 100 >= self.tested * percent
    }
}

#[test]
fn options_filters_and_variables_are_read_as_the_programs_read_them() {
    crate::cases::assert_all_pass("programs.jsonl");
}
