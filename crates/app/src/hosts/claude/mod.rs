//! Claude Code.

#[cfg(feature = "cli")]
mod files;
#[cfg(feature = "cli")]
pub(super) mod hook;
#[cfg(feature = "cli")]
mod own_sandbox;
#[cfg(feature = "cli")]
mod setup;
#[cfg(feature = "cli")]
mod tools;
#[cfg(feature = "cli")]
mod wrapping;

use std::path::{Path, PathBuf};

use super::host::{Guarded, Host};
use super::user::User;

pub(super) struct Claude;

impl Host for Claude {
    fn user_folder(&self, user: User) -> PathBuf {
        user.folders.claude.clone()
    }

    fn managed_folder(&self) -> Option<&'static Path> {
        Some(Path::new(if cfg!(target_os = "macos") {
            "/Library/Application Support/ClaudeCode"
        } else {
            "/etc/claude-code"
        }))
    }

    fn guarded(&self) -> Guarded {
        Guarded {
            in_user_folder: &["settings.json"],
            in_project: &[".claude/settings.json", ".claude/settings.local.json"],
        }
    }

    #[cfg(feature = "cli")]
    fn name(&self) -> &'static str {
        "claude"
    }

    #[cfg(feature = "cli")]
    fn title(&self) -> &'static str {
        "Claude Code"
    }

    #[cfg(feature = "cli")]
    fn project_folder(&self) -> &'static str {
        ".claude"
    }

    #[cfg(feature = "cli")]
    fn protocol(&self) -> Option<&'static dyn super::hook::Protocol> {
        Some(&hook::Hook)
    }

    #[cfg(feature = "cli")]
    fn own_sandbox(&self) -> Option<&'static dyn crate::setup::HostSandbox> {
        Some(&own_sandbox::OwnSandbox)
    }

    #[cfg(feature = "cli")]
    fn confines(&self, root: &Path, user: User) -> super::host::Confines {
        if wrapping::has_own_sandbox(root, user) {
            super::host::Confines::Never("its own sandbox is on, and is in charge")
        } else {
            super::host::Confines::Always
        }
    }

    #[cfg(feature = "cli")]
    fn setup(&self) -> &'static dyn crate::setup::Setup {
        &setup::Hooks
    }
}
