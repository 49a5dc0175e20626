//! Makes the job of one run from a policy.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use sayso_adapters_fs::sandbox::{self, Job, JobSource, RunRequest, SandboxError, Scope, Terms};
use sayso_adapters_fs::{Folders, FsProbe};
use sayso_authority::{LoadedPolicy, Session};
use sayso_domain::plan::{Ended, Needs, Plan};
use sayso_domain::{Policy, Severity};

use super::gate::SessionGate;

/// Why there is no plan to carry out.
#[derive(Debug, thiserror::Error)]
enum Unplannable {
    #[error("the project is the whole file system: start in the project's own folder")]
    NoProject,
    #[error("a policy file is invalid: {0}")]
    InvalidPolicy(String),
}

/// Whether the sandbox can stand in for prompts. With the home folder as the project it would hold back too little.
pub(super) fn can_confine(policy: &Policy) -> bool {
    let workspace = policy.workspace();
    policy.is_valid() && has_project(policy) && !Path::new(&workspace.home).starts_with(&workspace.root)
}

/// Whether it can, and the setting asks for it.
#[cfg(feature = "cli")]
pub(crate) fn is_switched_on(policy: &Policy) -> bool {
    policy.settings().sandbox.is_enabled() && can_confine(policy)
}

fn has_project(policy: &Policy) -> bool {
    Path::new(&policy.workspace().root).parent().is_some()
}

/// A note for the model, if the output of a confined command points to a refusal.
pub(super) fn explain(ended: &Ended<'_>, policy: &Policy, folders: Option<&Folders>) -> Option<String> {
    ended.explanation(policy, &sandbox::machine(sandbox::variables(), folders), &FsProbe)
}

/// As [`explain`], for a call whose decision is no longer at hand. The session's log gets the note too.
#[cfg(feature = "cli")]
pub(crate) fn explain_call(
    mut call: sayso_domain::ToolCall,
    output: &str,
    has_failed: bool,
    session: &Session,
    folders: Option<&Folders>,
) -> Option<String> {
    let policy = &session.service().policy().policy;
    call.confining = sayso_domain::Confining::Offered;
    let decision = session.check(&call);
    let needs = decision.confinement().cloned().unwrap_or_else(|| Needs::of(&decision, policy, &FsProbe));
    let cwd = call.cwd.as_ref().unwrap_or(&policy.workspace().cwd);
    let note = explain(&Ended::new(cwd, output, &needs, has_failed), policy, folders)?;
    session.sandbox_refused(&call, &note);
    Some(note)
}

/// What a program with this process's variables would reach.
pub(crate) fn plan(policy: &Policy, needs: &Needs, folders: Option<&Folders>) -> Plan {
    Plan::new(policy, needs, &sandbox::machine(sandbox::variables(), folders), &FsProbe)
}

/// The job of a run with these `needs`, whose caller has these `variables`.
pub(crate) fn job(
    loaded: Arc<LoadedPolicy>,
    needs: Needs,
    variables: BTreeMap<String, String>,
    folders: &Folders,
    gate: SessionGate,
) -> Result<Job, SandboxError> {
    if !loaded.policy.is_valid() || !has_project(&loaded.policy) {
        let error = loaded.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
        let why = error.map_or(Unplannable::NoProject, |error| Unplannable::InvalidPolicy(error.to_string()));
        return Err(SandboxError::Job(why.into()));
    }
    let machine = sandbox::machine(variables, Some(folders));
    let judging = Arc::clone(&loaded);
    let gate = Arc::new(gate.with_approved(&needs.approved_hosts));
    Ok(Job {
        gate: gate.clone(),
        protected: Arc::new(move |paths| Ok(judging.policy.protected_among(paths, &FsProbe))),
        plan: Arc::new(move || {
            let plan = Plan::new(&loaded.policy, &needs, &machine, &FsProbe);
            gate.network.get_or_init(|| plan.carried.network.clone());
            Ok(Terms::new(plan, &needs))
        }),
    })
}

/// Whose keeper the runs of `session` have.
pub(crate) fn scope(folders: &Folders, session: Option<&str>, root: &Path) -> Scope {
    let root = std::fs::canonicalize(root).unwrap_or_else(|_| root.to_owned());
    Scope { state: folders.state.clone(), session: session.unwrap_or_default().to_owned(), root }
}

/// Gives jobs from a session that is running in this process.
pub(super) struct LiveSession {
    pub session: Session,
    pub folders: Folders,
}

impl JobSource for LiveSession {
    fn job(&self, request: &RunRequest) -> Result<Job, SandboxError> {
        let session = self.session.clone();
        let (loaded, needs) = (session.service().policy(), request.needs_with(Needs::default())?);
        job(loaded, needs, request.variables.clone(), &self.folders, SessionGate::new(|| Ok(session)))
    }
}
