//! One change, with its paths.

use std::time::Duration;

use sayso_domain::changes::{Cause, Change, PathChange, Verb};
use sayso_domain::{Action, printable};

use super::{at_most, is_archive, label};
use crate::Palette;
use crate::reports::counted;

/// The call that made a change, or what else did.
fn describe_cause(cause: &Cause) -> String {
    match cause {
        Cause::Call(call) => printable(&call.text).into_owned(),
        Cause::Undo { of, .. } => match of.as_slice() {
            [first, .., last] => format!("undo of {first} to {last}"),
            ids => format!("undo of {}", ids.first().copied().unwrap_or_default()),
        },
        Cause::Nobody => "between calls".to_owned(),
    }
}

fn ago(age: Duration) -> String {
    let units = [(24 * 3600, "day"), (3600, "hour"), (60, "minute")];
    let unit = units.into_iter().find(|(seconds, _)| age.as_secs() >= *seconds);
    unit.map_or("just now".to_owned(), |(seconds, unit)| {
        format!("{} ago", counted(age.as_secs() / seconds, unit))
    })
}

pub(super) fn coloured(verb: Verb, word: &str, palette: Palette) -> String {
    let colour = match verb {
        Verb::Deleted => Action::Deny,
        Verb::Changed => Action::Ask,
        Verb::Added => Action::Allow,
    };
    palette.verdict(colour, format_args!("{word:7}"))
}

/// A heading, and up to `limit` of the change's `paths`, the deleted ones first. `now` counts from the Unix epoch.
pub fn render_change(
    change: &Change,
    paths: &[PathChange],
    limit: usize,
    now: Duration,
    palette: Palette,
) -> String {
    let notes = [
        (true, ago(now.saturating_sub(change.at))),
        (change.is_undone, "undone".to_owned()),
        (change.overlaps, "another call ran at the same time".to_owned()),
        (!change.has_ended, "its end was not reported, so it may hold later edits".to_owned()),
    ];
    let notes: Vec<String> = notes.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note).collect();
    let (archive, mut listed): (Vec<&PathChange>, Vec<&PathChange>) =
        paths.iter().partition(|it| is_archive(&it.path));
    listed.sort_by_key(|change| (change.before.gap().is_none(), change.verb()));
    let line = |change: &&PathChange| {
        let gap = change.before.gap().map(|gap| format!("  (no copy: {})", gap.description()));
        let verb = coloured(change.verb(), change.verb().as_str(), palette);
        format!("{verb}  {}{}", label(&change.path, [&change.before, &change.after]), gap.unwrap_or_default())
    };
    let archive = (!archive.is_empty()).then(|| {
        let verb = coloured(Verb::Deleted, Verb::Deleted.as_str(), palette);
        format!("{verb}  {} of git's own", counted(archive.len() as u64, "file"))
    });
    format!(
        "{}  {}  {}\n{}",
        palette.bold(change.id),
        palette.bold(describe_cause(&change.cause)),
        palette.dim(format_args!("({})", notes.join("; "))),
        at_most(limit, "    ", listed.iter().map(line).chain(archive)),
    )
}
