//! An open folder. Whatever is done through it follows no link, so a swapped path cannot redirect it.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, RenameFlags, Stat};
use rustix::io::Errno;

const AS_FOLDER: OFlags = OFlags::RDONLY.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);
const NANOS: i64 = 1_000_000_000;

/// What the system says of a file without opening it. No write leaves all of it unchanged.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Stamp {
    /// With the bits that give its kind.
    pub mode: u32,
    pub inode: u64,
    pub size: u64,
    /// In nanoseconds since the Unix epoch.
    pub modified: i64,
    /// As `modified`, for a change of any kind. No program can set it.
    pub changed: i64,
}

#[allow(clippy::unnecessary_cast, reason = "the widths differ between systems")]
impl Stamp {
    fn new(stat: &Stat) -> Self {
        let time = |seconds: i64, nanos: i64| seconds.wrapping_mul(NANOS).wrapping_add(nanos);
        Self {
            mode: stat.st_mode as u32,
            inode: stat.st_ino as u64,
            size: stat.st_size as u64,
            modified: time(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
            changed: time(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
        }
    }

    pub(crate) fn of(file: &File) -> io::Result<Self> {
        Ok(Self::new(&fs::fstat(file)?))
    }

    pub(crate) fn kind(&self) -> FileType {
        FileType::from_raw_mode(self.mode as fs::RawMode)
    }

    pub(crate) fn permissions(&self) -> u32 {
        self.mode & 0o7777
    }
}

#[allow(clippy::unnecessary_cast, reason = "the width differs between systems")]
fn as_mode(permissions: u32) -> Mode {
    Mode::from_raw_mode(permissions as fs::RawMode)
}

/// Turns the error of a missing name into `None`.
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

#[derive(Debug)]
pub(crate) struct Folder(OwnedFd);

impl Folder {
    /// The only call here that follows links.
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        fs::open(path, AS_FOLDER, Mode::empty())
            .map(Self)
            .map_err(|errno| io::Error::new(errno.kind(), format!("cannot open {}: {errno}", path.display())))
    }

    pub(crate) fn child(&self, name: &[u8]) -> io::Result<Self> {
        match fs::openat(&self.0, name, AS_FOLDER | OFlags::NOFOLLOW, Mode::empty()) {
            Err(Errno::LOOP) => Err(Errno::NOTDIR.into()),
            opened => Ok(Self(opened?)),
        }
    }

    /// The folder at the relative `path`, which may be empty.
    pub(crate) fn descend(&self, path: &[u8]) -> io::Result<Self> {
        names(path).try_fold(Self(self.0.try_clone()?), |folder, name| folder.child(name))
    }

    /// As [`descend`](Self::descend), making the folders that are missing.
    pub(crate) fn descend_making(&self, path: &[u8]) -> io::Result<Self> {
        names(path).try_fold(Self(self.0.try_clone()?), |folder, name| {
            match if_present(folder.child(name))? {
                Some(child) => Ok(child),
                None => folder.make_folder(name).and_then(|()| folder.child(name)),
            }
        })
    }

    /// As [`descend`](Self::descend), in one step if that leads to the expected `inode`.
    pub(crate) fn reach(&self, path: &[u8], inode: u64) -> io::Result<Self> {
        match self.child(path) {
            Ok(folder) if Stamp::new(&fs::fstat(&folder.0)?).inode == inode => Ok(folder),
            _ => self.descend(path),
        }
    }

    /// Its names, sorted.
    pub(crate) fn names(&self) -> io::Result<Vec<Box<[u8]>>> {
        let mut names: Vec<Box<[u8]>> = Vec::new();
        for entry in fs::Dir::read_from(&self.0)? {
            match entry?.file_name().to_bytes() {
                b"." | b".." => {}
                name => names.push(name.into()),
            }
        }
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }

    /// Whether `is_known` holds for each name in it and that name's stamp. It stops at the first that fails.
    pub(crate) fn all(self, mut is_known: impl FnMut(&[u8], Stamp) -> bool) -> io::Result<bool> {
        let mut entries = fs::Dir::new(self.0)?;
        while let Some(entry) = entries.read().transpose()? {
            let name = entry.file_name();
            if name != c"." && name != c".." {
                let stat = fs::statat(entries.fd()?, name, AtFlags::SYMLINK_NOFOLLOW)?;
                if !is_known(name.to_bytes(), Stamp::new(&stat)) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    pub(crate) fn stamp(&self, name: &[u8]) -> io::Result<Option<Stamp>> {
        let stat = fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW);
        if_present(stat.map(|stat| Stamp::new(&stat)).map_err(io::Error::from))
    }

    /// Opens a regular file for reading. A pipe in its place is never waited for.
    pub(crate) fn open_file(&self, name: &[u8]) -> io::Result<(File, Stamp)> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
        let file = File::from(fs::openat(&self.0, name, flags, Mode::empty())?);
        let stamp = Stamp::of(&file)?;
        if stamp.kind().is_file() { Ok((file, stamp)) } else { Err(io::Error::other("not a regular file")) }
    }

    /// All of the regular file at the relative `path`, or `None` if there is none.
    pub(crate) fn read(&self, path: &[u8], limit: u64) -> io::Result<Option<Vec<u8>>> {
        let (folder, name) = split_last(path);
        let Some((file, _)) = if_present(self.descend(folder).and_then(|it| it.open_file(name)))? else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        match file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            true => Err(ErrorKind::FileTooLarge.into()),
            false => Ok(Some(bytes)),
        }
    }

    pub(crate) fn link_target(&self, name: &[u8]) -> io::Result<Vec<u8>> {
        Ok(fs::readlinkat(&self.0, name, Vec::new())?.into_bytes())
    }

    /// Makes a new file, with the mode that the user's files usually get.
    pub(crate) fn create(&self, name: &[u8]) -> io::Result<File> {
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        Ok(fs::openat(&self.0, name, flags, as_mode(0o666))?.into())
    }

    pub(crate) fn write(&self, name: &[u8], bytes: &[u8]) -> io::Result<File> {
        let mut file = self.create(name)?;
        file.write_all(bytes)?;
        Ok(file)
    }

    pub(crate) fn make_folder(&self, name: &[u8]) -> io::Result<()> {
        Ok(fs::mkdirat(&self.0, name, as_mode(0o777))?)
    }

    pub(crate) fn make_link(&self, name: &[u8], target: &[u8]) -> io::Result<()> {
        Ok(fs::symlinkat(target, &self.0, name)?)
    }

    /// Gives the file `name` the further name `new_name` in the folder `to`.
    pub(crate) fn hard_link(&self, name: &[u8], to: &Self, new_name: &[u8]) -> io::Result<()> {
        Ok(fs::linkat(&self.0, name, &to.0, new_name, AtFlags::empty())?)
    }

    /// Makes `name` a file that shares the blocks of `original` until either is written.
    pub(crate) fn reflink(&self, name: &[u8], original: &File) -> io::Result<()> {
        cfg_select! {
            target_os = "linux" => fs::ioctl_ficlone(self.create(name)?, original).map_err(|errno| {
                self.remove(name, false).err().unwrap_or(errno.into())
            }),
            _ => Ok(fs::fclonefileat(original, &self.0, name, fs::CloneFlags::empty())?),
        }
    }

    /// Sets the permissions of a file or a folder.
    pub(crate) fn set_mode(&self, name: &[u8], permissions: u32) -> io::Result<()> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        Ok(match fs::openat(&self.0, name, flags, Mode::empty()) {
            Ok(opened) => fs::fchmod(opened, as_mode(permissions)),
            // A link would have given another error.
            Err(Errno::ACCESS) => fs::chmodat(&self.0, name, as_mode(permissions), AtFlags::empty()),
            Err(errno) => Err(errno),
        }?)
    }

    /// Does `work` with the folder open to its owner, and then gives the folder its mode again.
    pub(crate) fn while_writable<T>(&self, work: impl FnOnce() -> T) -> io::Result<T> {
        let mode = Stamp::new(&fs::fstat(&self.0)?).permissions();
        if mode & 0o200 != 0 || fs::fchmod(&self.0, as_mode(mode | 0o200)).is_err() {
            return Ok(work());
        }
        let done = work();
        fs::fchmod(&self.0, as_mode(mode))?;
        Ok(done)
    }

    /// Removes a file, a link, or an empty folder.
    pub(crate) fn remove(&self, name: &[u8], is_folder: bool) -> io::Result<()> {
        Ok(fs::unlinkat(&self.0, name, if is_folder { AtFlags::REMOVEDIR } else { AtFlags::empty() })?)
    }

    /// Moves `name` to `new_name` in the folder `to`, over any file that is there.
    pub(crate) fn rename(&self, name: &[u8], to: &Self, new_name: &[u8]) -> io::Result<()> {
        Ok(fs::renameat(&self.0, name, &to.0, new_name)?)
    }

    /// As [`rename`](Self::rename), but fails if something is there.
    pub(crate) fn rename_to_free(&self, name: &[u8], to: &Self, new_name: &[u8]) -> io::Result<()> {
        match fs::renameat_with(&self.0, name, &to.0, new_name, RenameFlags::NOREPLACE) {
            Err(errno) if is_unsupported(errno) && to.stamp(new_name)?.is_some() => Err(Errno::EXIST.into()),
            Err(errno) if is_unsupported(errno) => self.rename(name, to, new_name),
            renamed => Ok(renamed?),
        }
    }

    /// Swaps two names in one step, and says whether this file system can do that.
    pub(crate) fn exchange(&self, name: &[u8], with: &Self, other_name: &[u8]) -> io::Result<bool> {
        match fs::renameat_with(&self.0, name, &with.0, other_name, RenameFlags::EXCHANGE) {
            Err(errno) if is_unsupported(errno) || errno == Errno::XDEV => Ok(false),
            exchanged => Ok(exchanged.map(|()| true)?),
        }
    }

    /// Whether a file can be moved from here to `other` without copying it.
    pub(crate) fn shares_mount_with(&self, other: &Self) -> io::Result<bool> {
        // Linux compares the mounts before it looks for the name.
        const MISSING: &str = ".sayso-no-such-file";
        Ok(fs::fstat(&self.0)?.st_dev == fs::fstat(&other.0)?.st_dev
            && fs::renameat(&self.0, MISSING, &other.0, MISSING) != Err(Errno::XDEV))
    }
}

fn is_unsupported(errno: Errno) -> bool {
    [Errno::INVAL, Errno::NOSYS, Errno::NOTSUP].contains(&errno)
}

fn names(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|byte| *byte == b'/').filter(|name| !name.is_empty())
}

/// A relative path's folder, which may be empty, and its last name.
pub(crate) fn split_last(path: &[u8]) -> (&[u8], &[u8]) {
    path.iter()
        .rposition(|byte| *byte == b'/')
        .map_or((b"", path), |slash| (&path[..slash], &path[slash + 1..]))
}
