//! What the snapshots say that a session changed.

use std::path::Path;
use std::time::UNIX_EPOCH;

use anyhow::Result;
use sayso_adapters_fs::Folders;
use sayso_adapters_fs::changes::ChangeStore;
use sayso_domain::changes::{Change, GitPath, PathChange, State, Verb};

use super::filter::Filter;
use super::summary::{Recorded, Summary, count_in};
use crate::wiring::stores;

/// Adds to `summary` the changes of its session that still stand, if its projects have snapshots.
pub(super) fn add_recorded(summary: &mut Summary, filter: &Filter<'_>, folders: &Folders) -> Result<()> {
    let Some(session) = summary.session.clone() else { return Ok(()) };
    let mut stores: Vec<ChangeStore> =
        summary.projects.iter().filter_map(|root| stores::changes_around(Path::new(root), folders)).collect();
    stores.dedup_by(|one, other| one.top() == other.top());
    for store in stores {
        let (history, _) = store.history()?;
        let is_own = |change: &&Change| {
            change.call().is_some_and(|call| call.session == session)
                && filter.is_in_time(UNIX_EPOCH + change.at)
        };
        let own: Vec<&Change> = history.changes().filter(is_own).collect();
        let mut paths = Vec::new();
        for change in own.iter().rev() {
            let recorded: &mut Recorded = summary.recorded.get_or_insert_default();
            if !change.is_undone {
                let mut changed = store.paths(change)?;
                store
                    .commits(&changed)
                    .into_iter()
                    .for_each(|subject| count_in(&mut recorded.commits, subject));
                paths.append(&mut changed);
            }
        }
        let is_file = |it: &&PathChange| {
            let is_no_file = |state: &State| state.is_folder() || *state == State::Absent;
            GitPath::of(&it.path).is_none() && !(is_no_file(&it.before) && is_no_file(&it.after))
        };
        for change in PathChange::net(paths).iter().filter(is_file) {
            let recorded = summary.recorded.get_or_insert_default();
            let files = match change.verb() {
                Verb::Deleted => &mut recorded.deleted,
                Verb::Changed => &mut recorded.changed,
                Verb::Added => &mut recorded.added,
            };
            count_in(files, change.path.text());
        }
    }
    Ok(())
}
