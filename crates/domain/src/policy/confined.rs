//! Decisions for a caller that can confine a call.

use std::cell::Cell;

use super::{Cover, Policy};
use crate::files::PathProbe;
use crate::judge::confinement::{
    ProgramFinder, UNCONFINED_MARK, confine, needs_of, unconfine, without_sandbox,
};
use crate::model::call::{Confining, ToolCall};
use crate::model::decision::Decision;
use crate::model::grant::Grant;
use crate::model::needs::{GitUse, Needs};
use crate::read::search::is_hidden_from_confined_git;

impl Policy {
    /// As [`decide`](Self::decide), for a caller that will confine a shell command.
    ///
    /// If the result has a [`confinement`](Decision::confinement), the command may run only inside it, even after a
    /// person's yes. Otherwise it runs, if at all, as it would without a sandbox.
    pub fn decide_confined(&self, call: &ToolCall, probe: &dyn PathProbe, grants: &[Grant]) -> Decision {
        let resolver = self.resolver(probe);
        let calls = std::slice::from_ref(call);
        let (has_skipped_search, has_skipped_file) = (Cell::new(false), Cell::new(false));
        let noted = |has_skipped: &Cell<bool>, is_covered: bool| {
            has_skipped.set(has_skipped.get() || is_covered);
            is_covered
        };
        let cover = Cover {
            search: &|search| noted(&has_skipped_search, search.is_covered_by_sandbox(&resolver)),
            file_from_git: &|path| noted(&has_skipped_file, is_hidden_from_confined_git(path, &resolver)),
        };
        let decision =
            self.confined(self.decide_walking(calls, &resolver, grants, &cover), call, probe, grants);
        let is_covered = match decision.confinement() {
            // Git is shown the refused files that it tracks, and so is a search in the same call.
            Some(needs) => needs.git == GitUse::None || !has_skipped_search.get(),
            None => !has_skipped_search.get() && !has_skipped_file.get(),
        };
        if is_covered {
            return decision;
        }
        self.confined(self.decide_with(calls, &resolver, grants), call, probe, grants)
    }

    fn confined(
        &self,
        decision: Decision,
        call: &ToolCall,
        probe: &dyn PathProbe,
        grants: &[Grant],
    ) -> Decision {
        let Some(command) = self.command_of(call) else { return decision };
        if call.confining == Confining::Unavailable {
            without_sandbox(decision, &self.settings.sandbox)
        } else if call.confining == Confining::AsksToLeave
            || command.trim_start().starts_with(UNCONFINED_MARK)
        {
            unconfine(decision, &self.settings.sandbox)
        } else if self.is_valid() {
            let extras = match self.asked_extras(command, call, probe) {
                Ok(extras) => extras,
                Err(why) => return Decision::refusal(why),
            };
            let decision = decision.and(self.judge_extras(&extras, probe, grants));
            let resolver = self.resolver(probe);
            let finder = ProgramFinder::new(&self.search_path, call, &resolver, probe);
            let decision = confine(decision, &self.settings.sandbox, &finder, probe);
            decision.with_needs(|needs| self.open_extras(needs, extras, grants, probe))
        } else {
            decision
        }
    }
}

impl Needs {
    /// What the call behind `decision` needs. Only the paths that the decision allows count.
    pub fn of(decision: &Decision, policy: &Policy, probe: &dyn PathProbe) -> Self {
        needs_of(decision, &policy.settings.sandbox, probe)
    }
}
