//! The other ways to write a command's paths, which only an ask or a deny may match.

use std::borrow::Cow;

use ecow::EcoString;

use super::spelling::Spellings;
use crate::access::Argument;
use crate::path::{Platform, text};
use crate::pattern::expand_home;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    AsGiven,
    Absolute,
    Relative,
    /// With `~` for the home folder. A relative path in the project stays, or `rm -rf ~/*` would refuse it.
    FromHome,
}

impl Form {
    /// The forms that may differ for `words`.
    pub(super) fn of(words: &[Argument], home: &str) -> Vec<Self> {
        let has_paths = words.iter().any(|word| word.absolute.is_some());
        let in_home = words.iter().skip(1).any(|word| from_home(word, home).is_some());
        let forms = [
            (Self::AsGiven, true),
            (Self::Absolute, has_paths),
            (Self::Relative, has_paths),
            (Self::FromHome, in_home),
        ];
        forms.into_iter().filter_map(|(form, differs)| differs.then_some(form)).collect()
    }

    pub(super) fn spell<'w>(self, word: &'w Argument, home: &str) -> Cow<'w, str> {
        let other = match self {
            Self::AsGiven => None,
            Self::Absolute => word.absolute.as_deref().map(Cow::Borrowed),
            Self::Relative => word.relative.as_deref().map(Cow::Borrowed),
            Self::FromHome => from_home(word, home).map(|rest| {
                if rest.is_empty() { Cow::Borrowed("~") } else { Cow::Owned(text::child("~", rest)) }
            }),
        };
        other.unwrap_or(Cow::Borrowed(&word.value))
    }
}

fn from_home<'w>(word: &'w Argument, home: &str) -> Option<&'w str> {
    let below = |path: &'w str| text::below(Platform::Linux, path, home).filter(|_| home.len() > 1);
    below(&word.value).or_else(|| below(word.absolute.as_deref().filter(|_| word.relative.is_none())?))
}

/// The pattern with `~` wherever a word starts with the home folder, as [`Form::FromHome`] spells it.
pub(super) fn with_tildes(pattern: &EcoString) -> EcoString {
    if !pattern.contains(['$', '~']) {
        return pattern.clone();
    }
    let respell = |word: &str| {
        let from_home = expand_home(&word.replace('"', ""), "~");
        from_home.map_or_else(|| word.to_owned(), |word| if word == "~/" { "~".to_owned() } else { word })
    };
    pattern.split(' ').map(respell).collect::<Vec<_>>().join(" ").into()
}

/// The program's name and, if it is given with a folder, the paths by which a rule could know it.
pub(super) fn program_names<'s>(spellings: &'s Spellings<'_>) -> impl Iterator<Item = Cow<'s, str>> {
    let program = spellings.command.words.first();
    let absolute = program.and_then(|word| word.absolute.as_deref());
    let relative = program.and_then(|word| word.relative.as_deref());
    let paths = [Some(&*spellings.name), absolute, relative].into_iter().flatten().map(Cow::Borrowed);
    paths.chain(relative.map(|path| Cow::Owned(text::child(".", path))))
}
