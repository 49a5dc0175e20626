//! What planning needs to know about the machine.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::git_settings::GitSyntax;
use crate::files::{Entry, PathProbe};

/// The facts about a machine that are not files.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Machine {
    /// The variables that the program would get.
    pub variables: BTreeMap<String, String>,
    /// The folders that no confined program may read, whatever the policy says: sayso's own.
    pub private: Vec<String>,
    /// Without it, the user's git settings are not shown.
    pub git_syntax: Option<Arc<dyn GitSyntax>>,
}

/// One plan judges many files, so what is at each path is kept until the plan is made.
pub(super) struct Remembered<'a> {
    probe: &'a dyn PathProbe,
    entries: Mutex<FxHashMap<String, Entry>>,
}

impl<'a> Remembered<'a> {
    pub(super) fn new(probe: &'a dyn PathProbe) -> Self {
        Self { probe, entries: Mutex::default() }
    }
}

impl PathProbe for Remembered<'_> {
    fn entry(&self, path: &str) -> Entry {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = entries.get(path) {
            return known.clone();
        }
        let entry = self.probe.entry(path);
        entries.insert(path.to_owned(), entry.clone());
        entry
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.probe.list(folder)
    }

    fn small_text(&self, path: &str) -> Option<String> {
        self.probe.small_text(path)
    }
}
