//! Pi.

#[cfg(feature = "cli")]
mod extension;
#[cfg(feature = "cli")]
mod setup;

use std::path::PathBuf;

use super::host::{Guarded, Host};
use super::user::User;

pub(super) struct Pi;

impl Host for Pi {
    fn user_folder(&self, user: User) -> PathBuf {
        user.folders.pi.clone()
    }

    fn guarded(&self) -> Guarded {
        Guarded {
            in_user_folder: &["extensions/sayso", "settings.json", "trust.json"],
            in_project: &[".pi/extensions/sayso", ".pi/settings.json"],
        }
    }

    #[cfg(feature = "cli")]
    fn name(&self) -> &'static str {
        "pi"
    }

    #[cfg(feature = "cli")]
    fn title(&self) -> &'static str {
        "Pi"
    }

    #[cfg(feature = "cli")]
    fn project_folder(&self) -> &'static str {
        ".pi"
    }

    #[cfg(feature = "cli")]
    fn protocol(&self) -> Option<&'static dyn super::hook::Protocol> {
        None
    }

    #[cfg(feature = "cli")]
    fn confines(&self, _root: &std::path::Path, _user: User) -> super::host::Confines {
        super::host::Confines::Always
    }

    #[cfg(feature = "cli")]
    fn asks_appear(&self) -> &'static str {
        "in sayso's dialog, inside it"
    }

    #[cfg(feature = "cli")]
    fn setup(&self) -> &'static dyn crate::setup::Setup {
        &setup::Extension
    }
}
