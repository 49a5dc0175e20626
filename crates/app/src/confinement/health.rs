//! Whether the sandbox works on this machine, and what `doctor` says of it.

use std::path::Path;

use sayso_adapters_fs::sandbox::{self, Enforcement, SandboxError};
use sayso_adapters_fs::{Folders, FsProbe};
use sayso_adapters_ui::{Check, Health};
use sayso_domain::Policy;
use sayso_domain::plan::{Advice, Needs, Plan};

use super::source::is_switched_on;

const SUBJECT: &str = "sandbox";

/// Has this program confine itself.
pub(crate) fn try_here() -> Result<Enforcement, SandboxError> {
    sandbox::try_with(&std::env::current_exe().map_err(|error| SandboxError::Job(error.into()))?)
}

pub(crate) fn health(policy: &Policy, folders: Option<&Folders>) -> Vec<Check> {
    let check = |health, message: &str| Check::new(SUBJECT, health, message);
    let tried = sandbox::check_owner(Path::new(&policy.workspace().root)).and_then(|()| try_here());
    match (policy.settings().sandbox.is_enabled(), tried) {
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
            checks.extend(advice(policy, folders));
            if !enforcement.scopes_sockets() {
                let gap = "before Linux 7.1, a command can reach a socket \
                    that appears in an open folder while it runs";
                checks.push(check(Health::Note, gap));
            }
            checks
        }
    }
}

fn advice(policy: &Policy, folders: Option<&Folders>) -> Vec<Check> {
    let machine = sandbox::machine(sandbox::variables(), folders);
    let plan = Plan::new(policy, &Needs::default(), &machine, &FsProbe);
    let check = |advice: Advice| {
        let check =
            Check::new(SUBJECT, if advice.is_fault { Health::Warning } else { Health::Note }, advice.finding);
        advice.cure.into_iter().fold(check, Check::with_fix)
    };
    plan.advice(policy, &machine, &FsProbe).into_iter().map(check).collect()
}
