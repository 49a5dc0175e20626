//! The values that the other layers pass to each other.

pub mod access;
pub(crate) mod assessment;
pub(crate) mod call;
pub(crate) mod decision;
pub(crate) mod destination;
pub(crate) mod diagnostic;
pub(crate) mod effect;
pub(crate) mod extra;
pub(crate) mod grant;
pub mod limits;
mod masking;
pub(crate) mod needs;
pub(crate) mod reasons;
pub(crate) mod rule;
pub(crate) mod sandbox_settings;
pub(crate) mod search_path;
pub(crate) mod settings;
pub mod surface;
pub(crate) mod undo_settings;
pub(crate) mod word;
pub(crate) mod workspace;
