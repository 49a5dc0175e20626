//! Keeps the log and its rotated parts within one size.

use std::io;
use std::path::{Path, PathBuf};

/// They are numbered from 1, the newest.
const ROTATED_PARTS: u64 = 7;

/// The size at which the live file is rotated, if all parts together may hold `max_bytes`.
pub(super) fn part_size(max_bytes: u64) -> u64 {
    max_bytes / (ROTATED_PARTS + 1)
}

/// The names that the rotated parts of `log` can have, the newest first.
pub(crate) fn rotated_parts(log: &Path) -> Vec<PathBuf> {
    (1..=ROTATED_PARTS).map(|number| log.with_added_extension(number.to_string())).collect()
}

/// Whether `file` is named as a rotated part is.
pub(crate) fn is_rotated_part(file: &Path) -> bool {
    let number = file.extension().and_then(|extension| extension.to_str()?.parse::<u64>().ok());
    number.is_some() && file.with_extension("").extension().is_some_and(|extension| extension == "jsonl")
}

/// Makes the live file the newest part, and removes the oldest ones that leave no room for a new live file.
pub(super) fn rotate(log: &Path, max_bytes: u64) -> io::Result<()> {
    let parts = rotated_parts(log);
    for (newer, older) in parts.iter().zip(&parts[1..]).rev() {
        unless_missing(fs_err::rename(newer, older))?;
    }
    fs_err::rename(log, &parts[0])?;

    let mut total = part_size(max_bytes);
    for (age, part) in parts.iter().enumerate() {
        total = total.saturating_add(unless_missing(fs_err::metadata(part).map(|it| it.len()))?);
        // The newest stays whatever its size, since it holds the line that was just written.
        if age > 0 && total > max_bytes {
            unless_missing(fs_err::remove_file(part))?;
        }
    }
    Ok(())
}

fn unless_missing<T: Default>(result: io::Result<T>) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(T::default()),
        result => result,
    }
}
