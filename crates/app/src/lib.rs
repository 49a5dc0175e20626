//! A permission system for coding agents. It decides whether a tool call is allowed, denied or put to
//! a person, remembers the answers, and carries a subagent's ask to someone who can answer it.
//!
//! ```
//! use sayso::{Preset, SessionBuilder, ToolCall};
//!
//! let session = SessionBuilder::new("/srv/project").preset(Preset::Everyday).build()?;
//!
//! assert!(session.gate_blocking(&ToolCall::shell("cargo test | tail")).is_allowed());
//!
//! let outcome = session.gate_blocking(&ToolCall::shell("cat .env"));
//! assert!(!outcome.is_allowed());
//! assert!(outcome.reason().contains("*.env"));
//! # Ok::<(), sayso::BuildError>(())
//! ```
//!
//! Start at [`SessionBuilder`]. Without default features the crate has no command line and no terminal code.

mod builder;
#[cfg(feature = "cli")]
mod cli;
#[cfg(any(feature = "cli", feature = "sandbox"))]
mod confinement;
#[cfg(feature = "cli")]
mod hook;
mod hosts;
#[cfg(feature = "cli")]
mod json;
#[cfg(feature = "mocks")]
pub mod mocks;
pub mod ports;
#[cfg(feature = "cli")]
mod serve;
#[cfg(feature = "cli")]
mod setup;
mod wiring;

pub use async_trait::async_trait;
pub use builder::{BuildError, SessionBuilder};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;
#[cfg(any(feature = "cli", feature = "sandbox"))]
pub use confinement::{Gated, Sandbox};
pub use sayso_adapters_fs as adapters_fs;
pub use sayso_adapters_fs::policy::{InvalidPolicy, Layer, LivePolicy, Preset};
#[cfg(any(feature = "cli", feature = "sandbox"))]
pub use sayso_adapters_fs::sandbox::SandboxError;
#[cfg(feature = "terminal")]
pub use sayso_adapters_ui as adapters_ui;
#[cfg(feature = "nats")]
pub use sayso_adapters_ui::remote::nats;
pub use sayso_authority as authority;
pub use sayso_authority::ports::{PortError, Prompter};
pub use sayso_authority::{
    Answer, Ask, Authorizer, CallEnd, Decided, Event, Lifetime, Outcome, PendingAsk, Preferences, Preview,
    Remember, Resolution, Ruling, Session, ToolKind,
};
pub use sayso_domain as domain;
#[cfg(feature = "proptest")]
pub use sayso_domain::strategies;
pub use sayso_domain::{Action, Decision, Diagnostic, Direction, Grant, Rule, Ruleset, ToolCall};

/// The code in the library's manual is compiled and run as tests.
#[cfg(all(doctest, feature = "mocks", feature = "sandbox"))]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
