//! Parsing the words that name an action or an effect.

use std::str::FromStr;

use crate::{Action, EffectKind};

/// A word that is not one of those that a type can be parsed from.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{word}` is not one of {expected}")]
pub struct UnknownWord {
    word: String,
    expected: String,
}

impl UnknownWord {
    /// The error for `word`, where one of `expected` should have stood.
    pub fn new<'a>(word: &str, expected: impl IntoIterator<Item = &'a str>) -> Self {
        Self { word: word.to_owned(), expected: Vec::from_iter(expected).join(", ") }
    }
}

impl FromStr for Action {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        Self::from_word(word).ok_or_else(|| UnknownWord::new(word, Self::ALL.map(Self::as_str)))
    }
}

impl FromStr for EffectKind {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        Self::from_word(word).ok_or_else(|| UnknownWord::new(word, Self::ALL.iter().map(|it| it.as_str())))
    }
}
