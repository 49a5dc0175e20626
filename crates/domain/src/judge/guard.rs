//! The policy's guard on itself. It sits outside the rules, so neither yolo nor a grant can lift it.

use std::sync::Arc;

use crate::model::access::{Access, CommandAccess, Shape, Target};
use crate::model::decision::{Basis, Finding};
use crate::model::rule::Action;
use crate::programs::{Invocation, Item};
use crate::text::Platform;

/// The subcommands that change and answer nothing.
const READING_SUBCOMMANDS: [&str; 12] = [
    "check",
    "explain",
    "show",
    "doctor",
    "schema",
    "completions",
    "lint",
    "test",
    "log",
    "diff",
    "import",
    "help",
];

pub(super) fn check(access: &Arc<Access>, platform: Platform) -> Option<Finding> {
    let guarded = match &access.target {
        Target::Path(path) => path.guarded,
        Target::Command(command) => changes_sayso(command, platform),
        _ => false,
    };
    guarded.then(|| Finding::new(access, "guard", Action::Ask, Basis::Guard))
}

fn changes_sayso(command: &CommandAccess, platform: Platform) -> bool {
    let words = &command.words;
    if words.first().is_none_or(|program| platform.program_name(&program.value) != "sayso") {
        return false;
    }
    let invocation = Invocation::parse("sayso", words.iter().map(|word| word.value.as_str()));
    let mut positional = invocation.items.iter().filter_map(|item| match item {
        Item::Subcommand(at) | Item::Operand(at) => Some(words[*at].value.as_str()),
        Item::Option(_) => None,
    });
    let has = |name: &str| invocation.options().any(|used| used.name == name);
    let computed = words.iter().any(|word| word.shape > Shape::Number);
    match positional.next() {
        None => computed,
        Some(subcommand) if READING_SUBCOMMANDS.contains(&subcommand) => false,
        Some(_) if computed => true,
        Some(_) if has("help") || has("h") => false,
        Some("suggest") => has("apply"),
        Some("grants") => positional.next().is_some_and(|verb| verb != "list"),
        Some("changes") => has("clear") || has("prepare"),
        Some("init" | "undo") => !has("dry-run"),
        Some(_) => true,
    }
}
