//! Masks the machine's listening sockets, such as ssh-agent's, that lie in an open folder.
//!
//! Landlock refuses them only from Linux 7.1.

use std::os::unix::fs::FileTypeExt;

use crate::sandbox::layout::{Layout, Mount, Shows};

pub(in crate::sandbox) fn mask_listening(layout: &mut Layout) {
    let table = std::fs::read("/proc/net/unix").unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let mut paths: Vec<&str> = table.lines().filter_map(|line| Some(&line[line.find(" /")? + 1..])).collect();
    paths.sort_unstable();
    paths.dedup();
    for real in paths.into_iter().filter_map(|path| std::fs::canonicalize(path).ok()) {
        let is_socket = real.metadata().is_ok_and(|metadata| metadata.file_type().is_socket());
        let is_shown = matches!(layout.shows(&real), Shows::ReadOnly | Shows::Writable);
        if let (true, Some(path)) = (is_socket && is_shown, real.to_str()) {
            layout.mounts.push(Mount { path: path.to_owned(), shows: Shows::Mask });
        }
    }
}
