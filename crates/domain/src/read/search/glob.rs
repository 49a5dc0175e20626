//! The globs of filters and ignore files.

use crate::model::access::UNKNOWN;
use crate::text::glob::{GlobOptions, NameGlob};

/// A longer glob, or one with more `**`, is not worked out.
const LONGEST_GLOB: usize = 256;
const MOST_DEEP_STARS: usize = 3;

/// The answer to a question that cannot always be settled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Truth {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Case {
    Exact,
    Any,
}

/// A glob whose wildcards also match slashes and leading dots.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Glob {
    Literal(String),
    Suffix(String),
    General(NameGlob, Case),
    /// It is computed, or programs disagree on its syntax.
    Unsure,
}

impl Glob {
    pub(crate) fn new(text: &str, case: Case) -> Self {
        let is_plain = |text: &str| case == Case::Exact && !text.contains(['*', '?', '[', '\\']);
        let has_class = ["[:", "[=", "[."].iter().any(|start| text.contains(start));
        let is_intricate = text.len() > LONGEST_GLOB || text.matches('[').nth(32).is_some();
        if has_class || is_intricate || text.contains([UNKNOWN, '(', '{']) {
            return Self::Unsure;
        }
        match text.strip_prefix('*') {
            Some(suffix) if is_plain(suffix) => Self::Suffix(suffix.to_owned()),
            _ if is_plain(text) => Self::Literal(text.to_owned()),
            _ => Self::General(NameGlob::new(text), case),
        }
    }

    pub(super) fn matches(&self, text: &str) -> Truth {
        match self {
            Self::Literal(literal) => (text == literal).into(),
            Self::Suffix(suffix) => text.ends_with(suffix).into(),
            Self::General(glob, case) => {
                let ignores_case = *case == Case::Any;
                let options = GlobOptions { matches_hidden: true, ignores_case, ..GlobOptions::default() };
                glob.matches(text, options).into()
            }
            Self::Unsure => Truth::Maybe,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Step {
    Name(Glob),
    /// `**`.
    AnyFolders,
}

/// One line in the syntax of `.gitignore`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct IgnoreRule {
    pub(super) is_negated: bool,
    /// Whether it matches a path from its own folder, and not a name at any depth.
    pub(super) is_anchored: bool,
    only_folders: bool,
    steps: Vec<Step>,
}

impl IgnoreRule {
    /// `None` for a blank line or a comment.
    pub(crate) fn parse(line: &str, case: Case) -> Option<Self> {
        let line = if line.ends_with("\\ ") { line } else { line.trim_end_matches(' ') };
        if line.is_empty() || line.starts_with('#') {
            return None;
        }
        let pattern = line.strip_prefix('!').unwrap_or(line);
        let path = pattern.strip_suffix('/').unwrap_or(pattern);
        let path = path.strip_prefix("**/").filter(|name| !name.contains('/')).unwrap_or(path);
        let is_anchored = path.contains('/');
        let step = |name| match name {
            "**" if is_anchored => Step::AnyFolders,
            _ => Step::Name(Glob::new(name, case)),
        };
        let mut steps: Vec<Step> = path.strip_prefix('/').unwrap_or(path).split('/').map(step).collect();
        // `folder/**` matches what the folder holds, and not the folder.
        if steps.last() == Some(&Step::AnyFolders) {
            steps.push(Step::Name(Glob::new("*", case)));
        }
        if path.contains(UNKNOWN) || path.matches("**").count() > MOST_DEEP_STARS {
            steps = vec![Step::AnyFolders, Step::Name(Glob::Unsure)];
        }
        let is_negated = line.starts_with('!');
        Some(Self { is_negated, is_anchored, only_folders: pattern.ends_with('/'), steps })
    }

    /// `path` starts at the rule's own folder, and ends with `name`.
    pub(super) fn matches(&self, path: &str, name: &str, is_folder: bool) -> Truth {
        if self.only_folders && !is_folder {
            return Truth::No;
        }
        match self.steps.as_slice() {
            [Step::Name(glob)] if !self.is_anchored => glob.matches(name),
            steps => steps_match(steps, Some(path)),
        }
    }
}

/// `path` is `None` once its last name is used up.
fn steps_match(steps: &[Step], path: Option<&str>) -> Truth {
    let Some((step, later_steps)) = steps.split_first() else { return path.is_none().into() };
    let Some(path) = path else { return Truth::No };
    match step {
        Step::Name(glob) => {
            let name = path.split('/').next().unwrap_or(path);
            match glob.matches(name) {
                Truth::No => Truth::No,
                truth => truth.min(steps_match(later_steps, path.get(name.len() + 1..))),
            }
        }
        Step::AnyFolders => {
            let tails = std::iter::successors(Some(path), |tail| Some(tail.split_once('/')?.1));
            tails.map(|tail| steps_match(later_steps, Some(tail))).max().unwrap_or(Truth::No)
        }
    }
}
