//! The other sessions that work in the same project.
//!
//! What a keeper finds in a protected file may be a change that another keeper has yet to put back. Taken for the
//! person's, it would be restored later. So it takes the other's copy, from that one's journal.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use sayso_domain::plan::Guarding;

use super::MOST_PASSES;
use super::readings::{absent, is_touched_since};
use super::saved_run::SavedRun;
use crate::preserved::Preserved;
use crate::sandbox::terms::Watched;
use crate::sandbox::{JobSource, Terms};

/// The check after a keeper's end has none, since it only puts back.
#[derive(Default)]
pub(super) struct Neighbours(Option<Box<dyn Fn() -> Vec<Neighbour> + Send>>);

/// One keeper, as its journal shows it.
pub(super) struct Neighbour {
    /// How each protected path last stood.
    pub copies: BTreeMap<String, Option<Preserved>>,
    pub runs: Vec<SavedRun>,
    pub source: &'static dyn JobSource,
}

impl Neighbours {
    pub(super) fn found_by(search: impl Fn() -> Vec<Neighbour> + Send + 'static) -> Self {
        Self(Some(Box::new(search)))
    }

    fn find(&self) -> Vec<Neighbour> {
        self.0.iter().flat_map(|search| search()).collect()
    }

    /// When the earliest of their runs started that can change `path`.
    pub(super) fn writing_since(&self, path: &Path) -> Option<SystemTime> {
        let runs = self.find().into_iter().flat_map(|neighbour| neighbour.runs);
        runs.filter(|run| run.can_write(path)).map(|run| run.started).min()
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
            let neighbours = self.find();
            let theirs = |it: &Watched| neighbours.iter().find_map(|neighbour| neighbour.copy_of(it, terms));
            let again = wanted.iter().map(|it| theirs(it).or_else(|| read(&it.path))).collect();
            if std::mem::replace(&mut copies, again) == copies {
                break;
            }
        }
        copies
    }
}

impl Neighbour {
    /// How the path last stood, if a run of theirs can change it.
    fn copy_of(&self, watched: &Watched, terms: &Terms) -> Option<Preserved> {
        let path = Path::new(&watched.path);
        let first = self.runs.iter().filter(|run| run.can_write(path)).min_by_key(|run| run.started)?;
        if let Some(copy) = self.copies.get(&watched.path) {
            return copy.clone();
        }
        if watched.guarding != Guarding::File || !is_touched_since(path, first.started, terms) {
            return None;
        }
        // It is new, unless their policy does not protect it. A search alone misses a file that comes and goes.
        let job = self.source.job(&first.request).ok()?;
        let is_named = (job.protected)(vec![watched.path.clone()]).is_ok_and(|named| !named.is_empty());
        let is_found =
            || (job.plan)().is_ok_and(|theirs| theirs.watched.iter().any(|it| it.path == watched.path));
        (is_named || is_found()).then(|| absent(&watched.path))
    }
}
