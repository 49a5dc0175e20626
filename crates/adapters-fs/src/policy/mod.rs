//! Policy files: their syntax, their settings, and which of them apply.

mod document;
mod file;
mod frontmatter;
mod json;
mod loader;
mod permission;
mod presets;
mod schema;
mod settings;

pub use file::{Format, PolicyFile};
pub use loader::{FileStatus, GlobalPolicy, PolicyLoader, PolicyOptions};
pub use presets::Preset;
pub use schema::schema;
