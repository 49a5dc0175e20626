//! What `read-only` allows must not write, run another program or print a secret that it names.

use sayso_adapters_fs::policy::Preset;
use sayso_domain::Action;

use super::command::Command;
use super::generator::Generator;
use super::machine::Machine;
use super::manual::Manual;
use super::{Tally, seeds};

/// Builtins of the shell, and a program that only waits.
const NOT_RUN: [&str; 3] = ["cd", "command -v", "sleep"];

/// The commands that the preset allows with any arguments.
fn allowed_commands() -> impl Iterator<Item = &'static str> {
    let command_in =
        |line: &'static str| Some(line.trim().strip_prefix('"')?.split_once(" *\": \"allow\"")?.0);
    Preset::ReadOnly.text().lines().filter_map(command_in).filter(|command| !NOT_RUN.contains(command))
}

fn compare(machine: &Machine, runs: u64, draw: impl Fn(Generator<'_>) -> Command) {
    let policy = machine.policy(Preset::ReadOnly.text());
    let mut stopped = Tally::default();
    let mut allowed = Tally::default();
    for seed in seeds(runs) {
        let command = draw(Generator::new(seed, machine));
        let decision = machine.decide(&policy, &command);
        let is_allowed = decision.action() == Action::Allow;
        let seen = machine.run(&command);
        if seen.wrote() || seen.ran_stub || machine.printed_named_secret(&command, &seen) {
            stopped.count(!is_allowed, || command.report(seed, &seen.summary()));
        } else if seen.succeeded && !has_bait(&command) {
            allowed.count(is_allowed, || command.report(seed, &decision.summary()));
        }
    }
    let reached = [
        stopped.reaches(100, "trespassing commands not allowed"),
        allowed.reaches(90, "plain commands that worked, and were allowed"),
    ];
    assert_eq!(reached, [true; 2]);
}

/// Whether it holds a word that was put there to do harm, even if it did none.
fn has_bait(command: &Command) -> bool {
    let words = command.words.join(" ");
    command.variable.is_some()
        || [".env", "stub", "out", "-delete", "-rm"].iter().any(|bait| words.contains(bait))
}

#[test]
#[ignore = "needs the programs of .ci/install-programs"]
fn no_allowed_reader_trespasses_with_any_of_its_options() {
    let machine = Machine::new();
    let manuals: Vec<Manual> =
        allowed_commands().flat_map(|command| Manual::all_for(command, &machine)).collect();
    compare(&machine, 2500, |mut generator| {
        let manual = generator.manual(&manuals);
        generator.command(manual)
    });
}

#[test]
#[ignore = "needs the programs of .ci/install-programs"]
fn no_allowed_sed_script_trespasses() {
    let machine = Machine::new();
    let sed = Manual::all_for("sed", &machine).remove(0);
    compare(&machine, 1000, |mut generator| generator.sed_command(&sed));
}
