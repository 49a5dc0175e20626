//! An ask put to a person: what is shown, what the keys do, and the terminal that it happens on.

mod attention;
mod card;
mod content;
mod dialog;
mod input;
mod keys;
mod pane;
mod screen;
mod signal;
#[cfg_attr(not(unix), path = "no_terminal.rs")]
mod terminal;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod text;

pub use content::describe_ask;
pub use dialog::TerminalDialog;
pub use terminal::restore_terminal_on_termination;

pub(crate) use attention::Scene;
pub(crate) use card::Card;
pub(crate) use content::folder_name;
pub(crate) use input::Key;
pub(crate) use screen::{Screen, View};
pub(crate) use signal::notification;
pub(crate) use text::{BOLD, DIM, WARNING, clip, draw_rows, hints, pad, wrap};
