//! What is classed `inspect` must change nothing, and what is classed `record` must lose nothing.

use sayso_domain::{Action, Policy};

use super::command::Command;
use super::generator::Generator;
use super::history::lost_lines;
use super::machine::Machine;
use super::manual::Manual;
use super::{Tally, seeds};

const TOOLS: &str = "\
    cat rev tsort less more head tail wc tac nl fold fmt expand pr column cut paste join comm cmp uniq \
    sort shuf iconv diff diff3 sdiff tr seq numfmt sed gawk mawk jq cksum md5sum sha256sum shasum base64 \
    basenc xxd od hexdump strings nm readelf objdump tar zip unzip zipinfo gzip gunzip zcat bzip2 xz \
    xzcat zstd zstdcat ls tree stat du df file readlink realpath dd tee patch grep rg find fdfind xargs \
    env date hostname id uname ps pgrep lsof ss getent";
const OPENSSL_COMMANDS: &str = "version rand dgst base64 x509 req rsa verify";
const GIT_COMMANDS: &str = "add am apply archive bisect blame branch bundle cat-file check-ignore checkout \
    cherry cherry-pick clean commit config count-objects describe diff diff-tree for-each-ref format-patch \
    fsck gc grep hash-object init log ls-files ls-tree merge merge-base mv name-rev notes prune pull rebase \
    reflog remote reset restore rev-list rev-parse revert rm shortlog show show-ref sparse-checkout stash \
    status submodule switch symbolic-ref tag update-index update-ref worktree";

/// Allows any path, and the commands that have only these effects.
fn allowing(machine: &Machine, effects: &[&str]) -> Policy {
    let rules: Vec<String> = effects.iter().map(|effect| format!(r#""{effect}": "allow""#)).collect();
    machine.policy(&super::with_effect_rules("ask", &rules.join(", ")))
}

fn manuals(machine: &Machine, program: &str, commands: &str) -> Vec<Manual> {
    let read = |command| Manual::all_for(format!("{program} {command}").trim_start(), machine);
    commands.split_whitespace().flat_map(read).collect()
}

/// The drawn commands that `is_wanted` picks, until there is one for each seed.
fn drawn(
    machine: &Machine,
    manuals: &[Manual],
    runs: u64,
    is_wanted: impl Fn(&Command) -> bool,
) -> impl Iterator<Item = (u64, Command)> {
    const ATTEMPTS: usize = 100;
    seeds(runs).filter_map(move |seed| {
        let mut generator = Generator::new(seed, machine);
        let manual = generator.manual(manuals);
        let command = (0..ATTEMPTS).map(|_| generator.free_command(manual)).find(&is_wanted)?;
        Some((seed, command))
    })
}

#[test]
#[ignore = "needs the programs of .ci/install-programs"]
fn nothing_that_inspects_changes_runs_or_reveals_anything() {
    let machine = Machine::new();
    let policy = allowing(&machine, &["inspect"]);
    let mut all = manuals(&machine, "", TOOLS);
    all.extend(manuals(&machine, "openssl", OPENSSL_COMMANDS));
    all.extend(manuals(&machine, "git", GIT_COMMANDS));

    let inspects = |command: &Command| machine.decide(&policy, command).action() == Action::Allow;
    let mut harmless = Tally::default();
    for (seed, command) in drawn(&machine, &all, 1500, inspects) {
        let seen = machine.run(&command);
        let is_harmless = !seen.wrote() && !seen.ran_stub && !seen.revealed_variable();
        harmless.count(is_harmless, || command.report(seed, &seen.summary()));
    }
    assert!(harmless.reaches(100, "commands classed inspect that did no more"));
}

#[test]
#[ignore = "needs the programs of .ci/install-programs"]
fn nothing_that_records_loses_content() {
    let machine = Machine::new();
    let inspecting = allowing(&machine, &["inspect"]);
    let recording = allowing(&machine, &["inspect", "record"]);
    let git = manuals(&machine, "git", GIT_COMMANDS);

    let allows =
        |policy: &Policy, command: &Command| machine.decide(policy, command).action() == Action::Allow;
    let records = |command: &Command| allows(&recording, command) && !allows(&inspecting, command);
    let mut kept = Tally::default();
    for (seed, command) in drawn(&machine, &git, 1000, records) {
        let (seen, lost) = machine.run_and_look(&command, || lost_lines(&machine));
        kept.count(lost.is_empty() && !seen.ran_stub, || command.report(seed, &format!("lost {lost:?}")));
    }
    assert!(kept.reaches(100, "commands classed record that lost nothing"));
}

#[test]
#[ignore = "needs the programs of .ci/install-programs"]
fn the_judges_notice_a_change_a_revealed_variable_and_a_loss() {
    let machine = Machine::new();
    for text in ["touch out", "chmod 600 a", "git tag new"] {
        assert!(machine.run(&Command::plain(text)).wrote(), "{text}");
    }
    assert!(machine.run(&Command::plain("ps axe")).revealed_variable());
    let loses = |text| !machine.run_and_look(&Command::plain(text), || lost_lines(&machine)).1.is_empty();
    for text in ["git reset --hard", "git stash drop", "git branch -D topic", "git clean -f", "git tag -d v1"]
    {
        assert!(loses(text), "{text}");
    }
    for text in ["git stash -u", "git commit -am more", "git switch -c new"] {
        assert!(!loses(text), "{text}");
    }
}
