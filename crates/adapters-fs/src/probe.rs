//! The path probe for the real file system.

use std::io::ErrorKind;

use sayso_domain::{Entry, PathProbe};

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

    fn list_entries(&self, folder: &str) -> Vec<(String, Entry)> {
        let described = |listed: std::fs::DirEntry| {
            let kind = listed.file_type().ok();
            let is_file = kind.is_some_and(|kind| !kind.is_dir() && !kind.is_symlink());
            match listed.file_name().into_string() {
                Ok(name) if is_file => (name, Entry::File),
                Ok(name) if kind.is_some_and(|kind| kind.is_dir()) => (name, Entry::Folder),
                Ok(name) => {
                    let entry = self.entry(&format!("{folder}/{name}"));
                    (name, entry)
                }
                // What lies behind a name that is not Unicode cannot be asked about.
                Err(name) => {
                    (name.to_string_lossy().into_owned(), if is_file { Entry::File } else { Entry::Unknown })
                }
            }
        };
        let mut entries: Vec<_> =
            std::fs::read_dir(folder).into_iter().flatten().flatten().map(described).collect();
        entries.sort_unstable_by(|(left, _), (right, _)| left.cmp(right));
        entries
    }

    /// Git and ripgrep decode nothing, so a file in another encoding ignores nothing.
    fn ignore_file(&self, path: &str) -> Option<String> {
        const LARGEST: u64 = 1 << 20;
        let metadata = std::fs::metadata(path).ok()?;
        if metadata.is_file() && metadata.len() <= LARGEST {
            std::fs::read_to_string(path).ok()
        } else {
            None
        }
    }
}
