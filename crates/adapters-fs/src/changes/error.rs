//! What can go wrong.

use std::io;
use std::path::PathBuf;

use sayso_domain::changes::TreePath;

/// Why a snapshot or an undo could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// The project is the home folder, or holds it.
    #[error("sayso keeps no snapshots of the home folder, so start the agent in a project's folder")]
    HomeFolder,
    /// The first snapshot is still being made.
    #[error("the first snapshot of this project is still being made")]
    NotReady,
    /// A scan, or the wait for another one, took too long.
    #[error("the snapshot ran out of time")]
    OutOfTime,
    /// The project's files take up more than this many bytes.
    #[error("the project's files take up more than the {} MB of `undo.maxMegabytes`", .0 / 1_000_000)]
    TooLarge(u64),
    /// A file of the store cannot be understood.
    #[error("{} is damaged; `sayso changes --clear` empties this project's store", .0.display())]
    Damaged(PathBuf),
    /// What a path should become could not be made. The project has not been touched.
    #[error("cannot restore {path}, so nothing was changed: {cause}")]
    Restoring {
        /// The path.
        path: TreePath,
        /// What went wrong.
        cause: io::Error,
    },
    /// What an undo would displace could not be kept first.
    #[error("nothing was changed, because what is there now could not be kept first: {0}")]
    NotKept(io::Error),
    /// The system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
}
