//! One hook payload in, one reply out, for every host that runs a command as its hook.

mod answer;
mod bulk;
pub(super) mod calls;
mod payload;
mod protocol;
pub(super) mod replies;
mod start;

pub(crate) use answer::{PASSING_SESSION, answer, approval_hint};
pub(crate) use bulk::condense;
pub(crate) use payload::{BadCall, Payload};
pub(crate) use protocol::{Event, Protocol};
