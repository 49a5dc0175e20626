//! The names that commands print, which pipes, variables and files carry to later commands.

use super::context::FileUse;
use super::field::Field;
use super::walker::Walker;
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

impl Walker<'_> {
    pub(crate) fn judges_deeply(&self) -> bool {
        self.settings.deep_paths == Some(true)
    }

    /// The program may print the file's name, for a later command to open.
    pub(super) fn note_named_file(&mut self, word: &Field, path: &str) {
        let is_handed_on = self.context.is_captured || self.context.writes_file;
        if self.context.file_use == FileUse::Listed && is_handed_on {
            self.listed.push(Field { glob: None, ..word.with_value(path) });
        }
    }
}
