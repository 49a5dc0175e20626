//! Finds a session's processes in its own `/proc`.

use std::collections::BTreeSet;
use std::io::Read;
use std::os::fd::OwnedFd;
use std::time::Duration;

use rustix::fs::{AtFlags, Dir, Mode, OFlags};
use rustix::process::Signal;

use crate::sandbox::Process;
use crate::sandbox::kernel::Notice;

const INIT: u32 = 1;
const LONGEST_COMMAND: u64 = 4096;
const MOST_ROUNDS: usize = 50;
/// A process that waits for a dead disk never ends, and can do nothing either.
const MOST_KILLS: usize = 2000;
const ROUNDS_OF_NOTICE: usize = 100;

pub(super) struct Processes {
    pub folder: OwnedFd,
}

impl Processes {
    pub(super) fn list(&self) -> Vec<Process> {
        let describe = |pid: u32| {
            let mut line = Vec::new();
            let file = std::fs::File::from(self.open(&format!("{pid}/cmdline"))?);
            file.take(LONGEST_COMMAND).read_to_end(&mut line).ok()?;
            let command = String::from_utf8_lossy(&line).replace('\0', " ").trim_end().to_owned();
            self.namespace_of(pid).map(|_| Process { pid, command })
        };
        self.numbers_in(".").into_iter().filter(|pid| *pid != INIT).filter_map(describe).collect()
    }

    /// The processes that have the mounts of `namespace`, or `None` if they come and go too fast to tell.
    ///
    /// A process that ends during the search may have started another, so the search goes on until none has.
    pub(super) fn in_namespace(&self, namespace: &OwnedFd) -> Option<Vec<u32>> {
        let wanted = rustix::fs::fstat(namespace).ok()?.st_ino;
        let mut seen = BTreeSet::from([INIT]);
        for _ in 0..MOST_ROUNDS {
            let new = self.numbers_in(".").into_iter().filter(|pid| seen.insert(*pid));
            let namespaces: Vec<(u32, Option<u64>)> = new.map(|pid| (pid, self.namespace_of(pid))).collect();
            let found: Vec<u32> =
                namespaces.iter().filter(|(_, it)| *it == Some(wanted)).map(|(pid, _)| *pid).collect();
            if !found.is_empty() || namespaces.iter().all(|(_, it)| it.is_some()) {
                return Some(found);
            }
        }
        None
    }

    pub(super) fn end(&self, namespace: &OwnedFd, notice: Notice) {
        let first = match notice {
            Notice::Short => 0,
            Notice::None => ROUNDS_OF_NOTICE,
        };
        for round in first..MOST_KILLS {
            let found = self.in_namespace(namespace);
            if found.as_ref().is_some_and(Vec::is_empty) {
                return;
            }
            if round == 0 || round >= ROUNDS_OF_NOTICE {
                let signal = if round == 0 { Signal::TERM } else { Signal::KILL };
                for process in found.into_iter().flatten().filter_map(|pid| self.open(&pid.to_string())) {
                    // It may be gone already.
                    let _ = rustix::process::pidfd_send_signal(process, signal);
                }
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// `None` if the process has ended. Its first thread may end before the others.
    fn namespace_of(&self, pid: u32) -> Option<u64> {
        let of = |task: String| {
            let status = rustix::fs::statat(&self.folder, format!("{task}/ns/mnt"), AtFlags::empty());
            status.ok().map(|status| status.st_ino)
        };
        let threads = || self.numbers_in(&format!("{pid}/task")).into_iter();
        of(pid.to_string()).or_else(|| threads().find_map(|thread| of(format!("{pid}/task/{thread}"))))
    }

    fn numbers_in(&self, folder: &str) -> Vec<u32> {
        let entries = self.open(folder).and_then(|folder| Dir::new(folder).ok()).into_iter().flatten();
        entries.map_while(Result::ok).filter_map(|it| it.file_name().to_str().ok()?.parse().ok()).collect()
    }

    fn open(&self, path: &str) -> Option<OwnedFd> {
        rustix::fs::openat(&self.folder, path, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty()).ok()
    }
}
