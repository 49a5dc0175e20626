//! What the tests share: a throwaway machine, and processes that run beside a test.

pub(crate) mod inbox;
#[cfg(target_os = "linux")]
pub(crate) mod isolation;
#[cfg(any(target_os = "linux", feature = "nats", feature = "ntfy"))]
pub(crate) mod running;
pub(crate) mod scratch;
