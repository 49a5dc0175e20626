//! What earlier commands remove, so that a later `cd` to it can fail.

use crate::model::access::UNKNOWN;
use crate::text::{Platform, path_text};

/// Past this many removals, any folder may be gone.
const MAX_REMOVED: usize = 64;

#[derive(Default)]
pub(super) struct RemovedPaths {
    paths: Vec<String>,
    may_be_any: bool,
}

impl RemovedPaths {
    pub(super) fn add(&mut self, path: &str) {
        if self.paths.len() < MAX_REMOVED && !path.contains(UNKNOWN) {
            self.paths.push(path.to_owned());
        } else {
            self.may_be_any = true;
        }
    }

    pub(super) fn may_include(&self, platform: Platform, path: &str) -> bool {
        self.may_be_any
            || self.paths.iter().any(|removed| path_text::below(platform, path, removed).is_some())
    }
}
