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
    }
}
