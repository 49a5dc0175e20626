//! All that an adapter of your own needs: each port, the types in its methods, and adapters that keep to memory.
//!
//! ```
//! use sayso::ports::*;
//!
//! struct Printer;
//!
//! impl ReviewLog for Printer {
//!     fn record(&self, session: &str, event: &Event<'_>, _: &Preferences) -> Result<(), PortError> {
//!         println!("{session}: {event:?}");
//!         Ok(())
//!     }
//! }
//! ```

pub use async_trait::async_trait;
pub use futures::stream::BoxStream;
pub use sayso_authority::memory::*;
pub use sayso_authority::ports::*;
pub use sayso_authority::transport::contract;
pub use sayso_authority::{
    Answer, Ask, CallEnd, Decider, Event, Lifetime, LoadedPolicy, Owner, Preferences, Remember, Ruling,
    Skill, wire,
};
pub use sayso_domain::changes::Intent;
pub use sayso_domain::{Decision, Entry, Grant, NoFiles, PathProbe, Policy, Scope, Workspace};
