//! Which calls can be confined, and what each needs of its sandbox.

mod decide;
mod needs;
mod parts;

pub(crate) use decide::LEAVING;
pub use decide::UNCONFINED_MARK;
