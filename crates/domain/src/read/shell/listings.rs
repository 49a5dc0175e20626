//! The names that commands print, which pipes, variables and files carry to later commands.

use crate::read::search::Search;

/// The searches that a command has been found to make.
#[derive(Default)]
pub(crate) struct Searches {
    pub opening: Vec<Search>,
    /// Those that only yield names, until a later command opens what it is supplied with.
    pub listing: Vec<Search>,
    /// How many of the listings may have been saved in a variable or a file.
    kept: usize,
    /// How many commands have been read that may print more than listed names.
    pub other_outputs: usize,
    /// What earlier commands have done to a repository.
    pub git_change: GitChange,
}

impl Searches {
    pub(super) fn listing_count(&self) -> usize {
        self.listing.len()
    }

    pub(crate) fn keep_listings(&mut self) {
        self.kept = self.listing.len();
    }

    /// Names that were only printed can reach no later command.
    pub(super) fn forget_listings_after(&mut self, count: usize) {
        self.listing.truncate(count.max(self.kept));
    }

    pub(super) fn forget_listings(&mut self) {
        self.listing.clear();
        self.kept = 0;
        self.git_change = GitChange::None;
    }
}

/// The order is that of how much they make git's present answers out of date.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum GitChange {
    #[default]
    None,
    Staged,
    /// A branch, the stash or the checkout has moved.
    Moved,
}
