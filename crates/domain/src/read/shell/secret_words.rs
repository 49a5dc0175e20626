//! Marks the words that hold a secret from the environment.

use ecow::EcoString;

use super::field::Field;
use super::state::State;
use super::syntax::{ParameterForm, Part};
use crate::model::access::Shape;
use crate::text::secrets::is_secret_name;

/// Marks the unknown parts of a variable's `value` as a secret, if its name says that they are one.
///
/// A script's own `key` or `token` is more often a loop's variable, so those count only if inherited.
pub(super) fn mark_secret(name: &str, value: &mut [Field], state: &State) {
    if !value.iter().any(|field| field.shape > Shape::Number) || !is_secret_name(name) {
        return;
    }
    let is_own = name.contains(char::is_lowercase) && state.get(name).is_some();
    if is_own {
        return;
    }
    for field in value.iter_mut().filter(|field| field.is_computed()) {
        field.add_secrets(&[EcoString::from(name)]);
    }
}

/// An unknown word that holds the secrets of whichever value the variable has.
pub(super) fn secrets_of(name: &str, state: &State) -> Field {
    let mut parts = state.get(name).map_or_else(Vec::new, |values| values.concat());
    let may_be_inherited = state.get(name).is_none_or(|values| values.iter().any(Vec::is_empty));
    parts.extend(may_be_inherited.then(|| Field::unknown(Shape::Word)));
    mark_secret(name, &mut parts, state);
    Field::derived_from(&parts, Shape::Word)
}

/// An unknown word that holds the secrets of the variables that `parts` expand.
pub(super) fn secrets_in(parts: &[Part], state: &State) -> Field {
    let mut sources = Vec::new();
    for part in parts {
        let Part::Parameter(parameter) = part else { continue };
        if !matches!(parameter.form, ParameterForm::Length | ParameterForm::Alternative) {
            sources.push(secrets_of(&parameter.name, state));
        }
        sources.push(secrets_in(&parameter.operand, state));
    }
    Field::derived_from(&sources, Shape::Word)
}
