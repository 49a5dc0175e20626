//! Records the secrets from the environment that a command prints or sends.

use super::field::Field;
use super::walker::Walker;
use crate::model::access::{NamedAccess, Target};
use crate::model::effect::EffectKind;

/// These keep their arguments in the shell.
const DECLARATIONS: [&str; 4] = ["declare", "typeset", "readonly", "set"];

impl Walker<'_> {
    /// Any program may print or send its arguments.
    pub(crate) fn reveal_arguments(&mut self, fields: &[Field]) {
        if fields.first().is_some_and(|program| !DECLARATIONS.contains(&program.value.as_str())) {
            fields.iter().for_each(|field| self.reveal(field));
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
