//! The adapters of sayso that face a person: explanations, diagnostics, reports, the dialog and the inbox.
//!
//! Nothing here reads a file. Text from an agent is always shown through [`sayso_domain::printable`].

mod checks;
mod diagnostics;
mod explanation;
mod inbox;
mod palette;
mod plan;
mod prompt;
#[cfg(any(feature = "nats", feature = "ntfy"))]
pub mod remote;
pub mod reports;
mod rules;
pub mod undo;

pub use checks::{Check, Health, render_checks};
pub use diagnostics::render_diagnostics;
pub use explanation::render_explanation;
pub use inbox::InboxScreen;
pub use palette::Palette;
pub use plan::render_plan;
pub use prompt::{TerminalDialog, describe_ask, restore_terminal_on_termination};
pub use rules::render_rules;
