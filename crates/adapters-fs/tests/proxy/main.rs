//! The sandbox's proxy, between clients and servers that each test starts on loopback.
#![cfg(all(feature = "sandbox", target_os = "linux"))]
#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod connections;
mod logins;
mod support;
mod upstream;
