//! Live authority for sayso: who is asked, how an ask travels, and what is remembered.

mod loaded;

pub use loaded::{DialogKeys, LoadedPolicy, Preferences};
