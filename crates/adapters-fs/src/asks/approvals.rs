//! Approvals that wait for a retry: one file each, which only one process can take.

use std::io;
use std::path::PathBuf;

use sayso_authority::Lifetime;
use serde::{Deserialize, Serialize};

use super::DAY;
use crate::files::{VersionedFile, is_plain_name, modified_within, sweep, write_private};

/// An empty file approves once. This also has the retry save its own grants.
#[derive(Default, Serialize, Deserialize)]
struct Approval {
    #[serde(rename = "for")]
    lifetime: String,
}

#[derive(Debug, Clone)]
pub(super) struct Approvals {
    pub folder: PathBuf,
}

impl Approvals {
    pub(super) fn leave(&self, fingerprint: &str, lifetime: Option<Lifetime>) -> io::Result<()> {
        sweep(&self.folder, DAY);
        let path = self.folder.join(fingerprint);
        match lifetime {
            Some(lifetime) => {
                VersionedFile { path }.write(&Approval { lifetime: lifetime.as_str().to_owned() })
            }
            None => write_private(&path, b""),
        }
    }

    fn find(&self, fingerprint: &str) -> Option<VersionedFile> {
        let path = is_plain_name(fingerprint).then(|| self.folder.join(fingerprint))?;
        modified_within(&path, DAY).map(|_| VersionedFile { path })
    }

    pub(super) fn lifetime(&self, fingerprint: &str) -> Option<Lifetime> {
        Lifetime::from_word(&self.find(fingerprint)?.read::<Approval>().ok()?.lifetime)
    }

    /// Of two retries at once, only one can remove the file.
    pub(super) fn take(&self, fingerprint: &str) -> bool {
        self.find(fingerprint).is_some_and(|file| std::fs::remove_file(file.path).is_ok())
    }

    pub(super) fn revoke(&self) -> io::Result<usize> {
        let approvals = sweep(&self.folder, DAY);
        approvals.iter().try_for_each(|(_, file)| fs_err::remove_file(file))?;
        Ok(approvals.len())
    }
}
