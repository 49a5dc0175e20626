//! Whether calls can be undone here, and how much room that takes.

use sayso_adapters_fs::changes::{ChangeStore, StoreError};
use sayso_adapters_ui::reports::{byte_size, counted};
use sayso_adapters_ui::{Check, Health};
use sayso_domain::Policy;

use super::Report;

/// `own` is the store of this project, and `all` are those of every project.
pub(crate) fn undo(policy: &Policy, own: Result<ChangeStore, StoreError>, all: &[ChangeStore]) -> Vec<Check> {
    let mut report = Report::on("undo");
    let total = byte_size(all.iter().map(ChangeStore::size).sum());
    let everywhere = format!("{total} for {} in all", counted(all.len() as u64, "project"));
    let settings = policy.settings();
    match own.and_then(|store| Ok((store.history()?.1, store))) {
        _ if !settings.keeps_changes() && all.is_empty() => {}
        _ if !settings.keeps_changes() => report.advise(
            Health::Note,
            format!("off, and earlier snapshots take up {everywhere}"),
            "`sayso changes --clear --all` deletes them",
        ),
        Ok((damaged, store)) => {
            let (size, limit) = (byte_size(store.size()), byte_size(settings.undo.most_bytes()));
            report.say(Health::Ok, format!("on: snapshots take up {size} of {limit} here, and {everywhere}"));
            damaged.iter().for_each(|(_, error)| report.say(Health::Warning, error.to_string()));
        }
        Err(error @ StoreError::HomeFolder) => report.say(Health::Note, error.to_string()),
        Err(error) => report.problem(
            format!("no call here can be undone: {error}"),
            "`sayso changes --clear` empties this project's store",
        ),
    }
    report.checks
}
