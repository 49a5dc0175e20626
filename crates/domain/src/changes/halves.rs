//! Keeps an undo from doing the removing half of a change whose restoring half is blocked.
//!
//! A move deletes one path and adds another. If the first cannot come back, the second is the only copy.

use std::collections::{BTreeMap, HashSet};

use super::git::{GitPath, GitRole};
use super::path::TreePath;
use super::state::{Content, Gap, PathChange, State};

/// What did not come back, so that whatever may stand in for it has to stay.
#[derive(Default)]
pub(super) struct Missing<'a> {
    contents: HashSet<&'a Content>,
    /// Whether something was deleted, and so may have been moved and then edited.
    has_deletion: bool,
}

impl<'a> Missing<'a> {
    /// What the `left` paths of a project held before their changes.
    pub(super) fn of<'l>(
        left: impl Iterator<Item = &'l TreePath>,
        chains: &BTreeMap<&TreePath, Vec<&'a PathChange>>,
    ) -> Self {
        let mut missing = Self::default();
        let changes = left.filter(|path| GitPath::of(path).is_none()).filter_map(|path| chains.get(path));
        for change in changes.flatten() {
            let is_lost = match &change.before {
                State::File { .. } => change.after.content().is_none() && change.after.gap().is_none(),
                State::Uncovered { gap, .. } => *gap != Gap::Special && change.after == State::Absent,
                _ => false,
            };
            missing.has_deletion |= is_lost;
            missing.contents.extend(change.before.content());
        }
        missing
    }

    /// Whether changing `path` from one state to another could remove the last of what is missing.
    pub(super) fn may_be_in(&self, path: &TreePath, from: &State, to: &State) -> bool {
        match (GitPath::of(path), from.content()) {
            (Some(git), _) => {
                git.role == GitRole::Stash
                    && *to == State::Absent
                    && (self.has_deletion || !self.contents.is_empty())
            }
            (None, Some(content)) if content.size > 0 && to.content() != Some(content) => {
                self.contents.contains(content) || (self.has_deletion && *to == State::Absent)
            }
            _ => false,
        }
    }
}
