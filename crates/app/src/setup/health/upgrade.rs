//! A user's policy that is a copy of the `everyday` preset, which no upgrade reaches.

use sayso_adapters_fs::policy::{FileStatus, Format, PolicyFile, Preset};
use sayso_adapters_ui::Health;
use sayso_domain::{Origin, Rule};

use super::Report;

/// Says how to move to `standard`, and which rules are the user's own and must come along.
pub(super) fn check_copy_of_everyday(status: &FileStatus, report: &mut Report) {
    let label = &status.label;
    let preset = PolicyFile::parse("", Preset::Everyday.text().as_bytes(), Format::Json, Origin::Global);
    let is_the_presets = |rule: &&Rule| preset.scope.rules.iter().any(|other| says_the_same(rule, other));
    let is_written_here = |rule: &&Rule| rule.source.as_ref().is_some_and(|source| *source.file == **label);
    let (copied, own): (Vec<&Rule>, Vec<&Rule>) =
        status.file.scope.rules.iter().filter(is_written_here).partition(is_the_presets);
    if copied.len() * 4 < preset.scope.rules.iter().count() * 3 {
        return;
    }
    let mut lines: Vec<usize> = own.iter().filter_map(|rule| Some(rule.source.as_ref()?.line)).collect();
    lines.sort_unstable();
    lines.dedup();
    let lines: Vec<String> = lines.iter().map(ToString::to_string).collect();
    let then = match lines.as_slice() {
        [] => String::new(),
        [only] => format!(", then copy over your own rule (line {only})"),
        several => format!(", then copy over your own rules (lines {})", several.join(", ")),
    };
    report.advise(
        Health::Note,
        format!("{label} is a copy of `everyday`; `standard` asks far less, and improves with each upgrade"),
        format!("to move, rename the file and run `sayso init`{then}"),
    );
}

fn says_the_same(one: &Rule, other: &Rule) -> bool {
    one.surface == other.surface && one.pattern == other.pattern && one.action == other.action
}
