//! Records the secrets from the environment that a command prints or sends.

use super::field::Field;
use super::secret_words::secrets_in;
use super::state::State;
use super::syntax::Word;
use super::walker::Walker;
use crate::model::access::{NamedAccess, Target};
use crate::model::effect::EffectKind;
use crate::programs::{Runs, lookup};
use crate::text::path_text;

/// These keep their arguments in the shell.
const DECLARATIONS: [&str; 4] = ["declare", "typeset", "readonly", "set"];

impl Walker<'_> {
    /// Any program may print or send its arguments.
    pub(crate) fn reveal_arguments(&mut self, fields: &[Field]) {
        if fields.first().is_some_and(|program| !DECLARATIONS.contains(&program.value.as_str())) {
            fields.iter().for_each(|field| self.reveal(field));
        }
    }

    /// As in `set -x`, `set -o xtrace` and `bash -xc`. Where it ends again is not followed.
    pub(super) fn note_tracing(&mut self, program: &Field, arguments: &[Field]) {
        let turns_on = |word: &Field| {
            let letters = word.value.strip_prefix('-').filter(|letters| !letters.starts_with('-'));
            word.value == "xtrace" || letters.is_some_and(|letters| letters.contains('x'))
        };
        let takes_shell_options = |name: &str| {
            ["set", "setopt"].contains(&name)
                || lookup(name).is_some_and(|row| row.program.runs == Runs::Shell)
        };
        self.traces |=
            arguments.iter().any(turns_on) && takes_shell_options(path_text::file_name(&program.value));
    }

    /// A trace prints even the words of a test or an assignment.
    pub(super) fn reveal_if_traced(&mut self, word: &Word, state: &State) {
        if self.traces {
            self.reveal(&secrets_in(&word.parts, state).placed(word.span));
        }
    }

    /// Records that `text` leaves the shell. That counts only where a rule is written for the effect.
    pub(super) fn reveal(&mut self, text: &Field) {
        for variable in &text.secrets {
            let access = NamedAccess::effect(EffectKind::Reveal, &format!("${variable}"));
            self.push(Target::Named(access), text.span);
        }
    }
}
