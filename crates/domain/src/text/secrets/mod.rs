//! Masks secrets before a call is written down or sent elsewhere.

mod names;
mod options;
mod scan;
mod shapes;

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

pub(crate) use self::names::{Naming, is_secret_name, words};
pub(crate) use self::shapes::public_prefix;

const MASK: &str = "[redacted]";
/// Each one is searched for in every text that is masked, so their number is bounded.
const MOST_REMEMBERED: usize = 128;

/// `text` with its secrets replaced by `[redacted]`.
///
/// A secret is known by what stands before it (`TOKEN=`, `--password`, `user:` in a URL) or by how it starts
/// (`ghp_`). A variable or a command substitution in its place is left for the reader to see.
///
/// ```
/// use sayso_domain::mask_secrets;
///
/// assert_eq!(mask_secrets("DB_PASS=hunter2 make"), "DB_PASS=[redacted] make");
/// assert_eq!(mask_secrets("DB_PASS=$(cat .env) make"), "DB_PASS=$(cat .env) make");
/// ```
pub fn mask_secrets(text: &str) -> Cow<'_, str> {
    replace(text, scan::secrets(text))
}

/// Where the secrets are in the `value` of a variable or a setting.
pub(crate) fn secrets_in_value(name: &str, value: &str) -> Vec<Range<usize>> {
    // In a list such as `PATH`, a folder named `keys` is followed by a colon and by no secret.
    let is_path_list = value.starts_with('/') && !value.contains('=') && !value.contains("://");
    match Naming::of(name).covers(value) {
        true if !value.is_empty() => std::iter::once(0..value.len()).collect(),
        _ if is_path_list => Vec::new(),
        _ => scan::secrets(value).collect(),
    }
}

fn is_secret_field(name: &str, field: &Value) -> bool {
    let naming = Naming::of(name);
    field.as_str().map_or(naming == Naming::Secret, |text| naming.covers(text))
}

fn replace(text: &str, secrets: impl IntoIterator<Item = Range<usize>>) -> Cow<'_, str> {
    let mut masked = String::new();
    let mut copied = 0;
    for secret in secrets {
        masked.extend([&text[copied..secret.start], MASK]);
        copied = secret.end;
    }
    if masked.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(masked + &text[copied..]) }
}

/// The secrets of one call.
///
/// What is made from a call can hold a secret without the words that marked it as one: an argument by itself,
/// or a grant. This masks it there too.
///
/// ```
/// use sayso_domain::{Secrets, ToolCall};
///
/// let secrets = Secrets::in_call(&ToolCall::shell("deploy --password hunter2"));
/// assert_eq!(secrets.mask("/srv/shop/hunter2"), "/srv/shop/[redacted]");
/// ```
#[derive(Clone, Default)]
pub struct Secrets {
    values: Vec<String>,
}

impl Secrets {
    /// What stands in a secret's place.
    pub const MASK: &str = MASK;

    pub(crate) fn in_json(value: &Value) -> Self {
        let mut secrets = Self::default();
        secrets.add_json(value, false);
        secrets
    }

    /// Adds the secrets in `text`.
    #[must_use]
    pub fn and_in(mut self, text: &str) -> Self {
        self.add_text(text);
        self
    }

    /// Whether none was found.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// As [`mask_secrets`], and wherever one of these secrets stands as a word of its own.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut masked = mask_secrets(text);
        for value in &self.values {
            if let Cow::Owned(changed) = replace(&masked, whole_words(&masked, value)) {
                masked = Cow::Owned(changed);
            }
        }
        masked
    }

    pub(crate) fn contains(&self, value: &str) -> bool {
        self.values.iter().any(|known| known == value)
    }

    fn add(&mut self, value: &str) {
        if !self.contains(value) && !value.is_empty() && value != MASK && self.values.len() < MOST_REMEMBERED
        {
            self.values.push(value.to_owned());
        }
    }

    fn add_text(&mut self, text: &str) {
        for secret in scan::secrets(text).map(|place| &text[place]) {
            self.add(secret);
            self.add(&scan::as_the_shell_reads(secret));
            // After an option that the table lacks, it may be read as a host.
            self.add(&secret.to_lowercase());
        }
    }

    fn add_json(&mut self, value: &Value, is_secret: bool) {
        match value {
            Value::String(text) if is_secret => self.add(text),
            Value::Number(number) if is_secret => self.add(&number.to_string()),
            Value::String(text) => self.add_text(text),
            Value::Array(items) => {
                for (item, follows_option) in items.iter().zip(after_secret_options(items)) {
                    self.add_json(item, is_secret || follows_option);
                }
            }
            Value::Object(fields) => {
                for (name, field) in fields {
                    self.add_json(field, is_secret || is_secret_field(name, field));
                }
            }
            _ => {}
        }
    }
}

impl std::fmt::Debug for Secrets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Secrets").field("count", &self.values.len()).finish()
    }
}

fn whole_words<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let found = text.match_indices(word).map(|(start, _)| start..start + word.len());
    found.filter(|found| {
        let before = &text[..found.start];
        let follows_option = before.strip_suffix(char::is_alphabetic).is_some_and(|it| it.ends_with('-'));
        let starts_word = follows_option || !before.ends_with(char::is_alphanumeric);
        starts_word && !text[found.end..].starts_with(char::is_alphanumeric)
    })
}

/// For each item, whether it follows one such as `"--password"`.
fn after_secret_options(items: &[Value]) -> impl Iterator<Item = bool> + '_ {
    let takes_secret = |item: &Value| {
        item.as_str().is_some_and(|word| word.starts_with('-') && !word.contains('=') && is_secret_name(word))
    };
    std::iter::once(false).chain(items.iter().map(takes_secret))
}

pub(crate) fn masked_json(value: &Value, is_secret: bool) -> Value {
    match value {
        Value::String(_) | Value::Number(_) if is_secret => MASK.into(),
        Value::String(text) => mask_secrets(text).into(),
        Value::Array(items) => {
            let items = items.iter().zip(after_secret_options(items));
            items.map(|(item, follows_option)| masked_json(item, is_secret || follows_option)).collect()
        }
        Value::Object(fields) => fields
            .iter()
            .map(|(name, field)| {
                (name.clone(), masked_json(field, is_secret || is_secret_field(name, field)))
            })
            .collect(),
        other => other.clone(),
    }
}
