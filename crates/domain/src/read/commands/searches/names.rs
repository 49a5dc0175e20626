//! The commands that print nothing but the names of files which a search accounts for.
//!
//! Whatever opens those names is judged by that search. Any other text could name any file.

use super::Descent;
use super::given::{Given, is_named};
use crate::model::access::{Shape, UNKNOWN};
use crate::programs::{Descends, Invocation, is_system_program};
use crate::read::commands::reader::CommandReader;
use crate::read::shell::{Field, Input, State};
use crate::text::path_text;

/// With one of these, a lister prints more than names, or names from another folder.
const DECORATING: [&str; 11] = [
    "printf",
    "ls",
    "files0-from",
    "format",
    "list-details",
    "path-separator",
    "base-directory",
    "C",
    "full-name",
    "label",
    "replace",
];
const PLAIN_LS: [&str; 7] = ["1", "a", "A", "d", "r", "S", "t"];

impl CommandReader<'_, '_> {
    pub(in crate::read::commands) fn prints_listed_names(
        &self,
        fields: &[Field],
        invocation: &Invocation<'_>,
        state: &State,
    ) -> bool {
        let is_known = fields.iter().all(|word| word.shape <= Shape::Glob) && !state.cwd[0].contains(UNKNOWN);
        if !is_known || !is_system_program(&fields[0].value) {
            return false;
        }
        let given = Given::new(fields, invocation, self.shell.settings);
        if matches!(self.shell.context.input, Input::Names) && passes_lines_on(&given) {
            return true;
        }
        let is_decorated = given.uses(&DECORATING).next().is_some() || given.has_unlisted_option();
        match Descent::of(&given).filter(|_| !is_decorated) {
            None => false,
            Some(_) if invocation.descends() == Some(Descends::Ls) => lists_plainly(&given),
            // What it has searched has been judged already.
            Some(descent) => {
                descent.only_lists
                    || (self.shell.judges_deeply() && given.uses(&["files-with-matches"]).next().is_some())
            }
        }
    }
}

/// Whether it prints only whole lines of its input.
fn passes_lines_on(given: &Given<'_>) -> bool {
    let invocation = given.invocation;
    let Some(options) = invocation.program().and_then(|program| program.passes_lines) else { return false };
    let options: Vec<&str> = options.split(' ').collect();
    invocation.operands().count() == usize::from(invocation.starts_with_pattern())
        && invocation.options().all(|used| is_named(used, &options))
}

/// The names in a folder that `ls` is given are printed without that folder.
fn lists_plainly(given: &Given<'_>) -> bool {
    let is_file =
        |at: usize| path_text::file_name(&given.fields[at].value).trim_start_matches('.').contains('.');
    given.invocation.options().all(|used| is_named(used, &PLAIN_LS))
        && (given.may_have(&["d"]) || given.invocation.operands().all(is_file))
}
