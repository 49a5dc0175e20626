//! The adapters of sayso that touch files: policies, stores, the mailbox and the review log.
//!
//! Every file format lives here, so renaming a field of the engine breaks nobody's files.

mod asks;
mod bulk;
#[cfg(all(unix, feature = "undo"))]
pub mod changes;
mod environment;
pub mod files;
#[cfg(all(unix, feature = "undo"))]
mod folder;
mod git_files;
mod grants;
pub mod history;
#[cfg(feature = "import")]
pub mod import;
mod inputs;
mod lines;
mod log;
mod mailbox;
mod parallel;
pub mod policy;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
mod preserved;
mod probe;
mod project;
mod repository;
mod roots;
#[doc(hidden)]
pub mod sandbox;
mod system;
mod text;

pub use asks::{FileAsks, KeptAsk};
pub use bulk::{TooManyValues, condense};
pub use environment::{Environment, Folders};
pub use grants::{FileGrants, SavedGrant};
pub use lines::{Lines, parse_call};
pub use log::FileLog;
pub use mailbox::FileMailbox;
pub use policy::TrustStore;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
pub use preserved::Preserved;
pub use probe::FsProbe;
#[doc(hidden)]
pub use project::ADMINISTRATOR_FOLDER;
pub use project::{find_root, workspace};
#[doc(hidden)]
pub use repository::same_projects;
pub use roots::SessionRoots;
pub use sayso_authority::trust::Trust;
pub use system::{RandomIds, SystemClock};
