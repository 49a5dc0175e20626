//! OpenCode.

#[cfg(feature = "cli")]
mod dialog;
#[cfg(feature = "cli")]
mod setup;
#[cfg(feature = "cli")]
mod tools;

use std::path::PathBuf;

use super::host::{Guarded, Host};
use super::user::User;

pub(super) struct OpenCode;

impl Host for OpenCode {
    /// Beside our own folder, wherever `XDG_CONFIG_HOME` puts both.
    fn user_folder(&self, user: User) -> PathBuf {
        user.folders.config.with_file_name("opencode")
    }

    /// Any other plugin can change a call after ours has allowed it, and the settings name plugins.
    fn guarded(&self) -> Guarded {
        Guarded {
            in_user_folder: &[
                "config.json",
                "opencode.json",
                "opencode.jsonc",
                "plugin",
                "plugins",
                "tui.json",
                "tui.jsonc",
            ],
            in_project: &[
                ".opencode/plugin",
                ".opencode/plugins",
                ".opencode/tui.json",
                ".opencode/tui.jsonc",
                "opencode.json",
                "opencode.jsonc",
            ],
        }
    }

    #[cfg(feature = "cli")]
    fn name(&self) -> &'static str {
        "opencode"
    }

    #[cfg(feature = "cli")]
    fn title(&self) -> &'static str {
        "OpenCode"
    }

    #[cfg(feature = "cli")]
    fn project_folder(&self) -> &'static str {
        ".opencode"
    }

    #[cfg(feature = "cli")]
    fn protocol(&self) -> Option<&'static dyn super::hook::Protocol> {
        None
    }

    #[cfg(feature = "cli")]
    fn confines(&self, _root: &std::path::Path, _user: User) -> super::host::Confines {
        super::host::Confines::Only(
            "while its own `bash` permission allows by default, since it judges the added line too",
        )
    }

    #[cfg(feature = "cli")]
    fn asks_appear(&self) -> &'static str {
        "in sayso's dialog, inside it"
    }

    #[cfg(feature = "cli")]
    fn setup(&self) -> &'static dyn crate::setup::Setup {
        &setup::Plugin
    }

    #[cfg(feature = "cli")]
    fn served_tools(&self) -> Option<&'static dyn super::ServedTools> {
        Some(&tools::Tools)
    }
}
