//! The policy engine of sayso: it reads a tool call as accesses, and judges them against rules.
//!
//! The crate is pure. It learns about files only through a [`PathProbe`], and about the machine only
//! through a [`Workspace`]. Start at [`Policy`].

pub mod access;
pub mod analysis;
mod call;
pub mod confine;
mod decision;
mod diagnostic;
mod effect;
#[cfg(feature = "serde")]
mod forms;
mod grant;
mod judge;
pub mod limits;
mod path;
mod pattern;
mod policy;
mod printable;
mod programs;
mod read;
mod rule;
mod ruleset;
mod scope;
mod search;
mod secret_names;
mod secrets;
mod settings;
mod shell;
#[cfg(feature = "proptest")]
pub mod strategies;
mod suggestion;
pub mod surface;
mod word;
mod workspace;

pub use access::{Access, Direction, Span, Target};
pub use call::ToolCall;
pub use decision::{Basis, Decision, Finding};
pub use diagnostic::{Diagnostic, Severity, closest};
pub use effect::{EffectKind, EffectSet};
pub use grant::Grant;
#[cfg(feature = "mocks")]
pub use path::MockPathProbe;
pub use path::{Entry, NoFiles, PathProbe, Platform};
pub use pattern::pattern_matches;
pub use policy::Policy;
pub use printable::printable;
pub use rule::{Action, Origin, Rule, Source};
pub use ruleset::Ruleset;
pub use scope::Scope;
pub use secrets::{Secrets, mask_secrets};
pub use settings::{CommandEffects, Effect, Settings, ShellTool};
pub use word::UnknownWord;
pub use workspace::Workspace;
