//! GitHub Copilot CLI.

#[cfg(feature = "cli")]
mod borrowed;
#[cfg(feature = "cli")]
mod deny_flags;
#[cfg(feature = "cli")]
mod hook;
#[cfg(feature = "cli")]
mod replies;
#[cfg(feature = "cli")]
mod setup;
#[cfg(feature = "cli")]
mod tools;
#[cfg(feature = "cli")]
mod wrapping;

use std::path::{Path, PathBuf};

#[cfg(feature = "cli")]
use super::hook::{Payload, Protocol};
use super::host::{Guarded, Host};
use super::user::User;

pub(super) struct Copilot;

impl Host for Copilot {
    fn user_folder(&self, user: User) -> PathBuf {
        user.folder("COPILOT_HOME", ".copilot")
    }

    fn managed_folder(&self) -> Option<&'static Path> {
        Some(Path::new("/etc/github-copilot"))
    }

    fn guarded(&self) -> Guarded {
        Guarded {
            in_user_folder: &["config.json", "hooks", "settings.json"],
            in_project: &[
                ".github/copilot/settings.json",
                ".github/copilot/settings.local.json",
                ".github/hooks",
            ],
        }
    }

    #[cfg(feature = "cli")]
    fn name(&self) -> &'static str {
        "copilot"
    }

    #[cfg(feature = "cli")]
    fn title(&self) -> &'static str {
        "Copilot CLI"
    }

    #[cfg(feature = "cli")]
    fn project_folder(&self) -> &'static str {
        ".github"
    }

    #[cfg(feature = "cli")]
    fn protocol(&self) -> Option<&'static dyn Protocol> {
        Some(&hook::Hook)
    }

    #[cfg(feature = "cli")]
    fn borrowed_hook(
        &self,
        owner: &str,
        payload: &Payload,
        environment: &sayso_adapters_fs::Environment,
    ) -> Option<&'static dyn Protocol> {
        if owner == "claude" { borrowed::protocol(payload, environment) } else { None }
    }

    #[cfg(feature = "cli")]
    fn confines(&self, _root: &Path, _user: User) -> super::host::Confines {
        super::host::Confines::Only(
            "when it is started with `--allow-all`, since otherwise it would prompt for each",
        )
    }

    #[cfg(feature = "cli")]
    fn setup(&self) -> &'static dyn crate::setup::Setup {
        &setup::HookFile
    }
}
