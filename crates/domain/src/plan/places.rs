//! A plan, as plain data.

use std::fmt;

use super::carried::Carried;
use crate::text::{Platform, path_text};

/// What a confined program can reach. A path that lies in no place does not exist for it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// Files and folders, each before those that it holds. The deepest one that holds a path decides it.
    pub places: Vec<Place>,
    /// The links in hidden folders that lead to a place.
    pub links: Vec<Link>,
    /// The folders and links that cannot be renamed or removed, since a protected name would move with them.
    pub pinned: Vec<String>,
    /// The ports of the machine's own loopback that a rule lets the program connect to.
    pub forwarded_ports: Vec<u16>,
    /// What the policy would refuse, but the plan does not enforce.
    pub gaps: Vec<Gap>,
    /// The protected files that exist. The keeper puts back a change to one, and removes one that a later plan adds.
    pub watched: Vec<Watched>,
    /// What the policy lets a program change inside a watched folder.
    pub unwatched: Vec<String>,
    /// The folders that cannot be listed, and so may hold a protected file that no search finds.
    pub unlisted: Vec<String>,
    /// The running host's own folder in the project. If it is missing, an empty one holds its name.
    pub host_folder: Option<String>,
    /// The repositories within reach.
    pub checkouts: Vec<Checkout>,
    /// Their remotes, if the call runs git.
    pub remotes: Vec<KnownRemote>,
    /// The variables, the network and whatever else tools need beside files.
    pub carried: Carried,
}

impl Plan {
    /// The place that decides the absolute `path`, which must be free of links.
    pub fn place_of(&self, path: &str) -> Option<&Place> {
        self.places.iter().rev().find(|place| holds(&place.path, path))
    }

    /// What the program can do with the absolute `path`, which must be free of links.
    pub fn exposure(&self, path: &str) -> Exposure {
        self.place_of(path).map_or(Exposure::Hidden, |place| place.exposure)
    }
}

/// Whether `path` is `folder` or lies below it.
pub(super) fn holds(folder: &str, path: &str) -> bool {
    path_text::below(Platform::Linux, path, folder).is_some()
}

/// How a file or folder appears. The order is that of how much of the real one is within reach.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Exposure {
    /// Its name is there, but it cannot be opened.
    Masked,
    /// An empty folder that cannot be written.
    Hidden,
    /// An empty folder that can be written, and is thrown away afterwards.
    Scratch,
    /// The real one, for reading.
    ReadOnly,
    /// The real one, for reading and writing.
    Writable,
}

impl Exposure {
    /// The word used in reports.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Masked => "masked",
            Self::Hidden => "hidden",
            Self::Scratch => "scratch",
            Self::ReadOnly => "read-only",
            Self::Writable => "writable",
        }
    }

    /// Whether the real file can be read.
    pub fn is_readable(self) -> bool {
        self >= Self::ReadOnly
    }
}

/// A file or folder whose exposure is not simply that of the folder around it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// Its absolute path. Only its last name can be a link, which is then masked.
    pub path: String,
    /// How it appears.
    pub exposure: Exposure,
    /// Why.
    pub cause: Cause,
    /// The text that the program reads in place of the file's own.
    pub replacement: Option<String>,
    /// Whether the program gets a copy that it can change. The keeper carries over the changes that may stand.
    pub is_draft: bool,
}

/// Why a place has its exposure. It is shown to a person or a model.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// A rule with its file and line, or a default.
    Described(String),
    /// This rule, or the guard, keeps programs from changing it.
    Protected(String),
    /// It is git's folder, and the call does not change the repository.
    GitFolder,
    /// It is git's folder, and the call does.
    GitWrites,
    /// It is git's config, or a hook in git's own folder.
    GitRuns,
    /// It is a hook among the project's files.
    GitHooks,
}

impl Cause {
    /// Whether it protects a file that a checkout may have to change.
    pub(super) fn is_protection(&self) -> bool {
        matches!(self, Self::Protected(_) | Self::GitHooks)
    }
}

impl From<&str> for Cause {
    fn from(text: &str) -> Self {
        Self::Described(text.to_owned())
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Described(text) | Self::Protected(text) => text,
            Self::GitFolder => "git's folder is read-only unless the call itself runs git to change it",
            Self::GitWrites => "the call runs git",
            Self::GitRuns | Self::GitHooks => "git runs what this says, outside the sandbox too",
        })
    }
}

/// A protected file or folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Watched {
    /// Its absolute path. Only its last name can be a link.
    pub path: String,
    /// The links by which a protected name leads to it.
    pub links: Vec<String>,
    /// Which changes to it stand.
    pub guarding: Guarding,
    /// The rule, or whatever else protects it.
    pub why: String,
}

/// Which changes to a protected file stand, beside those that a person approves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Guarding {
    /// Those that git brings from a commit which no confined call made.
    File,
    /// The same, for what git's settings name. It is listed even if it is missing.
    NamedByGit,
    /// The same, for a refused file that git already holds. A new one is the program's own.
    TrackedSecret,
    /// Harmless settings in one of git's config files.
    GitSettings,
    /// The samples that git puts among a new repository's hooks.
    GitHooks,
    /// Only its removal, for a file or link that sends git to another folder.
    GitPointer,
    /// Any that adds no command to the steps of a rebase, but for those in the call's own text.
    GitSteps,
}

/// A repository and its working files.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkout {
    /// The folder that holds `.git`.
    pub top: String,
    /// Git's folder for this checkout.
    pub git_folder: String,
    /// The folder that it shares with its other worktrees.
    pub common: String,
}

/// A remote that a repository of the project has.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KnownRemote {
    /// Its address as the settings have it.
    pub written: String,
    /// An address that git could make of that, with its login. That of a folder is absolute and free of links.
    pub address: String,
}

/// A symbolic link.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// Where it is.
    pub path: String,
    /// Its target, as stored.
    pub target: String,
}

/// A file or folder where the plan allows more than the policy may.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap {
    /// The file or folder.
    pub path: String,
    /// What is not enforced there.
    pub kind: GapKind,
}

/// What is not enforced.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum GapKind {
    /// Only a rule that names something holds there, since programs need it.
    Opened,
    /// It is not searched, so only a rule that spells out a path in it holds there.
    Unsearched,
    /// Git's own folder, whose objects hold every tracked file and which git must be able to change.
    GitFolder,
    /// A refused file that git holds anyway, and has to read.
    Tracked,
    /// A name there is not Unicode.
    Unnameable,
    /// A file that the program itself makes there can have a name that a wildcard refuses.
    NewFiles,
    /// A refused file of which a copy without the secrets is shown.
    Copy,
}

impl GapKind {
    /// The name used in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Opened => "opened",
            Self::Unsearched => "unsearched",
            Self::GitFolder => "gitFolder",
            Self::Tracked => "tracked",
            Self::Unnameable => "unnameable",
            Self::NewFiles => "newFiles",
            Self::Copy => "copy",
        }
    }
}

impl fmt::Display for GapKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Opened => "open although a catch-all refuses it",
            Self::Unsearched => "not searched for names that a wildcard refuses",
            Self::GitFolder => "git's own folder, which holds every tracked file",
            Self::Tracked => "refused, but git holds the same content and has to read it",
            Self::Unnameable => "holds a name that is not Unicode, below which no file is kept read-only",
            Self::NewFiles => "a new file can take a name that a wildcard refuses",
            Self::Copy => "refused, but programs are shown its names and its harmless values",
        })
    }
}
