//! One host's folder of settings.

use std::path::PathBuf;

/// Whose settings they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Level {
    User,
    Project,
}

#[derive(Debug, Clone)]
pub(crate) struct Site {
    /// The host's name on the command line.
    pub host: &'static str,
    /// The host's name in a sentence.
    pub title: &'static str,
    pub folder: PathBuf,
    pub level: Level,
}

impl Site {
    pub(crate) fn init_command(&self) -> String {
        let flag = match self.level {
            Level::User => "",
            Level::Project => " --project",
        };
        format!("sayso init {}{flag}", self.host)
    }
}
