//! Qwen Code.

#[cfg(feature = "cli")]
mod hook;
#[cfg(feature = "cli")]
mod setup;
#[cfg(feature = "cli")]
mod tools;

use std::path::{Path, PathBuf};

use super::host::{Guarded, Host};
use super::user::User;

pub(super) struct Qwen;

impl Host for Qwen {
    fn user_folder(&self, user: User) -> PathBuf {
        user.folder("QWEN_HOME", ".qwen")
    }

    fn managed_folder(&self) -> Option<&'static Path> {
        let on_macos = "/Library/Application Support/QwenCode";
        Some(Path::new(if cfg!(target_os = "macos") { on_macos } else { "/etc/qwen-code" }))
    }

    fn guarded(&self) -> Guarded {
        Guarded {
            in_user_folder: &[".env", "settings.json", "trustedFolders.json"],
            in_project: &[".qwen/.env", ".qwen/settings.json"],
        }
    }

    #[cfg(feature = "cli")]
    fn name(&self) -> &'static str {
        "qwen"
    }

    #[cfg(feature = "cli")]
    fn title(&self) -> &'static str {
        "Qwen Code"
    }

    #[cfg(feature = "cli")]
    fn project_folder(&self) -> &'static str {
        ".qwen"
    }

    #[cfg(feature = "cli")]
    fn protocol(&self) -> Option<&'static dyn super::hook::Protocol> {
        Some(&hook::Hook)
    }

    #[cfg(feature = "cli")]
    fn confines(&self, _root: &Path, _user: User) -> super::host::Confines {
        super::host::Confines::Never("it lets no hook change a command that it has approved")
    }

    #[cfg(feature = "cli")]
    fn setup(&self) -> &'static dyn crate::setup::Setup {
        &setup::Hooks
    }
}
