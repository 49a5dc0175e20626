//! Policy files: their syntax, their settings, and which of them apply.

mod document;
mod edit;
mod expectations;
mod file;
mod frontmatter;
pub(crate) mod json;
mod loader;
mod permission;
mod presets;
mod schema;
mod settings;

pub use edit::add_rules;
pub use expectations::{Expectation, read_expectations};
pub use file::{Format, PolicyFile};
pub use loader::{FileStatus, GlobalPolicy, PolicyLoader, PolicyOptions};
pub use presets::Preset;
pub use schema::schema;
