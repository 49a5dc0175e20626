//! Policy files: their syntax, their settings, and which of them apply.

mod agents;
mod discovery;
mod document;
mod edit;
mod expectations;
mod extends;
mod file;
mod frontmatter;
mod global;
pub(crate) mod json;
mod layer;
mod loader;
mod options;
mod permission;
mod presets;
mod revision;
mod schema;
mod schema_parts;
mod settings;
mod stack;
mod trust;

pub use discovery::FileStatus;
pub use edit::add_rules;
pub use expectations::{Expectation, read_expectations};
pub use file::{Format, PolicyFile};
pub use global::GlobalPolicy;
pub use layer::{InvalidPolicy, Layer, LivePolicy};
pub use loader::PolicyLoader;
pub use options::PolicyOptions;
pub use presets::Preset;
pub use revision::{PolicySite, Revision, RevisionError};
pub use schema::schema;
pub use trust::TrustStore;
