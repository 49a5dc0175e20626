//! The real files and variables, as planning sees them.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use sayso_domain::plan::{Kind, Listed, Machine, Survey};
use sayso_domain::{Entry, PathProbe};

use crate::files::{path_text, read_if_present};
use crate::{Folders, FsProbe};

const SMALL_FILE: usize = 1 << 20;

/// This process's variables.
pub fn variables() -> BTreeMap<String, String> {
    let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value))).collect()
}

/// A machine with these variables, on which the user's folders that are sayso's own are private.
pub fn machine(variables: BTreeMap<String, String>, folders: Option<&Folders>) -> Machine {
    let mut machine = Machine::default();
    machine.variables = variables;
    if let Some(folders) = folders {
        machine.private =
            [&folders.config, &folders.state, &folders.pi_mailbox].map(|it| path_text(it)).into();
    }
    machine
}

/// Asks the file system, every time.
#[derive(Debug, Clone, Copy, Default)]
pub struct FsSurvey;

impl Survey for FsSurvey {
    fn entry_at(&self, path: &str) -> Entry {
        FsProbe.entry(path)
    }

    fn contents(&self, folder: &str) -> Option<Vec<Listed>> {
        // Through `.`, a folder that can be listed but not entered fails too.
        let entries = match std::fs::read_dir(Path::new(folder).join(".")) {
            Ok(entries) => entries,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Some(Vec::new());
            }
            Err(_) => return None,
        };
        let mut contents = Vec::new();
        for entry in entries {
            let entry = entry.ok()?;
            let kind = match entry.file_type() {
                Ok(kind) if kind.is_dir() => Kind::Folder,
                Ok(kind) if kind.is_symlink() => Kind::Link,
                _ => Kind::File,
            };
            contents.push(match entry.file_name().into_string() {
                Ok(name) => Listed::new(name, kind),
                Err(name) => Listed::new(name.to_string_lossy(), Kind::Unnameable),
            });
        }
        Some(contents)
    }

    fn small_text(&self, file: &str) -> Option<String> {
        String::from_utf8(whole_file(file, SMALL_FILE)?).ok()
    }

    /// An index of any version holds each blob's hash as it is, and only one who knows the content knows that.
    #[cfg(feature = "sandbox")]
    fn is_in_index(&self, file: &str, index: &str) -> bool {
        use sha2::Digest as _;

        const LARGEST_INDEX: usize = 256 << 20;
        let Some(content) = whole_file(file, SMALL_FILE) else { return false };
        let Some(index) = whole_file(index, LARGEST_INDEX) else { return false };
        let blob = [format!("blob {}\0", content.len()).as_bytes(), &content].concat();
        let holds = |hash: &[u8]| memchr::memmem::find(&index, hash).is_some();
        holds(&sha1::Sha1::digest(&blob)) || holds(&sha2::Sha256::digest(&blob))
    }

    #[cfg(not(feature = "sandbox"))]
    fn is_in_index(&self, _file: &str, _index: &str) -> bool {
        false
    }
}

fn whole_file(path: &str, limit: usize) -> Option<Vec<u8>> {
    read_if_present(Path::new(path), limit).ok()?.filter(|bytes| bytes.len() <= limit)
}
