//! Reading and writing files safely: text, atomic writes, owner-only modes, locks.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use crate::text::{decode, open_text};

/// At most `limit + 1` bytes of a regular file, or `None` if there is no such file.
pub fn read_if_present(path: &Path, limit: usize) -> io::Result<Option<Vec<u8>>> {
    match std::fs::symlink_metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        Ok(metadata) if metadata.is_file() => {}
        // A link that leads nowhere is an error, not a missing file.
        _ if !fs_err::metadata(path)?.is_file() => return Err(not_regular(path)),
        _ => {}
    }
    let mut bytes = Vec::with_capacity(8 << 10);
    match open_regular(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        opened => opened?.take(limit as u64 + 1).read_to_end(&mut bytes).map(|_| Some(bytes)),
    }
}

/// Opens a regular file for reading. A pipe or a device in its place is an error, and is never waited for.
pub fn open_regular(path: &Path) -> io::Result<fs_err::File> {
    let file = without_waiting().read(true).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(not_regular(path)) }
}

fn not_regular(path: &Path) -> io::Error {
    io::Error::other(format!("{} is not a regular file", path.display()))
}

/// Opening a pipe would wait for its other end, and writing to a full one for its reader.
fn without_waiting() -> fs_err::OpenOptions {
    #[cfg_attr(not(unix), allow(unused_mut, reason = "only Unix has such files"))]
    let mut options = fs_err::OpenOptions::new();
    #[cfg(unix)]
    {
        use rustix::fs::OFlags;
        let flags = (OFlags::NONBLOCK | OFlags::NOCTTY).bits().cast_signed();
        fs_err::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, flags);
    }
    options
}

/// Makes a folder and its parents, for their owner alone.
pub(crate) fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(folder)
        .map_err(|error| io::Error::new(error.kind(), format!("cannot make {}: {error}", folder.display())))
}

/// Opens a file that only its owner can read, making it and its folder if need be.
pub(crate) fn open_private_for_append(path: &Path) -> io::Result<fs_err::File> {
    let mut options = without_waiting();
    #[cfg(unix)]
    fs_err::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true);
    options.open(path).or_else(|_| {
        create_private_folder(path.parent().unwrap_or(path))?;
        options.open(path)
    })
}

/// Replaces a file whole, for its owner alone. A reader sees the old content or the new, never a part.
pub fn write_private(path: &Path, content: &[u8]) -> io::Result<()> {
    temporary_beside(path, content)?.persist(path).map(drop).map_err(|failure| about(path, failure.error))
}

/// Replaces a file that a person owns, atomically. It keeps the file's mode, and writes through a link.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let real = fs_err::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let permissions = fs_err::metadata(&real).ok().map(|metadata| metadata.permissions());
    if permissions.as_ref().is_some_and(std::fs::Permissions::readonly) {
        return Err(about(path, io::Error::new(ErrorKind::PermissionDenied, "it is read-only")));
    }
    let temporary = temporary_beside(&real, content)?;
    permissions.map_or(Ok(()), |permissions| temporary.as_file().set_permissions(permissions))?;
    temporary.as_file().sync_all().map_err(|error| about(path, error))?;
    temporary.persist(&real).map(drop).map_err(|failure| about(path, failure.error))
}

pub(crate) fn temporary_beside(path: &Path, content: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    let make = || {
        tempfile::Builder::new()
            .prefix(".")
            .suffix(".tmp")
            .tempfile_in(folder)
            .map_err(|error| about(path, error))
    };
    let mut temporary = make().or_else(|_| create_private_folder(folder).and_then(|()| make()))?;
    temporary.write_all(content).map_err(|error| about(path, error))?;
    Ok(temporary)
}

fn about(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}

/// A JSON file of ours with a `version`, which several processes may update at once.
#[derive(Debug, Clone)]
pub(crate) struct VersionedFile {
    pub path: PathBuf,
}

#[derive(Serialize, serde::Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

impl VersionedFile {
    const VERSION: u32 = 1;
    const MAX_BYTES: usize = 64 << 20;

    pub(crate) fn read<T: DeserializeOwned + Default>(&self) -> io::Result<T> {
        let Some(bytes) = read_if_present(&self.path, Self::MAX_BYTES)? else { return Ok(T::default()) };
        let invalid = |why: String| {
            io::Error::new(ErrorKind::InvalidData, format!("cannot read {}: {why}", self.path.display()))
        };
        match serde_json::from_slice::<Versioned<T>>(&bytes) {
            Ok(file) if file.version == Self::VERSION => Ok(file.content),
            Ok(file) => Err(invalid(format!("its version, {}, is from a later release", file.version))),
            Err(error) => Err(invalid(error.to_string())),
        }
    }

    /// Writes a file that no other process writes.
    pub(crate) fn write<T: Serialize>(&self, content: &T) -> io::Result<()> {
        write_private(&self.path, &serde_json::to_vec(&Versioned { version: Self::VERSION, content })?)
    }

    /// Changes the content under a lock. A file that cannot be read is left as it is.
    pub(crate) fn update<T: DeserializeOwned + Serialize + Default, R>(
        &self,
        change: impl FnOnce(&mut T) -> R,
    ) -> io::Result<R> {
        let lock = self.lock_file()?;
        lock.file().lock()?;
        self.update_locked(change)
    }

    /// The file that a writer locks.
    pub(crate) fn lock_file(&self) -> io::Result<fs_err::File> {
        open_private_for_append(&self.path.with_extension("lock"))
    }

    /// As [`update`](Self::update), for a caller that holds the lock.
    pub(crate) fn update_locked<T: DeserializeOwned + Serialize + Default, R>(
        &self,
        change: impl FnOnce(&mut T) -> R,
    ) -> io::Result<R> {
        let mut content = self.read()?;
        let result = change(&mut content);
        let temporary = temporary_beside(
            &self.path,
            &serde_json::to_vec_pretty(&Versioned { version: Self::VERSION, content })?,
        )?;
        temporary.as_file().sync_data()?;
        temporary.persist(&self.path).map_err(|failure| about(&self.path, failure.error))?;
        Ok(result)
    }
}

/// A path as the engine spells it.
pub fn path_text(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.trim_start_matches(r"\\?\").replace('\\', "/") } else { text.into_owned() }
}

/// Whether `id` can be a file's name, and can lead to no other folder.
pub(crate) fn is_plain_name(id: &str) -> bool {
    (1..=128).contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}

pub(crate) fn modified_within(path: &Path, age: Duration) -> Option<SystemTime> {
    std::fs::metadata(path).ok()?.modified().ok().filter(|time| time.elapsed().unwrap_or_default() < age)
}

/// Removes the files that are older than `age`, and returns the others.
pub(crate) fn sweep(folder: &Path, age: Duration) -> Vec<(SystemTime, PathBuf)> {
    let keep = |path: PathBuf| match modified_within(&path, age) {
        Some(time) => Some((time, path)),
        None => std::fs::remove_file(path).ok().and(None),
    };
    std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .filter_map(keep)
        .collect()
}

/// The text of a regular file of at most `limit` bytes. Every error names the file.
pub fn read_text(path: &Path, limit: usize) -> io::Result<String> {
    let failure = |kind, why: &str| io::Error::new(kind, format!("cannot read {}: {why}", path.display()));
    let Some(bytes) = read_if_present(path, limit)? else {
        return Err(failure(ErrorKind::NotFound, "there is no such file"));
    };
    if bytes.len() > limit {
        return Err(failure(ErrorKind::InvalidData, &format!("it is over the limit of {} MiB", limit >> 20)));
    }
    match decode(&bytes) {
        Ok(text) if !text.contains('\0') => Ok(text),
        _ => Err(failure(ErrorKind::InvalidData, "it is neither UTF-8 nor UTF-16 with a byte-order mark")),
    }
}

/// SHA-256, in hexadecimal.
pub(crate) fn digest(content: &[u8]) -> String {
    hex::encode(hmac_sha256::Hash::hash(content))
}
