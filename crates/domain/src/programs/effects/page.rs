//! Keeps `docs/known-programs.md` true to the table.

use std::collections::BTreeMap;

use crate::model::effect::{EffectKind, EffectSet};
use crate::programs::notation::Step;
use crate::programs::{notation, table};

const PAGE: &str = include_str!("../../../../../docs/known-programs.md");

const HEAD: &str = "# Known programs

These programs have [effects](effects.md). Each row lists the effects that some use of the program
can have, and `sayso explain` shows those of one command. A test keeps this page true to the table, and prints
it anew when it is not.

| Program | Effects |
|---|---|
";

fn effects_of(step: Step) -> &'static [EffectKind] {
    use EffectKind::{Build, Destroy, Discard, Edit, Execute, Publish, Query, Reveal};
    match step {
        Step::Unsure | Step::Hosts => &[],
        Step::Task | Step::Tasks | Step::NamedTasks | Step::ToolOrTask | Step::Environments => {
            &[Build, Execute, Publish]
        }
        Step::Launch | Step::NpmTool | Step::PypiTool | Step::Module => &[Build, Execute],
        Step::Removal | Step::TreeRemoval | Step::FoundRemoval => &[Edit, Discard, Destroy],
        Step::Emptied => &[Discard],
        Step::Vital | Step::Elsewhere => &[Destroy],
        Step::Script => &[Edit],
        Step::Filter => &[Reveal],
        Step::Sql | Step::SqlWords => &[Query, Publish, Destroy],
    }
}

fn page() -> String {
    let mut by_program: BTreeMap<&str, EffectSet> = BTreeMap::new();
    for row in table::ALL.iter().copied().flatten() {
        let mut effects = EffectSet::EMPTY;
        for case in notation::parse(row.effects) {
            effects |= case.effects;
            effects |= case.steps.iter().flat_map(|step| effects_of(*step)).copied().collect::<EffectSet>();
        }
        for name in row.names.split_ascii_whitespace().filter_map(|name| name.split('/').next()) {
            *by_program.entry(name).or_default() |= effects;
        }
    }
    let known = by_program.into_iter().filter(|(_, effects)| !effects.is_empty());
    let rows = known.map(|(name, effects)| format!("| `{name}` | {effects} |\n"));
    std::iter::once(HEAD.to_owned()).chain(rows).collect()
}

#[test]
fn the_page_of_known_programs_is_the_tables() {
    let page = page();
    assert!(PAGE == page, "docs/known-programs.md should be:\n{page}");
}
