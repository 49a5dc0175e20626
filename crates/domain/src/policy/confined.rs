//! Decisions for a caller that can confine a call.

use std::sync::Arc;

use super::Policy;
use crate::files::PathProbe;
use crate::judge::confinement::{LEAVING, UNCONFINED_MARK, confine, needs_of};
use crate::model::access::{Access, NamedAccess, Target};
use crate::model::call::ToolCall;
use crate::model::decision::Decision;
use crate::model::grant::Grant;
use crate::model::needs::Needs;

impl Policy {
    /// As [`decide`](Self::decide), for a caller that will confine a shell command.
    ///
    /// If the result has a [`confinement`](Decision::confinement), the command may run only inside it. Otherwise
    /// it runs, if at all, as it would without a sandbox.
    pub fn decide_confined(&self, call: &ToolCall, probe: &dyn PathProbe, grants: &[Grant]) -> Decision {
        let decision = self.decide(call, probe, grants);
        let Some(command) = self.command_of(call) else { return decision };
        if !command.trim_start().starts_with(UNCONFINED_MARK) && call.input["unconfined"] != true {
            return if self.is_valid() { confine(decision, &self.settings.sandbox, probe) } else { decision };
        }
        let request = NamedAccess::new(LEAVING, vec!["run outside the sandbox".to_owned()]);
        let mut accesses = decision.accesses().to_vec();
        accesses.push(Arc::new(Access::new(Target::Named(request), None)));
        self.judge(&accesses, probe, grants)
    }
}

impl Needs {
    /// What the call behind `decision` needs. Only what the decision allows counts.
    pub fn of(decision: &Decision, policy: &Policy, probe: &dyn PathProbe) -> Self {
        needs_of(decision, &policy.settings.sandbox, probe)
    }
}
