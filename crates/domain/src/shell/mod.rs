//! Reads a shell command as every command that it could run and every path that it could use.

mod braces;
mod builtins;
mod choices;
mod command;
mod conditions;
mod descriptors;
mod effects;
mod expand;
mod field;
mod finders;
mod flow;
mod folders;
mod landing;
mod operands;
mod paths;
mod redirects;
mod roles;
mod shells;
mod state;
mod syntax;
mod value;
mod variables;
mod walker;
mod wrappers;

pub(crate) use braces::expand_braces;

use crate::access::{Access, Span, Target, UNKNOWN};
use crate::limits::{Limit, MAX_COMMAND_BYTES};
use crate::read::Reader;
use state::State;
use syntax::{Dialect, Placement};
use walker::Walker;

pub(crate) fn read_command(text: &str, reader: &mut Reader<'_>) {
    let whole = Span { start: 0, end: text.len() };
    let state = State::new(&reader.cwd);
    let mut walker = Walker::new(reader, text);
    if text.len() > MAX_COMMAND_BYTES {
        walker.stop(Limit::CommandSize);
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
        walker.finish(&end, whole);
    }
    if let Some(limit) = walker.limit {
        reader.accesses.push(Access::new(Target::Refused { why: limit.to_string() }, None));
    }
}
