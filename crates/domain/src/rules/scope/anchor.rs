//! Relative patterns of a policy whose folder is not the project root.

use crate::model::rule::Rule;
use crate::model::surface;
use crate::model::surface::FILE_TOOLS;
use crate::text::path_text;

/// Where a scope's relative patterns start.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Anchors {
    pub folders: Vec<String>,
    /// Whether they start at these folders alone, and not at the project root too.
    pub exclude_root: bool,
}

impl Anchors {
    /// The patterns that stand for `rule`'s, or `None` if it stays as it is.
    pub(crate) fn patterns(&self, rule: &Rule) -> Option<Vec<String>> {
        let mut patterns: Vec<String> =
            self.folders.iter().filter_map(|folder| anchored(rule, folder)).collect();
        if patterns.is_empty() {
            return None;
        }
        // On other surfaces the same text can match what is no path: a command as it was typed, or a name.
        let is_surely_path = surface::is_path_family(&rule.surface) || FILE_TOOLS.contains(&&*rule.surface);
        if !(self.exclude_root && is_surely_path) {
            patterns.insert(0, rule.pattern.clone());
        }
        Some(patterns)
    }
}

fn anchored(rule: &Rule, folder: &str) -> Option<String> {
    if rule.surface == surface::BASH {
        return anchored_command(&rule.pattern, folder);
    }
    let names_path = !surface::is_textual(&rule.surface) && is_relative(&rule.pattern);
    names_path.then(|| below(folder, &rule.pattern))
}

/// The command with each word that is plainly a relative path, such as `scripts/deploy.sh`, made absolute.
fn anchored_command(pattern: &str, folder: &str) -> Option<String> {
    let is_path =
        |word: &str| word.contains('/') && is_relative(word) && !word.contains(['=', ':', '"', '\'']);
    if !pattern.split(' ').any(is_path) {
        return None;
    }
    let respell = |word: &str| if is_path(word) { below(folder, word) } else { word.to_owned() };
    Some(pattern.split(' ').map(respell).collect::<Vec<_>>().join(" "))
}

fn is_relative(pattern: &str) -> bool {
    let has_drive = pattern.as_bytes().get(1) == Some(&b':');
    let from_home = crate::text::pattern::expand_home(pattern, "~").is_some();
    !(pattern.starts_with(['*', '/', '\\', '-']) || has_drive || from_home)
}

fn below(mut folder: &str, pattern: &str) -> String {
    let mut rest = pattern.trim_start_matches("./");
    while let Some(lower) = rest.strip_prefix("../") {
        folder = path_text::parent(folder);
        rest = lower;
    }
    if rest == "." { folder.to_owned() } else { path_text::child(folder, rest) }
}
