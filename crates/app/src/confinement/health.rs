//! Whether the sandbox works on this machine, and what `doctor` says of it.

use std::path::{Path, PathBuf};

use sayso_adapters_fs::sandbox::{self, Enforcement, SandboxError};
use sayso_adapters_ui::{Check, Health};
use sayso_domain::Policy;

use super::source::is_switched_on;

const SUBJECT: &str = "sandbox";

/// Has this program confine itself.
pub(crate) fn try_here() -> Result<Enforcement, SandboxError> {
    sandbox::try_with(&std::env::current_exe().map_err(|error| SandboxError::Job(error.into()))?)
}

pub(crate) fn health(policy: &Policy) -> Vec<Check> {
    let check = |health, message: &str| Check::new(SUBJECT, health, message);
    match (policy.settings().sandbox.is_enabled(), try_here()) {
        (false, Ok(_)) => vec![check(
            Health::Note,
            "off. It works here: with \"sandbox\": true in the policy, \
             scripts run confined and need no prompt",
        )],
        (false, Err(why)) => vec![check(Health::Note, &format!("off, and it would not work here: {why}"))],
        (true, Err(why)) => {
            vec![
                check(Health::Warning, "on, but it does not work here, so no prompt is dropped")
                    .with_fix(why.to_string()),
            ]
        }
        (true, Ok(_)) if !is_switched_on(policy) => {
            vec![check(Health::Note, "on, but not used in a home folder or while a policy file is invalid")]
        }
        (true, Ok(enforcement)) => {
            let landlock = enforcement.landlock;
            let works = format!("on: files, variables and the network are confined (Landlock {landlock})");
            let mut checks = vec![check(Health::Ok, &works)];
            checks.extend(missing_openings(policy));
            if !enforcement.scopes_sockets() {
                let gap = "before Linux 7.1, a command can reach a socket \
                    that appears in an open folder while it runs";
                checks.push(check(Health::Note, gap));
            }
            checks
        }
    }
}

/// Only what exists can be opened. What a command writes to a missing folder under `~/.cache` is thrown away.
fn missing_openings(policy: &Policy) -> Vec<Check> {
    let (workspace, settings) = (policy.workspace(), &policy.settings().sandbox);
    let is_missing = |written: &&String| {
        let path = written.trim_end_matches('*');
        let place = match path.strip_prefix('~') {
            Some(in_home) => PathBuf::from(format!("{}{in_home}", workspace.home)),
            None => Path::new(&workspace.root).join(path),
        };
        // A variable may have another value where the agent runs.
        !path.starts_with('$') && !place.exists()
    };
    let warn = |written: &String| {
        Check::new(SUBJECT, Health::Warning, format!("{written} does not exist, so it is not opened"))
            .with_fix("make it, or correct its name in the setting `sandbox`")
    };
    settings.read.iter().chain(&settings.write).filter(is_missing).map(warn).collect()
}
