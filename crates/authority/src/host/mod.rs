//! Which calls are left to a host that has a permission flow of its own. Nothing else decides that.

mod mode;
mod working_files;

use sayso_domain::{Action, Decision, Policy, Rule, ToolCall};

pub use mode::HostMode;
pub use working_files::WorkingFiles;

use crate::vocabulary::WhyLeft;

/// What a host would do with one call if sayso said nothing.
#[derive(Clone, Copy)]
pub struct HostFlow<'a> {
    /// The mode that its user has chosen.
    pub mode: HostMode,
    /// The tools that touch nothing but the host's own state, by the host's names for them.
    pub bookkeeping: &'a [&'a str],
    /// The files outside the project that it lets its agent use. Finding them may take a read of its
    /// transcript, so this is called only for a call that they could excuse.
    pub working_files: &'a (dyn Fn() -> Vec<WorkingFiles> + Sync),
    /// The [`id`](ToolCall::id) of the call that this one is a step of, if the host gates both.
    pub step_of: Option<&'a str>,
}

impl Default for HostFlow<'_> {
    fn default() -> Self {
        Self { mode: HostMode::ShowsEdits, bookkeeping: &[], working_files: &Vec::new, step_of: None }
    }
}

impl std::fmt::Debug for HostFlow<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("HostFlow").field("mode", &self.mode).finish_non_exhaustive()
    }
}

impl HostFlow<'_> {
    /// Why the host decides `call` in the session's place, if it does. `has_prompt` is whether it can ask its user.
    pub(crate) fn why_left(
        &self,
        call: &ToolCall,
        decision: &Decision,
        policy: &Policy,
        has_prompt: bool,
    ) -> Option<WhyLeft> {
        let tool = call.host_name.as_ref().unwrap_or(&call.tool).as_str();
        let has_no_rule = || decision.findings().iter().all(|it| it.rule().is_some_and(Rule::is_fallback));
        if self.bookkeeping.contains(&tool) && has_no_rule() {
            return Some(WhyLeft::Bookkeeping);
        }
        match decision.action() {
            Action::Allow if decision.defers() && !self.mode.has_accepted(decision) => {
                Some(WhyLeft::Deferred)
            }
            // A host with no prompt has no check to keep.
            Action::Allow => (has_prompt && self.mode.keeps_its_check(decision)).then_some(WhyLeft::Mode),
            Action::Ask if !policy.is_valid() => None,
            Action::Ask if decision.asks_by_default() => Some(WhyLeft::NoRule),
            Action::Ask if decision.defers() => Some(WhyLeft::Deferred),
            Action::Ask => working_files::are_all_that_asks(decision, self.working_files)
                .then_some(WhyLeft::WorkingFiles),
            Action::Deny => None,
        }
    }
}
