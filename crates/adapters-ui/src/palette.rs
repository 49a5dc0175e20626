//! Colour, where it is wanted.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use sayso_domain::Action;

/// Whether output is coloured.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Palette {
    /// No escape sequences.
    Plain,
    /// ANSI colours.
    Colour,
}

impl Palette {
    pub(crate) fn paint(self, style: Style, text: impl Display) -> String {
        if self == Self::Plain { text.to_string() } else { format!("{style}{text}{style:#}") }
    }

    /// `text` in the colour of `action`.
    pub fn verdict(self, action: Action, text: impl Display) -> String {
        let colour = match action {
            Action::Allow => AnsiColor::Green,
            Action::Ask => AnsiColor::Yellow,
            Action::Deny => AnsiColor::Red,
        };
        self.paint(colour.on_default().bold(), text)
    }

    pub(crate) fn dim(self, text: impl Display) -> String {
        self.paint(Style::new().dimmed(), text)
    }

    pub(crate) fn bold(self, text: impl Display) -> String {
        self.paint(Style::new().bold(), text)
    }
}
