//! The adapters of sayso that touch files: policies, stores, the mailbox and the review log.
//!
//! Every file format lives here, so renaming a field of the engine breaks nobody's files.

mod environment;
pub mod files;
mod lines;
pub mod policy;
mod probe;
mod project;
mod trust;

pub use environment::{Environment, Folders};
pub use lines::{Lines, parse_call};
pub use probe::FsProbe;
pub use project::{find_root, workspace};
pub use trust::{Trust, TrustStore};
