//! What planning needs to know about the machine.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::files::{Entry, PathProbe};

/// The facts about a machine that are not files.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Machine {
    /// The variables that the program would get.
    pub variables: BTreeMap<String, String>,
    /// The folders that no confined program may read, whatever the policy says: sayso's own.
    pub private: Vec<String>,
}

/// What a name in a folder stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Anything that is neither a folder nor a link.
    File,
    /// A folder.
    Folder,
    /// A symbolic link.
    Link,
    /// Something whose name is not Unicode, so that no rule can be matched against it.
    Unnameable,
}

/// One name in a folder.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listed {
    /// The name.
    pub name: String,
    /// What it stands for.
    pub kind: Kind,
}

impl Listed {
    /// A name of the given kind.
    pub fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self { name: name.into(), kind }
    }
}

/// Answers the questions about files that planning raises. Every path is absolute.
#[cfg_attr(feature = "mocks", mockall::automock)]
pub trait Survey: Send + Sync {
    /// What is at `path`, without following a final link.
    fn entry_at(&self, path: &str) -> Entry;

    /// What `folder` holds, or `None` if it is there but cannot be listed and entered.
    fn contents(&self, folder: &str) -> Option<Vec<Listed>>;

    /// The text of a small regular file.
    fn small_text(&self, file: &str) -> Option<String>;

    /// Whether the git index at `index` holds the very content of `file`.
    fn is_in_index(&self, file: &str, index: &str) -> bool;
}

/// A survey as a probe. One plan judges many files, so each answer is kept until the plan is made.
pub(super) struct Remembered<'a> {
    survey: &'a dyn Survey,
    entries: Mutex<FxHashMap<String, Entry>>,
}

impl<'a> Remembered<'a> {
    pub(super) fn new(survey: &'a dyn Survey) -> Self {
        Self { survey, entries: Mutex::default() }
    }
}

impl PathProbe for Remembered<'_> {
    fn entry(&self, path: &str) -> Entry {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = entries.get(path) {
            return known.clone();
        }
        let entry = self.survey.entry_at(path);
        entries.insert(path.to_owned(), entry.clone());
        entry
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.survey.contents(folder).into_iter().flatten().map(|listed| listed.name).collect()
    }
}
