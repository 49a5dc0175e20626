//! File events, which tell the keeper when to look, and how a mount came to fall off.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

use crate::sandbox::run::Run;

/// These make git, outside, run something the next time that an editor asks it for its status.
const GIT_NAMES: [&str; 3] = ["commondir", "config.worktree", "hooks"];
/// A program that writes without a pause must not keep the keeper busy.
const SHORTEST_WAIT: Duration = Duration::from_millis(1);
/// An editor that moves a file away in order to save it has written the new one by then.
const LONGEST_SAVE: Duration = Duration::from_secs(1);

pub(super) struct Events {
    /// `None` if the user has none to spare.
    queue: Option<OwnedFd>,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    folders: HashMap<i32, PathBuf>,
    mounted: BTreeSet<PathBuf>,
    /// What has happened to each path with a mount, and when.
    happened: HashMap<PathBuf, Vec<(ReadFlags, Instant)>>,
    has_new_name: bool,
}

/// How a mount came to fall off. Only a process outside can start that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fall {
    /// An editor saved the file, and nothing has touched it since.
    Saved,
    /// It was moved away just now, as an editor does before it writes the new one.
    Saving,
    /// The file was deleted. What has its name now may have come from inside.
    Deleted,
    /// Anything may have happened to it.
    Unclear,
}

impl Events {
    pub(super) fn new() -> Self {
        Self {
            queue: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok(),
            seen: Mutex::default(),
        }
    }

    pub(super) fn are_available(&self) -> bool {
        self.queue.is_some()
    }

    /// Follows the folders that hold the run's fragile mounts, and the top of each repository.
    pub(super) fn follow(&self, run: &Run) {
        let Some(queue) = &self.queue else { return };
        let mounted: Vec<PathBuf> =
            run.layout.lock().fragile().map(|mount| mount.path.clone().into()).collect();
        let tops = run.terms.checkouts.iter().flat_map(|it| [&it.top, &it.common]).map(Path::new);
        let folders: BTreeSet<&Path> = mounted.iter().filter_map(|path| path.parent()).chain(tops).collect();
        let wanted = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MODIFY | WatchFlags::MOVE;
        let mut seen = self.seen.lock();
        for folder in folders {
            // A folder that cannot be followed is still looked at in each interval.
            if let Ok(number) = inotify::add_watch(queue, folder, wanted | WatchFlags::DONT_FOLLOW) {
                seen.folders.insert(number, folder.to_owned());
            }
        }
        seen.mounted.extend(mounted);
    }

    /// Waits for an event, at most for `longest`. Says whether a name has turned up that may be protected.
    pub(super) fn wait(&self, longest: Duration) -> bool {
        std::thread::sleep(if self.queue.is_some() { SHORTEST_WAIT } else { longest });
        if let Some(queue) = &self.queue {
            // An interrupted wait is only a short one.
            let _ = poll(&mut [PollFd::new(queue, PollFlags::IN)], Timespec::try_from(longest).ok().as_ref());
        }
        let mut seen = self.seen.lock();
        self.read_into(&mut seen);
        std::mem::take(&mut seen.has_new_name)
    }

    /// How the mount on `path` fell off, by the events so far.
    pub(super) fn fall_of(&self, path: &Path) -> Fall {
        let mut seen = self.seen.lock();
        self.read_into(&mut seen);
        let happened = seen.happened.get(path).map_or(&[][..], Vec::as_slice);
        // A write in place leaves the mount where it is.
        let since =
            happened.iter().position(|(it, _)| !it.contains(ReadFlags::MODIFY)).unwrap_or(happened.len());
        match &happened[since..] {
            [(only, _)] if only.contains(ReadFlags::MOVED_TO) => Fall::Saved,
            [(first, at), ..] if first.contains(ReadFlags::MOVED_FROM) => {
                if at.elapsed() < LONGEST_SAVE {
                    Fall::Saving
                } else {
                    Fall::Saved
                }
            }
            [(first, _), ..] if first.contains(ReadFlags::DELETE) => Fall::Deleted,
            _ => Fall::Unclear,
        }
    }

    /// The mount on `path` is in place again, in every run.
    pub(super) fn forget(&self, path: &Path) {
        self.seen.lock().happened.remove(path);
    }

    fn read_into(&self, seen: &mut Seen) {
        const MOST_EVENTS: usize = 4096;
        const MOST_FOR_A_PATH: usize = 8;
        let Some(queue) = &self.queue else { return };
        let mut buffer = [MaybeUninit::uninit(); 8 << 10];
        let mut reader = inotify::Reader::new(queue, &mut buffer);
        for _ in 0..MOST_EVENTS {
            let Ok(event) = reader.next() else { return };
            let Some((folder, name)) = seen.folders.get(&event.wd()).zip(event.file_name()) else { continue };
            let name = name.to_bytes();
            let path = folder.join(OsStr::from_bytes(name));
            let is_new = event.events().intersects(ReadFlags::CREATE | ReadFlags::MOVED_TO);
            seen.has_new_name |=
                is_new && (name.starts_with(b".") || GIT_NAMES.iter().any(|it| it.as_bytes() == name));
            if seen.mounted.contains(&path) {
                let happened = seen.happened.entry(path).or_default();
                let is_repeated_write = event.events().contains(ReadFlags::MODIFY)
                    && happened.last().is_some_and(|(last, _)| *last == event.events());
                if happened.len() < MOST_FOR_A_PATH && !is_repeated_write {
                    happened.push((event.events(), Instant::now()));
                }
            }
        }
    }
}
