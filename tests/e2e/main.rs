//! End-to-end tests. Every process runs with a cleared environment and a temporary home folder.
#![cfg(unix)]
#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a test's helpers fail by panicking"
)]

mod architecture;
mod asks;
mod cases;
mod cli;
mod hooks;
mod library;
mod manual;
mod oracles;
#[cfg(target_os = "linux")]
mod real_hosts;
#[cfg(any(feature = "nats", feature = "ntfy"))]
mod relays;
#[cfg(all(target_os = "linux", feature = "sandbox"))]
mod sandbox;
mod support;
mod undo;
