//! The other ways to write a command's paths, which only an ask or a deny may match.

use std::borrow::Cow;

use ecow::EcoString;

use super::spelling::{Spellings, is_relative_in_project};
use crate::model::access::Argument;
use crate::text::pattern::expand_home;
use crate::text::{Platform, path_text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    AsGiven,
    Absolute,
    /// Absolute, but for the paths that stay in the project.
    AbsoluteOutside,
    Relative,
    /// With `~` for the home folder. Other paths in the project stay, or `rm -rf ~/*` would refuse it.
    FromHome,
}

impl Form {
    /// The forms that may differ for `words`.
    pub(super) fn of(words: &[Argument], home: &str) -> Vec<Self> {
        let has_paths = words.iter().any(|word| word.absolute.is_some());
        let in_home = words.iter().skip(1).any(|word| from_home(word, home).is_some());
        let forms = [
            (Self::AsGiven, true),
            (Self::Absolute, words.iter().any(is_relative_in_project)),
            (Self::AbsoluteOutside, has_paths),
            (Self::Relative, has_paths),
            (Self::FromHome, in_home),
        ];
        forms.into_iter().filter_map(|(form, differs)| differs.then_some(form)).collect()
    }

    pub(super) fn spell<'w>(self, word: &'w Argument, home: &str) -> Cow<'w, str> {
        let other = match self {
            Self::AsGiven => None,
            Self::AbsoluteOutside if is_relative_in_project(word) => None,
            Self::Absolute | Self::AbsoluteOutside => word.absolute.as_deref().map(Cow::Borrowed),
            Self::Relative => word.relative.as_deref().map(Cow::Borrowed),
            Self::FromHome => from_home(word, home).map(|rest| {
                if rest.is_empty() { Cow::Borrowed("~") } else { Cow::Owned(path_text::child("~", rest)) }
            }),
        };
        other.unwrap_or(Cow::Borrowed(&word.value))
    }
}

/// Whether a word of `pattern` is `folder/*`, for a folder above the project's `root`.
pub(super) fn names_all_above(pattern: &str, root: &str) -> bool {
    pattern.split(' ').skip(1).any(|word| {
        let folder = word.trim_end_matches('*');
        word.ends_with('*') && folder.starts_with('/') && folder.ends_with('/') && root.starts_with(folder)
    })
}

fn from_home<'w>(word: &'w Argument, home: &str) -> Option<&'w str> {
    let below = |path: &'w str| path_text::below(Platform::Linux, path, home).filter(|_| home.len() > 1);
    let names_home = expand_home(word.written.trim_start_matches('"'), "~").is_some();
    if word.relative.is_some() && !names_home {
        return None;
    }
    below(&word.value).or_else(|| below(word.absolute.as_deref()?))
}

/// The pattern with its paths as the forms spell them: a relative program from `./`, a word that leads into
/// the project as an absolute path, and any other in the home folder from `~`.
pub(super) fn loose_pattern(pattern: &EcoString, home: &str, root: &str) -> EcoString {
    if !pattern.contains(['$', '~', '/']) {
        return pattern.clone();
    }
    let in_project = |path: &String| root != home && path_text::below(Platform::Linux, path, root).is_some();
    let respell = |(at, word): (usize, &str)| {
        if at == 0 && word.contains('/') && !word.starts_with(['/', '.', '*', '?']) && !word.contains('=') {
            return path_text::child(".", word);
        }
        let bare = word.replace('"', "");
        let path = expand_home(&bare, home).filter(in_project).or_else(|| expand_home(&bare, "~"));
        path.map_or_else(|| word.to_owned(), |path| path.trim_end_matches('/').to_owned())
    };
    pattern.split(' ').enumerate().map(respell).collect::<Vec<_>>().join(" ").into()
}

/// The program's name, and the paths and other names by which a rule could know it.
pub(super) fn program_names<'s>(spellings: &'s Spellings<'_>) -> impl Iterator<Item = Cow<'s, str>> {
    let program = spellings.command.words.first();
    let absolute = program.and_then(|word| word.absolute.as_deref());
    let relative = program.and_then(|word| word.relative.as_deref()).map(|path| path_text::child(".", path));
    let made = relative.into_iter().chain(as_subcommand(&spellings.name));
    [&*spellings.name].into_iter().chain(absolute).map(Cow::Borrowed).chain(made.map(Cow::Owned))
}

/// `git push` for `git-push`, which is the program that it runs.
fn as_subcommand(name: &str) -> Option<String> {
    let (program, subcommand) = name.split_once('-')?;
    matches!(program, "git" | "docker" | "podman").then(|| format!("{program} {subcommand}"))
}
