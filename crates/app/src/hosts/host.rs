//! All that sayso knows about a host.

use std::path::{Path, PathBuf};

#[cfg(feature = "cli")]
use sayso_adapters_fs::Environment;

#[cfg(feature = "cli")]
use super::hook::{Payload, Protocol};
use super::user::User;
#[cfg(feature = "cli")]
use crate::setup::Setup;

/// An agent that sayso can gate. The library needs only its files, so the rest is behind the feature `cli`.
pub(crate) trait Host: Sync {
    /// The folder of the user's own settings.
    fn user_folder(&self, user: User) -> PathBuf;

    /// The folder of an administrator's settings, which no project overrides. All of it is guarded.
    fn managed_folder(&self) -> Option<&'static Path> {
        None
    }

    /// The files that can switch sayso off in this host.
    fn guarded(&self) -> Guarded;

    /// Its name on the command line.
    #[cfg(feature = "cli")]
    fn name(&self) -> &'static str;

    /// Its name in a sentence.
    #[cfg(feature = "cli")]
    fn title(&self) -> &'static str;

    /// The folder of a project's settings, below the project's root.
    #[cfg(feature = "cli")]
    fn project_folder(&self) -> &'static str;

    /// Its tools and replies, if it runs a command as its hook. The other hosts talk to `sayso serve`.
    #[cfg(feature = "cli")]
    fn protocol(&self) -> Option<&'static dyn Protocol>;

    /// Its tools, if a plugin sends them to `sayso serve` under the host's own names.
    #[cfg(feature = "cli")]
    fn served_tools(&self) -> Option<&'static dyn super::ServedTools> {
        None
    }

    /// Its protocol for a `payload` that came to the hook of the host `owner`, if this host sent it.
    #[cfg(feature = "cli")]
    fn borrowed_hook(
        &self,
        _owner: &str,
        _payload: &Payload,
        _environment: &Environment,
    ) -> Option<&'static dyn Protocol> {
        None
    }

    /// Its own sandbox, if the policy can be written into that.
    #[cfg(feature = "cli")]
    fn own_sandbox(&self) -> Option<&'static dyn crate::setup::HostSandbox> {
        None
    }

    /// Which of its commands run in our sandbox in the project at `root`, when that is on and works.
    #[cfg(feature = "cli")]
    fn confines(&self, root: &Path, user: User) -> Confines;

    /// Where a person sees an ask, in words that follow "asks appear".
    #[cfg(feature = "cli")]
    fn asks_appear(&self) -> &'static str {
        "in its own prompt"
    }

    /// How sayso gets into its settings, and what would keep it from running there.
    #[cfg(feature = "cli")]
    fn setup(&self) -> &'static dyn Setup;
}

/// Which of a host's commands run in our sandbox.
#[cfg(feature = "cli")]
pub(crate) enum Confines {
    Always,
    /// Only in the mode that these words, which follow "only", describe.
    Only(&'static str),
    /// None, for this reason.
    Never(&'static str),
}

/// Files and folders that only a person may let an agent change.
pub(crate) struct Guarded {
    /// Below [`Host::user_folder`].
    pub in_user_folder: &'static [&'static str],
    /// Below any folder, since any folder can become a project.
    pub in_project: &'static [&'static str],
}
