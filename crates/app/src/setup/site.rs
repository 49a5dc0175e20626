//! One host's folder of settings.

use std::path::PathBuf;

use super::Pins;

/// Whose settings they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Level {
    User,
    Project,
    /// An administrator's, for every user of the machine.
    Managed,
}

#[derive(Debug, Clone)]
pub(crate) struct Site {
    /// The host's name on the command line.
    pub host: &'static str,
    /// The host's name in a sentence.
    pub title: &'static str,
    pub folder: PathBuf,
    pub level: Level,
    /// The variables that a hook here sets for itself. Only the user's own has any.
    pub pins: Pins,
}

impl Site {
    pub(crate) fn init_command(&self) -> String {
        let flag = match self.level {
            Level::User => "",
            Level::Project => " --project",
            Level::Managed => " --managed",
        };
        format!("sayso init {}{flag}", self.host)
    }
}
