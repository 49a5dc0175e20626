//! Finds the state of one name in a folder, and keeps its content.

use std::io::{self, ErrorKind, Read};

use rustix::fs::FileType;
use sayso_domain::changes::{Gap, GitPath, State, TreePath};

use super::git;
use super::objects::{LARGEST_COPY, Objects, identity};
use super::project::Project;
use super::tree::Entry;
use crate::folder::{Folder, Stamp};

/// A repository is of no use without its packs, so one that cannot be shared is copied, up to this size.
const LARGEST_PACK_COPY: u64 = 1 << 30;

/// The mark of a file that may not be read. Its upper half stays the same for as long as the file exists.
///
/// An inode's number is used again, so the time of its birth counts too, where the system gives that.
pub(super) fn secret_mark(folder: &Folder, name: &[u8], stamp: &Stamp) -> u64 {
    let born = folder.open_file(name).and_then(|(file, _)| file.metadata()?.created()).ok();
    let born = born.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    let modified = born.map_or(stamp.modified, |time| time.as_nanos() as i64);
    mark(&Stamp { inode: stamp.inode, modified, ..Stamp::default() }) << 32 | mark(stamp) >> 32
}

/// A number that changes whenever the file does, and says nothing of its content.
pub(super) fn mark(stamp: &Stamp) -> u64 {
    identity(stamp).first_chunk().copied().map_or(0, u64::from_le_bytes)
}

pub(super) fn uncovered(gap: Gap, stamp: &Stamp) -> State {
    State::Uncovered { gap, mark: if matches!(gap, Gap::Generated | Gap::Special) { 0 } else { mark(stamp) } }
}

/// The state of `path`, which has `stamp` in `folder`. An error is the store's, never the project's.
///
/// The stamp is brought up to date, since sharing a file changes it.
pub(super) fn look(
    project: &Project,
    objects: &mut Objects,
    (folder, path): (&Folder, &TreePath),
    stamp: &mut Stamp,
    earlier: Option<&Entry>,
) -> io::Result<State> {
    let name = path.name();
    let opened = match stamp.kind() {
        FileType::Directory => return Ok(State::Folder { mode: stamp.permissions() }),
        FileType::Symlink => match folder.link_target(name) {
            Ok(target) => return Ok(State::Link(target.into())),
            Err(error) => Err(error),
        },
        FileType::RegularFile => folder.open_file(name),
        _ => return Ok(uncovered(Gap::Special, stamp)),
    };
    let (file, opened_stamp) = match opened {
        Ok(opened) => opened,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(State::Absent),
        Err(_) => {
            // Only its mode has changed, if nothing was written.
            let same = earlier.filter(|earlier| identity(&earlier.stamp) == identity(stamp));
            return Ok(match same.and_then(|earlier| earlier.state.content()) {
                Some(content) => State::File { mode: stamp.permissions(), content: *content },
                None => uncovered(Gap::Unreadable, stamp),
            });
        }
    };
    *stamp = opened_stamp;
    let mode = stamp.permissions();
    if stamp.size > LARGEST_COPY {
        let shared = objects.share(
            folder,
            name,
            &file,
            stamp.size <= LARGEST_PACK_COPY && GitPath::of(path).is_some(),
        );
        stamp.changed = Stamp::of(&file)?.changed;
        return Ok(
            shared.map_or_else(|_| uncovered(Gap::Large, stamp), |content| State::File { mode, content })
        );
    }
    let mut bytes = Vec::with_capacity(stamp.size as usize + 1);
    if !file.take(LARGEST_COPY + 1).read_to_end(&mut bytes).is_ok_and(|read| read as u64 <= LARGEST_COPY) {
        return Ok(uncovered(Gap::Unreadable, stamp));
    }
    match GitPath::of(path) {
        Some(git) if git.inner == b"HEAD" => return Ok(State::Reference(bytes.trim_ascii().into())),
        Some(git) if git.inner == b"index" => {
            let hash = project.git_folder(&git.folder).map(|folder| folder.hash()).unwrap_or_default();
            git::index::forget_stamps(&mut bytes, hash);
        }
        _ => {}
    }
    Ok(State::File { mode, content: objects.put(&bytes)? })
}
