//! Subscripts and modifiers, as in `$files[2]` and `$file:t:r`.

use crate::model::access::Shape;
use crate::read::shell::expand::Expander;
use crate::read::shell::field::Field;
use crate::read::shell::syntax::Selector;
use crate::read::shell::value::Value;
use crate::text::{Platform, path_text};

impl Expander<'_> {
    /// What is left of `value` after the `selectors`.
    pub(in crate::read::shell) fn select(&mut self, mut value: Value, selectors: &[Selector]) -> Value {
        let unknown = || vec![Field::unknown(Shape::Word)];
        for selector in selectors {
            self.work += value.iter().map(|field| field.value.len()).sum::<usize>();
            if self.is_exhausted() || value.iter().all(Field::is_wholly_computed) {
                return unknown();
            }
            value = match selector {
                Selector::AnyElement if self.choices.prefers_unknown() => return unknown(),
                Selector::AnyElement => value,
                Selector::Range { first, last } => self.range(value, *first, *last),
                _ => {
                    let modified: Option<Value> = value.iter().map(|it| self.modify(it, selector)).collect();
                    modified.unwrap_or_else(|| {
                        self.unreadable = Some("a modifier of zsh whose result is not known");
                        unknown()
                    })
                }
            };
        }
        value
    }

    /// A subscript counts an array's elements and a string's characters, and one element could be either.
    fn range(&mut self, value: Value, first: i64, last: i64) -> Value {
        let is_exact = |field: &Field| field.shape == Shape::Literal;
        match value.as_slice() {
            [only] if self.choices.choose(None, 2) == 0 => {
                let chars: Vec<char> = only.value.chars().collect();
                let text: String = between(&chars, first, last).iter().collect();
                vec![if is_exact(only) { Field::literal(text) } else { Field::unknown(Shape::Word) }]
            }
            all if all.iter().all(is_exact) => between(all, first, last).to_vec(),
            _ => value,
        }
    }

    fn modify(&mut self, field: &Field, selector: &Selector) -> Option<Field> {
        let value = field.value.as_str();
        let letter = match selector {
            Selector::Modifier(letter) => *letter,
            Selector::Substitute { old, new, everywhere } if field.glob.is_none() => {
                let count = if *everywhere { value.matches(old.as_str()).count() } else { 1 };
                self.work += count * new.len();
                return (!self.is_exhausted())
                    .then(|| field.with_value(&value.replacen(old.as_str(), new, count)));
            }
            _ => return None,
        };
        // The names that a glob matches are not at hand, and only their folder is the same for all.
        if field.glob.is_some() && !matches!(letter, 'a' | 'c' | 'h') {
            return None;
        }
        let extension = value.rfind('.').filter(|&dot| !value[dot..].contains('/'));
        let modified = match letter {
            'h' if field.glob.is_some() && path_text::parent(value).contains(['*', '?', '[']) => return None,
            'h' => {
                Some(path_text::parent(value)).filter(|parent| !parent.is_empty()).unwrap_or(".").to_owned()
            }
            't' => path_text::file_name(value).to_owned(),
            'r' => value[..extension.unwrap_or(value.len())].to_owned(),
            'e' => extension.map_or("", |dot| &value[dot + 1..]).to_owned(),
            'l' => value.to_lowercase(),
            'u' => value.to_uppercase(),
            'a' | 'c' if field.glob.is_some() => return Some(field.clone()),
            'a' => path_text::fold_dots(Platform::Linux, &path_text::join(Platform::Linux, &self.cwd, value)),
            // It is looked up as a command, and stays as it is if there is none.
            'c' if !value.contains('/') && self.choices.prefers_unknown() => {
                return Some(Field { value: format!("\0/{value}").into(), ..Field::unknown(Shape::Word) });
            }
            'c' => value.to_owned(),
            'q' | 'Q' if !value.contains(['\'', '"', '\\', ' ']) => value.to_owned(),
            _ => return None,
        };
        Some(field.with_value(&modified))
    }
}

/// The items from `first` to `last`, counted from one, or from the end if negative.
fn between<T>(items: &[T], first: i64, last: i64) -> &[T] {
    let position = |index: i64| {
        let distance = usize::try_from(index.unsigned_abs()).unwrap_or(usize::MAX);
        if index < 0 { (items.len() + 1).saturating_sub(distance) } else { distance }
    };
    items.get(position(first).saturating_sub(1)..position(last).min(items.len())).unwrap_or_default()
}
