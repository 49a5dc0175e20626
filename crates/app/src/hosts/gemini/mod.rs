//! Gemini CLI.

#[cfg(feature = "cli")]
mod hook;
#[cfg(feature = "cli")]
mod paths;
#[cfg(feature = "cli")]
mod replies;
#[cfg(feature = "cli")]
mod setup;
#[cfg(feature = "cli")]
mod wrapping;

use std::path::{Path, PathBuf};

use super::host::{Guarded, Host};
use super::user::User;

pub(super) struct Gemini;

impl Host for Gemini {
    fn user_folder(&self, user: User) -> PathBuf {
        user.folders.gemini.clone()
    }

    fn managed_folder(&self) -> Option<&'static Path> {
        Some(Path::new(if cfg!(target_os = "macos") {
            "/Library/Application Support/GeminiCli"
        } else {
            "/etc/gemini-cli"
        }))
    }

    fn guarded(&self) -> Guarded {
        Guarded {
            in_user_folder: &[".env", "settings.json", "trustedFolders.json"],
            in_project: &[".gemini/.env", ".gemini/settings.json"],
        }
    }

    #[cfg(feature = "cli")]
    fn name(&self) -> &'static str {
        "gemini"
    }

    #[cfg(feature = "cli")]
    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    #[cfg(feature = "cli")]
    fn project_folder(&self) -> &'static str {
        ".gemini"
    }

    #[cfg(feature = "cli")]
    fn protocol(&self) -> Option<&'static dyn super::hook::Protocol> {
        Some(&hook::Hook)
    }

    #[cfg(feature = "cli")]
    fn confines(&self, _root: &Path, _user: User) -> super::host::Confines {
        super::host::Confines::Only(
            "when it is started with `--yolo`, since otherwise it would prompt for each",
        )
    }

    #[cfg(feature = "cli")]
    fn setup(&self) -> &'static dyn crate::setup::Setup {
        &setup::Hooks
    }
}
