//! Why a program could not be confined.

use std::io;

/// Why a program could not be confined.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SandboxError {
    /// This system or this build has no sandbox.
    #[error("sayso confines programs only on Linux, and only if it is built with the feature `sandbox`")]
    Unsupported,
    /// The kernel gave no user namespace, or no rights in it.
    #[error("cannot use a user namespace ({source}). {}", namespace_cure())]
    NoNamespaces {
        /// What the kernel said.
        source: io::Error,
    },
    /// The kernel refused the session a `/proc` of its own.
    #[error("cannot mount /proc ({source}). Start a container with `--security-opt systempaths=unconfined`")]
    NoProcesses {
        /// What the kernel said.
        source: io::Error,
    },
    /// Landlock is missing or too old.
    #[error("the sandbox needs Landlock from Linux 5.19 or later, with `landlock` in the boot option `lsm`")]
    NoLandlock,
    /// Root has no privileges inside, so it could not change another user's project.
    #[error(
        "the project belongs to user {owner}, and in the sandbox root cannot write \
         another user's files. Run the agent as that user"
    )]
    ForeignProject {
        /// The number of that user.
        owner: u32,
    },
    /// One step of the set-up failed.
    #[error("cannot {step}: {source}")]
    Step {
        /// What was being done.
        step: String,
        /// What the system said.
        source: io::Error,
    },
    /// There is no home folder, and so no state folder to name a keeper by.
    #[error("HOME is not set to an absolute path, so sayso's files cannot be found")]
    NoHome,
    /// The binary could not confine itself.
    #[error("{why}")]
    Trial {
        /// What it said.
        why: String,
    },
    /// The job could not be made.
    #[error("{0}")]
    Job(Box<dyn std::error::Error + Send + Sync>),
}

/// Names the step that an error comes from.
#[cfg(all(feature = "sandbox", target_os = "linux"))]
pub(super) trait During<T> {
    fn during(self, step: impl std::fmt::Display) -> Result<T, SandboxError>;
}

#[cfg(all(feature = "sandbox", target_os = "linux"))]
impl<T, E: Into<io::Error>> During<T> for Result<T, E> {
    fn during(self, step: impl std::fmt::Display) -> Result<T, SandboxError> {
        self.map_err(|error| SandboxError::Step { step: step.to_string(), source: error.into() })
    }
}

/// What would give this machine's user a namespace.
fn namespace_cure() -> &'static str {
    let setting = |name: &str| std::fs::read_to_string(format!("/proc/sys/{name}")).unwrap_or_default();
    let is_container =
        ["/.dockerenv", "/run/.containerenv"].iter().any(|it| std::path::Path::new(it).exists());
    if setting("kernel/apparmor_restrict_unprivileged_userns").trim() == "1" {
        "AppArmor withholds them: install the profile in docs/sandbox.md, as root"
    } else if setting("user/max_user_namespaces").trim() == "0" {
        "They are switched off: as root, run `sysctl user.max_user_namespaces=15000`"
    } else if setting("kernel/unprivileged_userns_clone").trim() == "0" {
        "They are switched off: as root, run `sysctl kernel.unprivileged_userns_clone=1`"
    } else if is_container {
        "Start the container with the flags in docs/sandbox.md"
    } else {
        "Another sandbox around this process refuses them, and sayso's cannot start inside it"
    }
}
