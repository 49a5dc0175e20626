//! What a call changed in a project, and what undoing it would do.
//!
//! A scan gives each [`TreePath`] a [`State`], and two scans differ by some [`PathChange`]s. A [`History`] says
//! which call made them. An [`UndoPlan`] reverses those that nobody has touched since.

mod coverage;
mod git;
mod halves;
mod history;
mod intent;
mod loss;
mod noise;
mod path;
mod state;
mod undo;

pub use coverage::Coverage;
pub use git::{GitPath, GitRole, LINKED_GIT_FOLDER, add_git_context};
pub use history::{Call, Cause, Change, History, Record};
pub use intent::Intent;
pub use loss::{Evidence, Loss};
pub use path::TreePath;
pub use state::{Content, Digest, Gap, PathChange, State, Verb};
pub use undo::{Left, Obstacle, Present, Step, UndoPlan};
