//! A search's choice of files, as an expression in the manner of `find`.

use super::glob::{Case, Glob, Truth};
use crate::files::Kind;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Selection {
    Always,
    /// A test that is not worked out, such as one of a file's age.
    Unsure,
    IsFile,
    IsFolder,
    Name(Glob),
    /// Matches the path as the program prints it, which begins with the start as it was written.
    PrintedPath(Glob),
    /// Matches the path from the working folder.
    RelativePath(Glob),
    Not(Box<Self>),
    /// Stops at the first that fails.
    All(Vec<Self>),
    /// Stops at the first that holds.
    Any(Vec<Self>),
    /// Holds, and the file is opened.
    Take,
    /// Holds, and the folder is not entered.
    Prune,
}

/// Something that a search has come upon.
pub(super) struct Candidate<'a> {
    pub name: &'a str,
    pub printed_path: &'a str,
    pub relative_path: &'a str,
    pub kind: Kind,
}

#[derive(Default)]
pub(super) struct Fate {
    pub may_be_taken: bool,
    pub is_pruned: bool,
}

impl Selection {
    pub(crate) fn name(glob: &str) -> Self {
        Self::Name(Glob::new(glob, Case::Exact))
    }

    pub(crate) fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// Takes the files that this holds for, and leaves out whatever one of `excluded` holds for.
    pub(crate) fn taken_except(self, excluded: Vec<Self>) -> Self {
        Self::Any(vec![Self::All(vec![Self::Any(excluded), Self::Prune]), Self::All(vec![self, Self::Take])])
    }

    pub(super) fn fate(&self, candidate: &Candidate<'_>) -> Fate {
        let mut fate = Fate::default();
        self.evaluate(candidate, Truth::Yes, &mut fate);
        fate
    }

    /// `reached` says whether the evaluation gets this far.
    fn evaluate(&self, candidate: &Candidate<'_>, reached: Truth, fate: &mut Fate) -> Truth {
        match self {
            Self::Always => Truth::Yes,
            Self::Unsure => Truth::Maybe,
            Self::IsFile | Self::IsFolder if candidate.kind == Kind::Link => Truth::Maybe,
            Self::IsFile => (candidate.kind == Kind::File).into(),
            Self::IsFolder => (candidate.kind == Kind::Folder).into(),
            Self::Name(glob) => glob.matches(candidate.name),
            Self::PrintedPath(glob) => glob.matches(candidate.printed_path),
            Self::RelativePath(glob) => glob.matches(candidate.relative_path),
            Self::Not(inner) => opposite(inner.evaluate(candidate, reached, fate)),
            Self::All(parts) => {
                let mut all = Truth::Yes;
                for part in parts {
                    all = all.min(part.evaluate(candidate, reached.min(all), fate));
                    if all == Truth::No {
                        break;
                    }
                }
                all
            }
            Self::Any(parts) => {
                let mut any = Truth::No;
                for part in parts {
                    any = any.max(part.evaluate(candidate, reached.min(opposite(any)), fate));
                    if any == Truth::Yes {
                        break;
                    }
                }
                any
            }
            Self::Take => {
                fate.may_be_taken = true;
                Truth::Yes
            }
            Self::Prune => {
                fate.is_pruned |= reached == Truth::Yes;
                Truth::Yes
            }
        }
    }
}

fn opposite(truth: Truth) -> Truth {
    match truth {
        Truth::No => Truth::Yes,
        Truth::Maybe => Truth::Maybe,
        Truth::Yes => Truth::No,
    }
}
