//! What confined calls have left in a repository, which later calls must not take for the user's own.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::{VersionedFile, digest};

const MOST_FETCHED: usize = 200;

/// One repository's record, in `repositories` in the state folder.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Provenance {
    /// Each protected file that a confined call committed unapproved, as its path and its blob.
    pub forged: BTreeSet<(String, String)>,
    /// The addresses of the remotes that confined calls added.
    pub added_remotes: BTreeSet<String>,
    /// The latest commits that were fetched, which no ref may hold.
    pub fetched: Vec<String>,
}

impl Provenance {
    /// The record of the repository whose own files are in the folder `common`.
    pub(super) fn of(state: &Path, common: &str) -> io::Result<Self> {
        file(state, common).read()
    }

    pub(super) fn update(state: &Path, common: &str, change: impl FnOnce(&mut Self)) -> io::Result<()> {
        file(state, common).update(|record: &mut Self| {
            change(record);
            record.fetched.drain(..record.fetched.len().saturating_sub(MOST_FETCHED));
        })
    }
}

fn file(state: &Path, common: &str) -> VersionedFile {
    VersionedFile { path: state.join("repositories").join(format!("{}.json", digest(common.as_bytes()))) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every field has a default, so one that was renamed would be lost in silence.
    #[test]
    fn a_record_of_version_1_opens_whole() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/v1/repository.json");
        let Provenance { forged, added_remotes, fetched } = VersionedFile { path }.read().unwrap();
        assert!(forged.iter().map(|(path, _)| path).eq([".mcp.json"]));
        assert!(added_remotes.iter().eq(["https://localhost:1/a.git"]));
        assert_eq!(fetched, ["9c1d2e3f4a5b6c7d8e9f0a1b2c3d4e5f6a7b8c9d"]);
    }
}
