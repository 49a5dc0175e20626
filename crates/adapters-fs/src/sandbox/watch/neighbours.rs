//! The other sessions that work in the same project.
//!
//! What a keeper finds in a protected file may be a change that another keeper has yet to put back. Taken for the
//! person's, it would be restored later. So it takes the other's copy, from that one's journal.

use std::path::{Path, PathBuf};

use sayso_domain::plan::Guarding;

use super::MOST_PASSES;
use super::baseline::Baseline;
use super::journal::{self, Saved};
use super::readings::{absent, is_touched_since};
use crate::preserved::Preserved;
use crate::sandbox::terms::Watched;
use crate::sandbox::{JobSource, Terms};

/// The check after a keeper's end has none, since it only puts back.
#[derive(Default)]
pub(super) struct Neighbours(Option<Whereabouts>);

struct Whereabouts {
    state: PathBuf,
    own_journal: PathBuf,
    source: &'static dyn JobSource,
}

impl Neighbours {
    pub(super) fn new(state: &Path, own_journal: &Path, source: &'static dyn JobSource) -> Self {
        Self(Some(Whereabouts { state: state.to_owned(), own_journal: own_journal.to_owned(), source }))
    }

    fn journals(&self) -> Vec<Saved<Baseline>> {
        self.0.iter().flat_map(|it| journal::others(&it.state, &it.own_journal)).collect()
    }

    pub(super) fn can_write(&self, path: &Path) -> bool {
        self.journals().iter().flat_map(|journal| &journal.runs).any(|run| run.can_write(path))
    }

    /// A copy of each of `wanted` that holds no unchecked change. Those that no neighbour can change are `read`.
    pub(super) fn vouch(
        &self,
        wanted: &[Watched],
        read: fn(&str) -> Option<Preserved>,
        terms: &Terms,
    ) -> Vec<Option<Preserved>> {
        let mut copies: Vec<Option<Preserved>> = wanted.iter().map(|it| read(&it.path)).collect();
        // A journal comes and goes with its runs, so the files are read both before and after.
        for _ in (0..MOST_PASSES).filter(|_| !wanted.is_empty()) {
            let journals = self.journals();
            let theirs = |it: &Watched| journals.iter().find_map(|journal| self.copy_in(journal, it, terms));
            let again = wanted.iter().map(|it| theirs(it).or_else(|| read(&it.path))).collect();
            if std::mem::replace(&mut copies, again) == copies {
                break;
            }
        }
        copies
    }

    /// How the path last stood for one neighbour, if a run of theirs can change it.
    fn copy_in(&self, journal: &Saved<Baseline>, watched: &Watched, terms: &Terms) -> Option<Preserved> {
        let path = Path::new(&watched.path);
        let first = journal.runs.iter().filter(|run| run.can_write(path)).min_by_key(|run| run.started)?;
        if let Some(copy) = journal.baseline.as_ref()?.copy_of(&watched.path) {
            return copy.clone();
        }
        if watched.guarding != Guarding::File || !is_touched_since(path, first.started, terms) {
            return None;
        }
        // It is new, unless their policy does not protect it.
        let theirs = (self.0.as_ref()?.source.job(&first.request).ok()?.plan)().ok()?;
        theirs.watched.iter().any(|it| it.path == watched.path).then(|| absent(&watched.path))
    }
}
