//! Which differences between two scans are nobody's work.

use super::git::{GitPath, GitRole};
use super::state::{Gap, PathChange, State, Verb};

impl PathChange {
    /// Whether a history should hold it.
    pub fn is_worth_recording(&self) -> bool {
        let is_nothing =
            |state: &State| matches!(state, State::Absent | State::Uncovered { gap: Gap::Special, .. });
        match GitPath::of(&self.path).map(|git| git.role) {
            _ if self.is_context() || (is_nothing(&self.before) && is_nothing(&self.after)) => false,
            Some(GitRole::Archive) => self.verb() == Verb::Deleted,
            // A stash that only moved up or down the list is the same stash.
            Some(GitRole::Stash) => self.verb() != Verb::Changed,
            _ if self.before.gap() == Some(Gap::Generated) => !self.after.is_folder(),
            _ if self.after.gap() == Some(Gap::Generated) => {
                self.before != State::Absent && !self.before.is_folder()
            }
            _ => true,
        }
    }
}
