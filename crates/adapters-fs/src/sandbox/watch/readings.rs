//! Reads what a protected path holds, and when it was changed.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::paths::relative;
use crate::preserved::Preserved;
use crate::sandbox::Terms;

/// Files are stamped by a coarser clock.
const CLOCK_SLACK: Duration = Duration::from_millis(50);

pub(super) fn record(path: &str) -> Option<Preserved> {
    Preserved::record(Path::new("/"), [relative(Path::new(path))]).ok()
}

/// A file's mount can fall off at any time, and its content is needed then.
pub(super) fn record_if_file(path: &str) -> Option<Preserved> {
    let is_folder = std::fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_dir());
    if is_folder { None } else { record(path) }
}

pub(super) fn absent(path: &str) -> Preserved {
    Preserved::absent(Path::new("/"), relative(Path::new(path)))
}

/// When the file, or the folder that it has gone from, was last changed. No program can set that time.
pub(super) fn last_change(path: &Path) -> Option<SystemTime> {
    let metadata = path.ancestors().find_map(|it| std::fs::symlink_metadata(it).ok())?;
    let since_epoch =
        Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    Some(SystemTime::UNIX_EPOCH + since_epoch)
}

/// Whether the file was changed, or came to its name with a folder above it.
pub(super) fn is_touched_since(path: &Path, time: SystemTime, terms: &Terms) -> bool {
    let is_mount = |folder: &Path| terms.layout.mounts.iter().any(|mount| Path::new(&mount.path) == folder);
    let above =
        path.ancestors().skip(1).take_while(|folder| !(is_mount(folder) && terms.layout.can_write(folder)));
    std::iter::once(path)
        .chain(above)
        .any(|it| last_change(it).is_none_or(|changed| changed >= time - CLOCK_SLACK))
}
