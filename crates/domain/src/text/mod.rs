//! Text alone: patterns, the text of paths, and secrets. Nothing here knows a rule or a file.

pub(crate) mod glob;
pub(crate) mod path_text;
pub(crate) mod pattern;
mod platform;
pub(crate) mod prefilter;
mod printable;
pub(crate) mod secrets;
mod url;

pub use platform::Platform;
pub use printable::printable;
pub(crate) use url::file_url_path;

/// Stands, in a word or a path, for text that is not known before the command runs.
pub const UNKNOWN: char = '\0';
