//! What the tests share: a throwaway machine, and processes that run beside a test.

pub(crate) mod inbox;
#[cfg(any(feature = "nats", feature = "ntfy"))]
pub(crate) mod running;
pub(crate) mod scratch;
