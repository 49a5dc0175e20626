//! The policy engine of sayso: it reads a tool call as accesses, and judges them against rules.
//!
//! The crate is pure. It learns about files only through a [`PathProbe`], and about the machine only
//! through a [`Workspace`]. Start at [`Policy`].

pub mod analysis;
pub mod changes;
mod files;
#[cfg(feature = "serde")]
mod forms;
mod judge;
mod model;
pub mod plan;
mod policy;
mod programs;
mod read;
mod rules;
#[cfg(feature = "proptest")]
pub mod strategies;
mod text;

#[cfg(feature = "mocks")]
pub use files::MockPathProbe;
pub use files::{Entry, GitFiles, GitFolders, GitQuestion, Kind, Listed, NoFiles, NoGitAnswer, PathProbe};
pub use model::access::{Access, Direction, Span, Target};
pub use model::call::{Confining, ToolCall};
pub use model::decision::{Basis, Decision, Finding};
pub use model::diagnostic::{Diagnostic, Severity, closest};
pub use model::effect::{EffectKind, EffectSet};
pub use model::grant::Grant;
pub use model::reasons::{NO_RULE, reasons_in_one_line};
pub use model::rule::{Action, Origin, Rule, Source};
pub use model::settings::{CommandEffects, Effect, Settings, ShellTool};
pub use model::undo_settings::UndoSettings;
pub use model::word::UnknownWord;
pub use model::workspace::Workspace;
pub use model::{access, limits, surface};
pub use policy::Policy;
pub use rules::ruleset::Ruleset;
pub use rules::scope::Scope;
pub use text::Platform;
pub use text::pattern::{pattern_matches, patterns_overlap};
pub use text::printable;
pub use text::secrets::{Secrets, mask_secrets};
