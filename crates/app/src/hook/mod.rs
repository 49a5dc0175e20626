//! One hook payload in, one reply out, for every host that runs a command as its hook.

mod answer;
mod confiner;
mod start;

pub(crate) use answer::{PASSING_SESSION, answer, approval_hint};
