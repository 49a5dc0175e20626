//! Which commits moved a branch, as its log tells.

use sayso_domain::changes::State;

use super::refs::{first_word, lines};
use super::{GitFolder, LARGEST_FILE};

impl GitFolder {
    /// The subjects of the commits that took the ref at `inner` from `before` to `after`, oldest first.
    pub(in crate::changes) fn commits(&self, inner: &[u8], before: &State, after: &State) -> Vec<String> {
        let folder = if inner == b"HEAD" { &self.own } else { &self.common };
        let log = folder.read(&[b"logs/", inner].concat(), LARGEST_FILE).ok().flatten().unwrap_or_default();
        let is =
            |state: &State, commit: &[u8]| matches!(state, State::Reference(value) if **value == *commit);
        let moves: Vec<_> = lines(&log)
            .filter_map(|line| first_word(line).and_then(|(old, rest)| Some((old, first_word(rest)?))))
            .collect();
        let Some(last) = moves.iter().rposition(|(old, (new, _))| is(after, new) && old != new) else {
            return Vec::new();
        };
        let first = moves[..=last].iter().rposition(|(old, _)| is(before, old));
        let Some(first) = first.or((*before == State::Absent).then_some(0)) else { return Vec::new() };
        let subject = |rest: &[u8]| {
            let text = String::from_utf8_lossy(rest);
            let (deed, subject) = text.split_once('\t')?.1.split_once(": ")?;
            ["commit", "cherry-pick", "revert"]
                .iter()
                .any(|it| deed.starts_with(it))
                .then(|| subject.to_owned())
        };
        moves[first..=last].iter().filter_map(|(_, (_, rest))| subject(rest)).collect()
    }
}
