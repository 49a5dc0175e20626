//! Codex.

#[cfg(feature = "cli")]
mod hook;
#[cfg(feature = "cli")]
mod requirements;
#[cfg(feature = "cli")]
mod setup;
#[cfg(feature = "cli")]
mod trust;
#[cfg(feature = "cli")]
mod wrapping;

use std::path::{Path, PathBuf};

use super::host::{Guarded, Host};
use super::user::User;

pub(super) struct Codex;

impl Host for Codex {
    fn user_folder(&self, user: User) -> PathBuf {
        user.folders.codex.clone()
    }

    fn managed_folder(&self) -> Option<&'static Path> {
        Some(Path::new("/etc/codex"))
    }

    fn guarded(&self) -> Guarded {
        Guarded {
            in_user_folder: &[".env", "config.toml", "hooks.json"],
            in_project: &[".codex/config.toml", ".codex/hooks.json"],
        }
    }

    #[cfg(feature = "cli")]
    fn name(&self) -> &'static str {
        "codex"
    }

    #[cfg(feature = "cli")]
    fn title(&self) -> &'static str {
        "Codex"
    }

    #[cfg(feature = "cli")]
    fn project_folder(&self) -> &'static str {
        ".codex"
    }

    #[cfg(feature = "cli")]
    fn protocol(&self) -> Option<&'static dyn super::hook::Protocol> {
        Some(&hook::Hook)
    }

    #[cfg(feature = "cli")]
    fn confines(&self, _root: &Path, _user: User) -> super::host::Confines {
        super::host::Confines::Only("with `danger-full-access`, since otherwise its own sandbox is in charge")
    }

    #[cfg(feature = "cli")]
    fn asks_appear(&self) -> &'static str {
        "in `sayso inbox`. With none running, the call is refused until you run `sayso approve`"
    }

    #[cfg(feature = "cli")]
    fn setup(&self) -> &'static dyn crate::setup::Setup {
        &setup::Settings
    }
}
