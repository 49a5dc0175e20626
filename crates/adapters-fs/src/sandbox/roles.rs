//! The binary starts itself under other names, one for each process of the sandbox.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::Command;

/// A process of the sandbox.
#[derive(Clone, Copy)]
pub(super) enum Role {
    /// Stays outside for as long as the session has confined processes.
    Keeper,
    /// Waits for the keeper's end, and tidies up if that was sudden.
    Heir,
    /// Makes the session's namespaces, tries them, and ends.
    Founder,
    /// The first process inside. The kernel ends all others when it ends.
    Init,
    /// Restores mounts in one run, and ends.
    Mender,
}

impl Role {
    pub(super) fn named(name: &str) -> Option<Self> {
        [Self::Keeper, Self::Heir, Self::Founder, Self::Init, Self::Mender]
            .into_iter()
            .find(|it| it.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Keeper => "sayso-keeper",
            Self::Heir => "sayso-heir",
            Self::Founder => "sayso-founder",
            Self::Init => "sayso-init",
            Self::Mender => "sayso-mender",
        }
    }

    pub(super) fn command(self) -> Command {
        let mut command = Command::new("/proc/self/exe");
        command.arg0(self.name()).current_dir("/");
        command
    }
}

/// Writes one line to standard error.
pub(super) fn say(message: &str) {
    // There is nowhere left to report a failure to write this.
    let _ = writeln!(io::stderr(), "sayso: {}", sayso_domain::printable(message));
}
