//! Holds a program to the policy that judges its call.
//!
//! [`Plan::new`] turns a policy into what a kernel can enforce. It does not translate patterns: it lists the
//! files, and lets the policy judge each one that a rule could name.

mod advice;
mod base;
mod carried;
mod carrying;
mod copies;
mod failure;
mod git;
mod git_config;
mod git_excludes;
mod git_settings;
mod hidden_links;
mod hosts;
mod machine;
mod merged;
mod network;
mod openings;
mod places;
mod planner;
mod protection;
mod readable;
mod remote;
mod search_path;
mod sieve;
mod tools;
mod verdict;
mod walk;

pub use advice::Advice;
pub use carried::{Carried, Withheld};
pub use copies::is_placeholder;
pub use failure::{Ended, NOTE_OPENING};
pub use git_settings::{GitSetting, GitSyntax, Repository, SettingsChange};
pub use machine::Machine;
pub use merged::is_merged_from;
pub use network::{
    Credential, JAVA_ROOTS_FILE, Network, PROXY_PORT, ROOTS_FILE, Registry, is_published_by_default,
};
pub use places::{
    Cause, Checkout, Exposure, Gap, GapKind, Guarding, KnownRemote, Link, Place, Plan, Watched,
};
pub use remote::{Carriage, Remote, RemoteRights, Transfer};
pub use walk::is_unsearched;

pub use crate::judge::confinement::UNCONFINED_MARK;
pub use crate::model::destination::{Destination, Refusal};
pub use crate::model::extra::NEEDS_MARK;
pub use crate::model::needs::{GitUse, Needs, Push};
pub use crate::model::sandbox_settings::SandboxSettings;
pub(crate) use readable::Readable;
