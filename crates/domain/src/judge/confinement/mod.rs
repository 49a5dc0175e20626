//! Which calls can be confined, and what each needs of its sandbox.

mod decide;
mod needs;
mod parts;
mod planted;

pub use decide::UNCONFINED_MARK;
pub(crate) use decide::{confine, unconfine, without_sandbox};
pub(crate) use needs::needs_of;
pub(crate) use planted::ProgramFinder;
