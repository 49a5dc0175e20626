//! Makes the job of one run from a policy.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use sayso_adapters_fs::Folders;
use sayso_adapters_fs::sandbox::{self, FsSurvey, HostGate, Job, Layout, SandboxError};
use sayso_authority::LoadedPolicy;
use sayso_domain::confine::{Needs, Plan};
use sayso_domain::{Policy, Severity};

/// Why there is no plan to carry out.
#[derive(Debug, thiserror::Error)]
enum Unplannable {
    #[error("the project is the whole file system: start in the project's own folder")]
    NoProject,
    #[error("a policy file is invalid: {0}")]
    InvalidPolicy(String),
}

/// Whether calls under `policy` can be given a plan.
pub(crate) fn can_plan(policy: &Policy) -> bool {
    policy.is_valid() && Path::new(&policy.workspace().root).parent().is_some()
}

/// What a program with this process's variables would reach.
pub(crate) fn plan(policy: &Policy, needs: &Needs, folders: Option<&Folders>) -> Plan {
    Plan::new(policy, needs, &sandbox::machine(sandbox::variables(), folders), &FsSurvey)
}

/// The runs of one `session` in one project share a network.
pub(crate) fn job(
    loaded: &LoadedPolicy,
    needs: &Needs,
    variables: BTreeMap<String, String>,
    folders: &Folders,
    session: Option<&str>,
    gate: Arc<dyn HostGate>,
) -> Result<Job, SandboxError> {
    let policy = &loaded.policy;
    if !can_plan(policy) {
        let error = loaded.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
        let why = error.map_or(Unplannable::NoProject, |error| Unplannable::InvalidPolicy(error.to_string()));
        return Err(SandboxError::Job(why.into()));
    }
    let plan = Plan::new(policy, needs, &sandbox::machine(variables, Some(folders)), &FsSurvey);
    let network = format!("{} {}", session.unwrap_or_default(), policy.workspace().root);
    Ok(Job::new(Layout::from(&plan), network, folders.state.clone(), gate))
}
