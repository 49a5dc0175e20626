//! How zsh expands words: no splitting, whole arrays, `=command`, and more ranges and tildes.

use crate::model::access::{Shape, UNKNOWN};
use crate::read::shell::expand::Expander;
use crate::read::shell::field::{Field, FieldBuilder, TextPosition, joined};
use crate::read::shell::syntax::{Assignee, Part};
use crate::read::shell::value::{Value, array, unknown_value};

impl Expander<'_> {
    /// Adds a variable's value, which is all of an array, and is neither split nor globbed.
    pub(in crate::read::shell) fn zsh_value(
        &mut self,
        value: &[Field],
        builder: &mut FieldBuilder,
        quoted: bool,
    ) {
        if quoted {
            return self.result(&joined(value), builder, true);
        }
        for (at, element) in value.iter().enumerate() {
            if at > 0 {
                builder.end_field();
            }
            // What is unknown may be an array.
            if !element.value.is_empty() {
                self.result(element, builder, !element.is_wholly_computed());
            }
        }
    }

    /// The value that assigning the string in `parts` gives. It replaces an array, or adds an element.
    pub(in crate::read::shell) fn zsh_assigned(&mut self, assignee: &Assignee, parts: &[Part]) -> Value {
        if assignee.subscript.is_some()
            && (matches!(parts, [Part::Array(_)]) || self.choices.prefers_unknown())
        {
            return unknown_value();
        }
        let new = self.whole(parts, true);
        let keeps_old = assignee.appends || assignee.subscript.is_some();
        let mut value = if keeps_old { self.variable(&assignee.name) } else { Value::new() };
        match value.as_slice() {
            [old]
                if assignee.subscript.is_none()
                    && (old.is_computed() || self.choices.choose(None, 2) == 0) =>
            {
                let mut builder = FieldBuilder::default();
                builder.expansion(old, true);
                builder.expansion(&new, true);
                value = builder.finish().into_vec();
            }
            _ => value.push(new),
        }
        array(&value)
    }

    /// Expands the `=` or `~` that `text` may start with, and returns the rest.
    ///
    /// Zsh does this after it has removed quotes and expanded variables, so more may come before or after.
    pub(in crate::read::shell) fn zsh_word_start<'t>(
        &mut self,
        text: &'t str,
        position: TextPosition,
        builder: &mut FieldBuilder,
    ) -> &'t str {
        let before = builder.current_text();
        if before.is_empty()
            && let Some(name) = text.strip_prefix('=')
        {
            let could_be_command = |char: char| char.is_alphanumeric() || "_./[".contains(char);
            if name.starts_with(could_be_command) || (name.is_empty() && !position.ends_word) {
                builder.expansion(&Field { value: "/\0/".into(), ..Field::unknown(Shape::Word) }, true);
                return name;
            }
        }
        let Some(after) = text.strip_prefix('~') else { return text };
        let bash_expands = position.starts_word && (position.ends_word || after.contains('/'));
        let may_start_word =
            before.is_empty() || (after.starts_with('/') && before.chars().all(|it| it == UNKNOWN));
        if !bash_expands && may_start_word && !after.starts_with(|char: char| char.is_ascii_digit()) {
            self.unreadable = Some("a tilde that only zsh expands");
        }
        text
    }

    /// Accounts for a range that bash left alone, since its ends are quoted, computed or not letters.
    pub(in crate::read::shell) fn zsh_range(&mut self, field: &mut Field) {
        let groups = field.value.split('{').skip(1).filter_map(|rest| rest.split_once('}'));
        let ranges = groups.filter_map(|(inside, _)| Some((inside, inside.split_once("..")?)));
        let is_number = |end: &str| {
            !end.is_empty()
                && end.chars().all(|char| char.is_ascii_digit() || matches!(char, UNKNOWN | '-' | '.'))
        };
        let mut numeric = Vec::new();
        for (inside, (first, last)) in ranges {
            let is_pair_of_characters = inside.chars().count() == 4;
            if inside.contains(|char: char| char.is_ascii_digit()) && is_number(first) && is_number(last) {
                numeric.push(format!("{{{inside}}}"));
            } else if is_pair_of_characters || (is_number(first) && is_number(last)) {
                self.unreadable = Some("a range that only zsh expands");
            }
        }
        self.work += numeric.len() * field.value.len();
        if !self.is_exhausted() {
            let ranges: Vec<&str> = numeric.iter().map(String::as_str).collect();
            *field = field.filled(&ranges, &Field::unknown(Shape::Number));
        }
    }
}
