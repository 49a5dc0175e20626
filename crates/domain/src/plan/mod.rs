//! Holds a program to the policy that judges its call.
//!
//! [`Plan::new`] turns a policy into what a kernel can enforce. It does not translate patterns: it lists the
//! files, and lets the policy judge each one that a rule could name.

mod base;
mod failure;
mod git;
pub(crate) mod hosts;
mod machine;
mod npmrc;
mod openings;
mod plan;
mod planner;
mod protection;
mod settings;
mod sieve;
mod variables;
mod verdict;
mod walk;

pub use crate::judge::confinement::UNCONFINED_MARK;
pub use failure::Ended;
pub use hosts::{Destination, Refusal};
#[cfg(feature = "mocks")]
pub use machine::MockSurvey;
pub use machine::{Kind, Listed, Machine, Survey};
pub use plan::{Exposure, Gap, GapKind, GitUse, Link, Needs, Place, Plan, StandIn};
pub use settings::SandboxSettings;
