//! Reads and writes git's folder without running git, whose config could name a program.

mod commits;
pub(super) mod index;
mod objects;
mod refs;
mod restore;

use sha1::Digest as _;

pub(super) use restore::GitRestorer;

use crate::folder::Folder;

const LARGEST_FILE: u64 = 256 << 20;

/// A repository's folders. They are the same one except in a linked worktree.
pub(super) struct GitFolder {
    /// It holds `HEAD` and the index.
    pub own: Folder,
    /// It holds the refs and the objects.
    pub common: Folder,
    /// The linked worktree's name.
    pub worktree: Option<Box<[u8]>>,
}

/// The hash that names a repository's objects.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hash {
    #[default]
    Sha1,
    Sha256,
}

impl Hash {
    fn length(self) -> usize {
        if self == Self::Sha1 { 20 } else { 32 }
    }

    fn of(self, parts: [&[u8]; 2]) -> Vec<u8> {
        match self {
            Self::Sha1 => sha1::Sha1::new().chain_update(parts[0]).chain_update(parts[1]).finalize().to_vec(),
            Self::Sha256 => hmac_sha256::Hash::hash(&parts.concat()).to_vec(),
        }
    }

    /// The name that git gives to a file with this content.
    pub(super) fn of_blob(self, content: &[u8]) -> Vec<u8> {
        self.of([format!("blob {}\0", content.len()).as_bytes(), content])
    }
}

impl GitFolder {
    pub(super) fn hash(&self) -> Hash {
        let config = self.common.read(b"config", LARGEST_FILE).ok().flatten().unwrap_or_default();
        let config = String::from_utf8_lossy(&config).to_lowercase();
        let is_sha256 = |line: &str| line.trim_start().starts_with("objectformat") && line.contains("sha256");
        if config.lines().any(is_sha256) { Hash::Sha256 } else { Hash::Sha1 }
    }
}
