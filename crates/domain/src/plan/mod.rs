//! Holds a program to the policy that judges its call.
//!
//! [`Plan::new`] turns a policy into what a kernel can enforce. It does not translate patterns: it lists the
//! files, and lets the policy judge each one that a rule could name.

mod base;
mod failure;
mod git;
mod hosts;
mod machine;
mod npmrc;
mod openings;
mod places;
mod planner;
mod protection;
mod readable;
mod sieve;
mod variables;
mod verdict;
mod walk;

pub use failure::Ended;
pub use machine::Machine;
pub use places::{Exposure, Gap, GapKind, Link, Place, Plan, StandIn};

pub use crate::judge::confinement::UNCONFINED_MARK;
pub use crate::model::destination::{Destination, Refusal};
pub use crate::model::needs::{GitUse, Needs};
pub use crate::model::sandbox_settings::SandboxSettings;
pub(crate) use readable::Readable;
