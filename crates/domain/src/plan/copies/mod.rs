//! Copies of text without the secrets: which values are harmless, and what stands for the others.

mod dotenv;
mod edits;
mod harmless;
mod placeholder;
mod syntax;

pub(super) use dotenv::{Dotenv, Wish};
pub(super) use edits::{Edits, span_of};
pub(super) use harmless::{Values, has_random_run, is_words, without_secrets};
pub use placeholder::is_placeholder;
pub(super) use placeholder::{MARK, placeholder};
pub(super) use syntax::{Group, Setting, SettingsFile, Syntax};
