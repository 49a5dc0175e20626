//! The files that the `path` of a [`ToolCall`](crate::ToolCall) can stand for.
//!
//! File tools forgive what models get wrong, so a path is judged under each of its usual corrections.
//! A host with others of its own passes their results as further paths of the call.

use unicode_normalization::UnicodeNormalization;

use super::Reader;
use crate::text::pattern::expand_home;
use crate::text::{file_url_path, path_text};

/// What a tool does when nothing is at its path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IfMissing {
    Fails,
    TriesLookalikes,
}

impl Reader<'_> {
    pub(super) fn spellings(&self, path: &str, if_missing: IfMissing) -> Vec<String> {
        let resolver = self.resolver;
        let platform = resolver.platform();
        let spaced = path.replace(is_unicode_space, " ");
        let path = platform.normalise(spaced.strip_prefix('@').unwrap_or(&spaced));
        let expanded = expand_home(&path, &resolver.workspace.home).or_else(|| file_url_path(&path));
        let mut spellings = Vec::from_iter(expanded);
        if spellings.is_empty() || path.starts_with('$') {
            spellings.push(path.into_owned());
        }
        for spelling in spellings.clone() {
            let joined = path_text::join(platform, &self.cwd, &spelling);
            // A tool may fold `..` as text, where the kernel would first follow a link.
            let folded = path_text::fold_dots(platform, &joined);
            if if_missing == IfMissing::TriesLookalikes && !resolver.resolve(&folded).exists() {
                spellings.extend(lookalikes(&folded).into_iter().filter(|it| resolver.resolve(it).exists()));
            }
            if path_text::climbs(&spelling) > 0
                && resolver.resolve(&folded).path != resolver.resolve(&joined).path
            {
                spellings.push(folded);
            }
        }
        spellings
    }
}

fn is_unicode_space(char: char) -> bool {
    matches!(char, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}')
}

/// The names that macOS gives to screenshots.
fn lookalikes(path: &str) -> [String; 4] {
    let decomposed: String = path.nfd().collect();
    let narrow = ["AM.", "PM.", "am.", "pm."]
        .iter()
        .fold(path.to_owned(), |path, half| path.replace(&format!(" {half}"), &format!("\u{202f}{half}")));
    [narrow, path.replace('\'', "\u{2019}"), decomposed.replace('\'', "\u{2019}"), decomposed]
}
