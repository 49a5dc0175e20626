//! The path probe for the real file system.

use std::io::ErrorKind;
use std::path::Path;

use sayso_domain::{Entry, GitQuestion, Kind, Listed, NoGitAnswer, PathProbe};

use crate::files::read_if_present;
use crate::parallel::for_each_folder;

const SMALL_FILE: usize = 1 << 20;

/// Asks the file system, every time.
#[derive(Debug, Clone, Copy, Default)]
pub struct FsProbe;

// `std::fs` rather than `fs_err`: most probes miss, and each of its errors allocates.
impl PathProbe for FsProbe {
    fn entry(&self, path: &str) -> Entry {
        match std::fs::symlink_metadata(path) {
            Ok(metadata) if metadata.is_dir() => Entry::Folder,
            Ok(metadata) if metadata.is_symlink() => std::fs::read_link(path)
                .ok()
                .and_then(|target| target.into_os_string().into_string().ok())
                .map_or(Entry::Unknown, Entry::Link),
            Ok(_) => Entry::File,
            Err(error) => match error.kind() {
                // A name that is too long cannot exist, but a path that is too long can be reached in steps.
                ErrorKind::InvalidFilename
                    if cfg!(windows) || path.rsplit('/').next().is_some_and(|name| name.len() > 255) =>
                {
                    Entry::Missing
                }
                ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied => {
                    Entry::Missing
                }
                _ => Entry::Unknown,
            },
        }
    }

    #[cfg(target_os = "linux")]
    fn entry_without_links(&self, path: &str) -> Option<Entry> {
        use rustix::fs::{CWD, FileType, Mode, OFlags, ResolveFlags, fstat, openat2};
        use rustix::io::Errno;

        // `PATH` only locates the file: it opens no pipe or device.
        match openat2(CWD, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS) {
            Ok(file) if FileType::from_raw_mode(fstat(&file).ok()?.st_mode).is_dir() => Some(Entry::Folder),
            Ok(_) => Some(Entry::File),
            Err(Errno::NOENT | Errno::NOTDIR) => Some(Entry::Missing),
            // A link, or a kernel or sandbox without this call.
            Err(_) => None,
        }
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let mut names: Vec<String> =
            entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        names.sort_unstable();
        names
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
                Err(name) => {
                    Listed::new(name.to_string_lossy(), Kind::Unnameable { is_file: kind == Kind::File })
                }
            });
        }
        contents.sort_unstable_by(|left, right| left.name.cmp(&right.name));
        Some(contents)
    }

    fn contents_of_each(&self, folders: &[String]) -> Vec<Option<Vec<Listed>>> {
        for_each_folder(folders, |folder| self.contents(folder))
    }

    fn unnameable_files(&self, folder: &str) -> Vec<String> {
        let entries = |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().flatten();
        let mut pending: Vec<_> =
            entries(Path::new(folder)).filter(|entry| entry.file_name().to_str().is_none()).collect();
        let mut files = Vec::new();
        while let Some(entry) = pending.pop() {
            match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                true => pending.extend(entries(&entry.path())),
                false => files.push(entry.path().to_string_lossy().into_owned()),
            }
        }
        files
    }

    /// Git and ripgrep decode nothing, so an ignore file in another encoding ignores nothing.
    fn small_text(&self, file: &str) -> Option<String> {
        String::from_utf8(whole_file(file, SMALL_FILE)?).ok()
    }

    fn git_files(&self, folder: &str, question: &GitQuestion) -> Result<Vec<String>, NoGitAnswer> {
        crate::git_files::ask(folder, question)
    }

    /// An index of any version holds each blob's hash as it is, and only one who knows the content knows that.
    #[cfg(feature = "sandbox")]
    fn is_in_index(&self, file: &str, index: &str) -> bool {
        use sha1::Digest as _;

        const LARGEST_INDEX: usize = 256 << 20;
        let Some(content) = whole_file(file, SMALL_FILE) else { return false };
        let Some(index) = whole_file(index, LARGEST_INDEX) else { return false };
        let blob = [format!("blob {}\0", content.len()).as_bytes(), &content].concat();
        let holds = |hash: &[u8]| memchr::memmem::find(&index, hash).is_some();
        holds(&sha1::Sha1::digest(&blob)) || holds(&hmac_sha256::Hash::hash(&blob))
    }
}

fn whole_file(path: &str, limit: usize) -> Option<Vec<u8>> {
    read_if_present(Path::new(path), limit).ok()?.filter(|bytes| bytes.len() <= limit)
}
