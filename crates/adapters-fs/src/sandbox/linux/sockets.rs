//! Which Unix sockets a run can connect to: those of its session, and those that are opened by name.

use std::ffi::OsStr;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use rustix::fs::{CWD, FileType, Mode, OFlags};

use super::listeners::Listeners;
use super::locate;
use crate::sandbox::layout::{Layout, Mount, Shows};

/// Masks the machine's sockets that lie in an open folder. Landlock refuses them only from Linux 7.1.
pub(in crate::sandbox) fn mask_listening(layout: &mut Layout) {
    let table = std::fs::read("/proc/net/unix").unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let mut paths: Vec<&str> = table.lines().filter_map(|line| Some(&line[line.find(" /")? + 1..])).collect();
    paths.sort_unstable();
    paths.dedup();
    for real in paths.into_iter().filter_map(|path| std::fs::canonicalize(path).ok()) {
        let is_socket = real.metadata().is_ok_and(|metadata| metadata.file_type().is_socket());
        let is_shown = matches!(layout.shows(&real), Shows::ReadOnly | Shows::Writable);
        let is_opened = layout.sockets.iter().any(|opened| real == Path::new(opened));
        if let (true, Some(path)) = (is_socket && is_shown && !is_opened, real.to_str()) {
            layout.mounts.push(Mount { path: path.to_owned(), shows: Shows::Mask });
        }
    }
}

/// The sockets that this process, which has entered the sandbox, may connect to beside its own.
pub(super) fn reachable(layout: &Layout) -> Vec<OwnedFd> {
    let status = |file: &OwnedFd| {
        rustix::fs::fstat(file).ok().filter(|it| FileType::from_raw_mode(it.st_mode).is_socket())
    };
    let opened =
        layout.sockets.iter().filter_map(|path| locate(CWD, path).ok()).filter(|it| status(it).is_some());
    // A kernel that cannot list them leaves a run with its own alone.
    let of_session =
        Listeners::socket().and_then(|socket| Listeners::from(socket).unix()).unwrap_or_default();
    let of_session = of_session.into_iter().filter_map(|(path, inode)| {
        let file =
            rustix::fs::open(OsStr::from_bytes(&path), OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok()?;
        // Another socket may have taken the name since.
        (status(&file)?.st_ino as u32 == inode).then_some(file)
    });
    opened.chain(of_session).collect()
}
