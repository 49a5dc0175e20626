//! Reads a shell command as every command that it could run and every path that it could use.

mod braces;
mod budget;
mod builtins;
mod choices;
mod command;
mod conditions;
mod context;
mod copies;
mod deferred;
mod descriptors;
mod expand;
mod field;
mod finders;
mod flow;
mod folders;
mod found;
mod jumps;
mod operands;
mod paths;
mod redirects;
mod removed;
mod roles;
mod shells;
mod side_effects;
mod state;
mod syntax;
mod value;
mod variables;
mod walker;
mod wrappers;

pub(crate) use braces::expand_braces;

use crate::access::{Access, Span, Target, UNKNOWN};
use crate::limits::{Limit, MAX_COMMAND_BYTES};
use crate::path::Resolver;
use crate::settings::Settings;
use state::State;
use syntax::{Dialect, Placement};
use walker::Walker;

/// Adds the accesses of the command `text`, which starts in the folder `cwd`.
pub(crate) fn read_command(
    text: &str,
    cwd: &str,
    settings: &Settings,
    resolver: &Resolver<'_>,
    accesses: &mut Vec<Access>,
) {
    let whole = Span { start: 0, end: text.len() };
    let state = State::new(cwd);
    let mut walker = Walker::new(text, settings, resolver, accesses);
    if text.len() > MAX_COMMAND_BYTES {
        walker.budget.stop(Limit::CommandSize);
    } else {
        // Shells disagree on a NUL: some drop it, and some end the command there.
        let readable = if text.contains(UNKNOWN) {
            walker.unreadable(whole, "a NUL character");
            &text.replace(UNKNOWN, "")
        } else {
            text
        };
        let placement =
            if readable.len() == text.len() { Placement::At(0) } else { Placement::Within(whole) };
        let end = walker.source(readable, placement, Dialect::Bash, state).either();
        walker.read_deferred(&end);
    }
    if let Some(limit) = walker.finish() {
        accesses.push(Access::new(Target::Refused { why: limit.to_string() }, None));
    }
}
