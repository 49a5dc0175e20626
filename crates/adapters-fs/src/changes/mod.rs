//! The snapshots of a project, the journal of its changes, and their undoing.
//!
//! Each project has a store of its own in the state folder:
//!
//! | Name | Holds |
//! |---|---|
//! | `project.json` | The format's version, and the project's folder |
//! | `tree` | What the latest scan found, with each file's stamp |
//! | `packs/`, `shared/` | The content of files, by digest |
//! | `journal/` | One file for each difference between two scans |
//! | `calls.json` | The calls that have begun and not ended |
//!
//! One process works on a store at a time, under a lock that the system releases if it dies. Content is written
//! first, then the journal, then the tree. So a killed process leaves at worst a difference that is found again.

mod calls;
mod error;
mod evidence;
mod exceptions;
mod git;
mod journal;
mod listing;
mod look;
mod objects;
mod port;
mod project;
mod prune;
mod recording;
mod restore;
mod scan;
mod staging;
pub(crate) mod stand_in;
mod store;
mod tree;
mod undo;

pub use error::StoreError;
pub use port::FileSnapshots;
pub use store::ChangeStore;
pub use undo::{UndoRequest, Undone};
