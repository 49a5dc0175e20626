//! The port through which the engine asks about files.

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

/// Answers the questions about files that reading a call raises.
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

    /// The names in the absolute `folder`, with what each is. `deepPaths` walks folders with this.
    fn list_entries(&self, folder: &str) -> Vec<(String, Entry)> {
        let with_entry = |name: String| {
            let entry = self.entry(&crate::text::path_text::child(folder, &name));
            (name, entry)
        };
        self.list(folder).into_iter().map(with_entry).collect()
    }

    /// The text of the ignore file at the absolute `path`, such as a `.gitignore`.
    ///
    /// After `None`, a search counts as ignoring nothing.
    fn ignore_file(&self, _path: &str) -> Option<String> {
        None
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
