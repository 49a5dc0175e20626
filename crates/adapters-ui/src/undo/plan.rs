//! What an undo will do, and what it leaves.

use sayso_domain::Action;
use sayso_domain::changes::{Left, State, Step, Verb};

use super::list::coloured;
use super::{at_most, is_archive, label};
use crate::Palette;
use crate::reports::counted;

/// Up to `limit` of `steps`. Those that remove something come first, since they most deserve a look.
pub fn render_steps(steps: &[Step], limit: usize, palette: Palette) -> String {
    let deed = |step: &Step| match (&step.from, &step.to) {
        (_, State::Absent) => (Verb::Deleted, "remove"),
        (State::Absent, _) => (Verb::Added, "restore"),
        _ => (Verb::Changed, "revert"),
    };
    let (archive, mut listed): (Vec<&Step>, Vec<&Step>) =
        steps.iter().partition(|step| is_archive(&step.path));
    listed.sort_by_key(|step| deed(step).0);
    let line = |step: &&Step| {
        let (verb, word) = deed(step);
        format!("{}  {}", coloured(verb, word, palette), label(&step.path, [&step.from, &step.to]))
    };
    let archive = (!archive.is_empty()).then(|| {
        format!(
            "{}  {} of git's own",
            coloured(Verb::Added, "restore", palette),
            counted(archive.len() as u64, "file")
        )
    });
    at_most(limit, "    ", listed.iter().map(line).chain(archive))
}

/// Up to `limit` of the paths that are `left`, each with the reason.
pub fn render_left(left: &[Left], limit: usize, palette: Palette) -> String {
    let word = palette.verdict(Action::Ask, "leave  ");
    let file = State::Link(Box::default());
    let line = |left: &Left| format!("{word}  {}: {}", label(&left.path, [&file, &file]), left.obstacle);
    at_most(limit, "    ", left.iter().map(line))
}
