//! The port through which the engine asks about files.

use super::git_question::{GitQuestion, NoGitAnswer};
use crate::text::path_text;

/// What is at a path.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry {
    /// Nothing, or nothing that this user could open.
    Missing,
    /// Anything that is neither a folder nor a link.
    File,
    /// A folder.
    Folder,
    /// A symbolic link, with its target as stored.
    Link(String),
    /// The question could not be answered, so the path is unreadable.
    Unknown,
}

/// What a name in a folder stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Anything that is neither a folder nor a link.
    File,
    /// A folder.
    Folder,
    /// A symbolic link.
    Link,
    /// Something whose name is not Unicode, so that no rule can be matched against it.
    Unnameable {
        /// Whether it is neither a folder nor a link.
        is_file: bool,
    },
}

/// One name in a folder.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listed {
    /// The name.
    pub name: String,
    /// What it stands for.
    pub kind: Kind,
}

impl Listed {
    /// A name of the given kind.
    pub fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self { name: name.into(), kind }
    }
}

/// Answers the questions about files that reading a call, or planning its sandbox, raises.
#[cfg_attr(feature = "mocks", mockall::automock)]
pub trait PathProbe: Send + Sync {
    /// What is at the absolute `path`, without following a final link.
    fn entry(&self, path: &str) -> Entry;

    /// The names in the absolute `folder`, or none if it cannot be listed.
    fn list(&self, folder: &str) -> Vec<String>;

    /// What is at the absolute `path`, if one step can show that no name in it is a link.
    ///
    /// This only saves time. After `None`, each name is asked about in turn.
    fn entry_without_links(&self, _path: &str) -> Option<Entry> {
        None
    }

    /// What the absolute `folder` holds, or `None` if it is there but cannot be listed and entered.
    fn contents(&self, folder: &str) -> Option<Vec<Listed>> {
        let listed = |name: String| {
            let kind = match self.entry(&path_text::child(folder, &name)) {
                Entry::Missing => return None,
                Entry::File => Kind::File,
                Entry::Folder => Kind::Folder,
                Entry::Link(_) => Kind::Link,
                Entry::Unknown => Kind::Unnameable { is_file: false },
            };
            Some(Listed { name, kind })
        };
        Some(self.list(folder).into_iter().filter_map(listed).collect())
    }

    /// The [`contents`](Self::contents) of each of `folders`. This only saves time.
    fn contents_of_each(&self, folders: &[String]) -> Vec<Option<Vec<Listed>>> {
        folders.iter().map(|folder| self.contents(folder)).collect()
    }

    /// The files in the absolute `folder` that a name which is not Unicode leads to, as well as text can spell them.
    fn unnameable_files(&self, _folder: &str) -> Vec<String> {
        Vec::new()
    }

    /// The text of the small regular file at the absolute `path`.
    fn small_text(&self, _path: &str) -> Option<String> {
        None
    }

    /// As [`small_text`](Self::small_text), for an ignore file such as a `.gitignore`.
    ///
    /// After `None`, a search counts as ignoring nothing.
    fn ignore_file(&self, path: &str) -> Option<String> {
        self.small_text(path)
    }

    /// The names, from the top of the checkout, that git gives in the absolute `folder`.
    ///
    /// Under `deepPaths` this shows which files a command of git would print. Without an answer it is not allowed.
    fn git_files(&self, _folder: &str, _question: &GitQuestion) -> Result<Vec<String>, NoGitAnswer> {
        Err(NoGitAnswer::Unknown)
    }

    /// Whether the git index at `index` holds the very content of `file`.
    fn is_in_index(&self, _file: &str, _index: &str) -> bool {
        false
    }
}

/// A probe for which no file exists, so that paths are judged by their text alone.
#[derive(Debug, Clone, Copy, Default)]
pub struct NoFiles;

impl PathProbe for NoFiles {
    fn entry(&self, _path: &str) -> Entry {
        Entry::Missing
    }

    fn list(&self, _folder: &str) -> Vec<String> {
        Vec::new()
    }
}
