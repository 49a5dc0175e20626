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
}
