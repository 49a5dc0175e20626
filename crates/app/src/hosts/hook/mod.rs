//! What the hosts that run a command as their hook have in common, and the traits for what they do not.

pub(super) mod ancestors;
pub(super) mod calls;
mod payload;
mod protocol;
pub(super) mod replies;
mod wrapping;

pub(crate) use payload::{BadCall, Payload};
pub(crate) use protocol::{Event, Protocol};
pub(crate) use wrapping::Wrapping;
