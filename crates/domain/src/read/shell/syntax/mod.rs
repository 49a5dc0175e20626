//! A strict bash parser. It always yields a tree, and lists whatever it could not read as a problem.

mod ansi_c;
mod compound;
mod expansion;
mod list;
mod parser;
mod redirect;
mod tree;
mod word;
mod zsh;

pub(crate) use parser::{Dialect, Parsed, Placement, parse_script, parse_text};
pub(crate) use tree::*;
pub(crate) use word::is_name;
