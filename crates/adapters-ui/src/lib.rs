//! The adapters of sayso that face a person: explanations, diagnostics, reports, the dialog and the inbox.
//!
//! Nothing here reads a file. Text from an agent is always shown through [`sayso_domain::printable`].

mod diagnostics;
mod explanation;
mod palette;
mod rules;

pub use diagnostics::render_diagnostics;
pub use explanation::render_explanation;
pub use palette::Palette;
pub use rules::render_rules;
