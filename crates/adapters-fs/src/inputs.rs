//! Reads the files that make a policy, and can later tell whether any has changed without opening it.

use std::ffi::OsString;
use std::fs::Metadata;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sayso_domain::limits::MAX_POLICY_BYTES;

use crate::files::read_if_present;

/// What is at a path, with links followed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Found {
    Nothing,
    Folder,
    File(Stamp),
    DanglingLink,
    Unreachable(ErrorKind),
}

/// Differs once a file has been written or replaced.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    inode: u64,
    length: u64,
    /// Since the epoch. On Unix no program can set it back.
    changed: Duration,
}

impl Stamp {
    #[cfg(unix)]
    fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let seconds = Duration::from_secs(metadata.ctime().unsigned_abs());
        let changed = seconds + Duration::from_nanos(metadata.ctime_nsec().unsigned_abs());
        Self { inode: metadata.ino(), length: metadata.len(), changed }
    }

    #[cfg(not(unix))]
    fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().unwrap_or_else(|_| SystemTime::now());
        let changed = modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Self { inode: 0, length: metadata.len(), changed }
    }

    /// Whether a second write could still fall into the same tick of the file system's clock.
    fn is_fresh(&self) -> bool {
        let counts_whole_seconds = self.changed.subsec_nanos() == 0;
        let tick = Duration::from_millis(if counts_whole_seconds { 2000 } else { 50 });
        SystemTime::UNIX_EPOCH.elapsed().is_ok_and(|now| now < self.changed + tick)
    }
}

impl Found {
    // `std::fs` rather than `fs_err`: most of these paths are missing, and each of its errors allocates.
    fn at(path: &Path) -> Self {
        let is_absent =
            |error: &io::Error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
        let metadata = match std::fs::symlink_metadata(path) {
            Err(error) if is_absent(&error) => return Self::Nothing,
            Ok(link) if link.is_symlink() => std::fs::metadata(path),
            other => other,
        };
        match metadata {
            Ok(metadata) if metadata.is_dir() => Self::Folder,
            Ok(metadata) => Self::File(Stamp::of(&metadata)),
            Err(error) if is_absent(&error) => Self::DanglingLink,
            Err(error) => Self::Unreachable(error.kind()),
        }
    }
}

struct Seen {
    path: PathBuf,
    found: Found,
    /// A folder on the way to something else is looked at again along with that.
    is_on_the_way: bool,
    /// Kept while the stamp is too fresh to show a change.
    fresh_content: Option<Vec<u8>>,
}

/// Everything that one loading of a policy learnt from the file system.
#[derive(Default)]
pub(crate) struct Inputs {
    seen: Vec<Seen>,
    listings: Vec<(PathBuf, Vec<OsString>)>,
    /// A read failed, and may succeed next time with no change to the file.
    has_failed_read: bool,
}

impl Inputs {
    pub(crate) fn look(&mut self, path: &Path) -> Found {
        let seen = self.record(path);
        seen.is_on_the_way = false;
        seen.found
    }

    fn record(&mut self, path: &Path) -> &mut Seen {
        let known = self.seen.iter().position(|seen| seen.path.as_os_str() == path.as_os_str());
        let at = known.unwrap_or_else(|| {
            let found = Found::at(path);
            let is_on_the_way = found == Found::Folder;
            self.seen.push(Seen { path: path.to_owned(), found, is_on_the_way, fresh_content: None });
            self.seen.len() - 1
        });
        &mut self.seen[at]
    }

    /// Whether `path` exists. A way to it that is broken is an error, or a lost policy would pass for none.
    pub(crate) fn reaches(&mut self, path: &Path) -> io::Result<bool> {
        let steps: Vec<&Path> = path.ancestors().filter(|step| step.parent().is_some()).collect();
        for step in steps.into_iter().rev() {
            let broken = |why: &str| Err(io::Error::other(format!("{} {why}", step.display())));
            match self.record(step).found {
                Found::Nothing => return Ok(false),
                Found::DanglingLink => return broken("is a link that leads nowhere"),
                Found::Unreachable(kind) => return broken(&format!("cannot be reached: {kind}")),
                Found::File(_) if Some(step) == path.parent() => return broken("is not a folder"),
                Found::File(_) | Found::Folder => {}
            }
        }
        self.look(path);
        Ok(true)
    }

    /// The content of a file, up to one byte past the limit of a policy, or `None` if there is none.
    pub(crate) fn read(&mut self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        if !self.reaches(path)? {
            return Ok(None);
        }
        let seen = self.record(path);
        let is_fresh = matches!(seen.found, Found::File(stamp) if stamp.is_fresh());
        let content = read_if_present(path, MAX_POLICY_BYTES);
        match &content {
            Ok(content) if is_fresh => seen.fresh_content.clone_from(content),
            Ok(_) => {}
            Err(_) => self.has_failed_read = true,
        }
        content
    }

    /// Notes a file that something else is about to read.
    pub(crate) fn watch(&mut self, path: &Path) {
        if matches!(self.look(path), Found::File(stamp) if stamp.is_fresh()) {
            self.record(path).fresh_content = read_if_present(path, MAX_POLICY_BYTES).ok().flatten();
        }
    }

    /// The files of a folder that have this extension and are not hidden, in order of name.
    pub(crate) fn list(&mut self, folder: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
        if !self.reaches(folder)? {
            return Ok(Vec::new());
        }
        let names = names_in(folder).inspect_err(|_| self.has_failed_read = true)?;
        let visible = names.iter().filter(|name| !name.as_encoded_bytes().starts_with(b"."));
        let paths = visible.map(|name| folder.join(name));
        let wanted = paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect();
        self.listings.push((folder.to_owned(), names));
        Ok(wanted)
    }

    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        self.seen.iter().filter(|seen| !seen.is_on_the_way).map(|seen| seen.path.clone()).collect()
    }

    /// Whether a read failed. Only loading again can show that it still does.
    pub(crate) fn has_failed_read(&self) -> bool {
        self.has_failed_read
    }

    /// Whether the file system would still give every answer that it gave.
    pub(crate) fn are_unchanged(&mut self) -> bool {
        let same_names = |(folder, names): &(PathBuf, _)| names_in(folder).is_ok_and(|now| now == *names);
        self.listings.iter().all(same_names)
            && self.seen.iter_mut().filter(|seen| !seen.is_on_the_way).all(Seen::is_unchanged)
    }
}

impl Seen {
    fn is_unchanged(&mut self) -> bool {
        if Found::at(&self.path) != self.found {
            return false;
        }
        let (Some(known), Found::File(stamp)) = (&self.fresh_content, self.found) else { return true };
        let has_aged = !stamp.is_fresh();
        let is_same =
            read_if_present(&self.path, MAX_POLICY_BYTES).is_ok_and(|now| now.as_ref() == Some(known));
        if has_aged && is_same {
            self.fresh_content = None;
        }
        is_same
    }
}

fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    let names: io::Result<Vec<OsString>> =
        fs_err::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect();
    let mut names = names?;
    names.sort_unstable();
    Ok(names)
}
