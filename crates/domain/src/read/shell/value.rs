//! What a variable holds.

use std::rc::Rc;

use super::field::Field;
use crate::model::access::Shape;

/// An array's elements. A plain value has one.
pub(crate) type Value = Vec<Field>;
/// The values that a variable may have.
pub(crate) type Alternatives = Rc<Vec<Value>>;

pub(crate) fn unknown_value() -> Value {
    vec![Field::unknown(Shape::Words)]
}

/// The value with these elements. No elements at all would read as "inherited", so a marker stands for them.
pub(super) fn array(elements: &[Field]) -> Value {
    if elements.is_empty() {
        vec![Field { shape: Shape::Words, ..Field::default() }]
    } else {
        elements.to_vec()
    }
}

/// The reverse of [`array()`].
pub(super) fn elements(value: &[Field]) -> &[Field] {
    if matches!(value, [only] if only.shape == Shape::Words && only.value.is_empty()) { &[] } else { value }
}

pub(super) fn is_unknown(value: &[Field]) -> bool {
    matches!(value, [only] if only.shape == Shape::Words && only.may_escape && only.value == "\0")
}

/// What a value costs to keep or to copy.
pub(super) fn bytes_in(value: &[Field]) -> usize {
    value.iter().map(|field| field.value.len() + 16).sum()
}
