//! What is at a path, and how that changed.

use super::path::TreePath;

/// The name under which a store keeps some content.
pub type Digest = [u8; 32];

/// What a file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Content {
    /// Its name in the store.
    pub digest: Digest,
    /// Its length in bytes.
    pub size: u64,
    /// Whether it was too large to read, so that the store shares the file's blocks and keeps no copy.
    pub is_shared: bool,
}

/// What a scan found at a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum State {
    /// The scan looked, and nothing was there.
    Absent,
    /// A folder. What it holds has states of its own.
    Folder {
        /// Its permission bits.
        mode: u32,
    },
    /// A regular file.
    File {
        /// Its permission bits.
        mode: u32,
        /// What it holds.
        content: Content,
    },
    /// A symbolic link, with its target.
    Link(Box<[u8]>),
    /// Git's `HEAD`, a branch, a tag or a stash, with what it points to.
    Reference(Box<[u8]>),
    /// Something of which no copy is kept.
    Uncovered {
        /// Why not.
        gap: Gap,
        /// A number that changes whenever the file does.
        mark: u64,
    },
}

/// Why no copy of something is kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// The policy refuses to read it.
    Refused,
    /// It was a file that the policy refuses to read, until it was moved.
    Moved,
    /// It lies outside the project.
    Outside,
    /// It is a folder of dependencies or of build output.
    Generated,
    /// It is too large to copy, and sharing its blocks failed or did not save it.
    Large,
    /// The system refused to open it.
    Unreadable,
    /// It is a socket, a pipe or a device.
    Special,
    /// The scan ran out of time or room before it came to it.
    Pending,
}

impl Gap {
    /// Every gap.
    pub const ALL: [Self; 8] = [
        Self::Refused,
        Self::Moved,
        Self::Outside,
        Self::Generated,
        Self::Large,
        Self::Unreadable,
        Self::Special,
        Self::Pending,
    ];

    /// Its name in stored files and in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Refused => "refused",
            Self::Moved => "moved",
            Self::Outside => "outside",
            Self::Generated => "generated",
            Self::Large => "large",
            Self::Unreadable => "unreadable",
            Self::Special => "special",
            Self::Pending => "pending",
        }
    }

    /// The same for a person.
    pub fn description(self) -> &'static str {
        match self {
            Self::Refused => "the policy refuses to read it",
            Self::Moved => "the policy refused to read it under its earlier name",
            Self::Outside => "it lies outside the project",
            Self::Generated => "it holds dependencies or build output",
            Self::Large => "it is too large",
            Self::Unreadable => "it could not be read",
            Self::Special => "it is not a regular file",
            Self::Pending => "there was no time or room to copy it",
        }
    }
}

impl State {
    /// Whether it is a folder, be its content covered or not.
    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. } | Self::Uncovered { gap: Gap::Generated, .. })
    }

    /// What it holds, if it is a file that is covered.
    pub fn content(&self) -> Option<&Content> {
        if let Self::File { content, .. } = self { Some(content) } else { None }
    }

    /// Why no copy of it is kept, if none is.
    pub fn gap(&self) -> Option<Gap> {
        if let Self::Uncovered { gap, .. } = self { Some(*gap) } else { None }
    }
}

/// How one path differs between two scans.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PathChange {
    /// The path.
    pub path: TreePath,
    /// What was there.
    pub before: State,
    /// What is there afterwards.
    pub after: State,
}

/// What happened to a path, in one word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verb {
    /// It was there, and is gone.
    Deleted,
    /// Its content, its mode or its kind differs.
    Changed,
    /// It is new.
    Added,
}

impl Verb {
    /// The word.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Deleted => "deleted",
            Self::Changed => "changed",
            Self::Added => "added",
        }
    }
}

impl PathChange {
    /// What `changes`, which come oldest first, amount to. The result is sorted by path.
    pub fn net(mut changes: Vec<Self>) -> Vec<Self> {
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        changes.dedup_by(|later, earlier| {
            let is_same_path = later.path == earlier.path;
            if is_same_path {
                earlier.after = later.after.clone();
            }
            is_same_path
        });
        changes.retain(|change| !change.is_context());
        changes
    }

    /// What happened to the path.
    pub fn verb(&self) -> Verb {
        match (&self.before, &self.after) {
            (State::Absent, _) => Verb::Added,
            (_, State::Absent) => Verb::Deleted,
            _ => Verb::Changed,
        }
    }

    /// Whether the path did not change, and is listed only because others are put back while it stays so.
    pub fn is_context(&self) -> bool {
        self.before == self.after
    }
}
