//! Tool calls and `/skill:` input.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use sayso_domain::{Action, Decision, Policy, ToolCall};
use scopeguard::ScopeGuard;

use super::{AgentPrepHandler, AskComposer};
use crate::book::{Attendance, Origin};
use crate::case::Case;
use crate::ports::AskRegister;
use crate::{ApprovalRequester, Ask, AskSource, Event, HostFlow, Outcome, Reporter, Requester, SessionJudge};

type Abstains<'a> = &'a (dyn Fn(&Policy, &Decision) -> bool + Sync);

fn refusal(why: impl Into<String>) -> Outcome {
    Outcome::decided(Decision::refusal(why), None)
}

fn failure() -> Outcome {
    refusal("the permission gate failed")
}

/// Decides each call once, and makes at most one ask of it.
pub struct PermissionGateHandler {
    pub(crate) judge: Arc<SessionJudge>,
    pub(crate) prep: Arc<AgentPrepHandler>,
    pub(crate) composer: AskComposer,
    pub(crate) requester: Arc<dyn ApprovalRequester>,
    pub(crate) register: Option<Arc<dyn AskRegister>>,
    pub(crate) reporter: Arc<Reporter>,
    pub(crate) host_flow: Option<HostFlow>,
    pub(crate) longest_wait: Option<Duration>,
}

impl PermissionGateHandler {
    /// Settles calls that run together or not at all. The first is the one that a prompt shows.
    pub async fn tool_calls(&self, calls: &[ToolCall]) -> Outcome {
        self.guarded(calls, AskSource::ToolCall, None).await.unwrap_or_else(failure)
    }

    /// As [`tool_calls`](Self::tool_calls), but gives `None`, with no ask, for calls that are left to the
    /// host: those that the session's [`HostFlow`] takes, and those for which `abstains` holds.
    pub async fn tool_calls_unless(&self, calls: &[ToolCall], abstains: Abstains<'_>) -> Option<Outcome> {
        self.guarded(calls, AskSource::ToolCall, Some(abstains)).await
    }

    /// What the rules and grants say about `calls`, or `None` if the session's [`HostFlow`] takes them.
    ///
    /// Nobody is asked, and nothing is logged.
    pub fn check_for_host(&self, calls: &[ToolCall]) -> Option<Decision> {
        let Some(call) = calls.first() else { return Some(Decision::refusal("there is no call")) };
        let case = self.judge.open_case(self.judge.own_policy(), calls);
        if self.host_takes(call, &case) { None } else { Some(case.into_decision()) }
    }

    /// Settles `/skill:NAME`, or returns `None` for any other input.
    pub async fn input(&self, text: &str) -> Option<Outcome> {
        let name = text.trim_start().strip_prefix("/skill:")?.split_whitespace().next()?;
        self.guarded(&[ToolCall::skill(name)], AskSource::SkillInput, None).await
    }

    fn host_takes(&self, call: &ToolCall, case: &Case) -> bool {
        self.host_flow.as_ref().is_some_and(|flow| flow.takes(call, &case.loaded.policy, case.decision()))
    }

    /// Any internal error blocks the call. Without `abstains`, none is left to the host.
    async fn guarded(
        &self,
        calls: &[ToolCall],
        source: AskSource,
        abstains: Option<Abstains<'_>>,
    ) -> Option<Outcome> {
        let Some(call) = calls.first() else {
            return Some(failure());
        };
        let mut requester = Requester { session: self.reporter.session().to_owned(), ..Requester::default() };
        let settled = AssertUnwindSafe(self.settle(calls.to_vec(), source, abstains, &mut requester))
            .catch_unwind()
            .await;
        let outcome = settled.unwrap_or_else(|_| Some(failure()))?;
        self.reporter.report(&Event::Decided { call, requester: &requester, outcome: &outcome });
        Some(outcome)
    }

    async fn settle(
        &self,
        mut calls: Vec<ToolCall>,
        mut source: AskSource,
        abstains: Option<Abstains<'_>>,
        requester: &mut Requester,
    ) -> Option<Outcome> {
        let loaded = self.judge.own_policy();
        *requester = self.judge.requester(&loaded, &calls[0]);
        for call in &mut calls {
            if source == AskSource::ToolCall && !self.prep.is_registered(&call.tool) {
                return Some(refusal(format!("the tool `{}` is not registered", call.tool)));
            }
            if let Err(error) = self.composer.extensions.extract_paths(call).await {
                return Some(refusal(error.to_string()));
            }
        }
        let mut case = Case::open(&self.judge, loaded, &calls, requester.clone());
        let skills = self.prep.skills_read(case.decision());
        if !skills.is_empty() {
            calls.extend(skills.into_iter().map(ToolCall::skill));
            case = Case::open(&self.judge, case.loaded, &calls, case.requester);
            source = AskSource::SkillRead;
        }
        if let Some(abstains) = abstains {
            let decision = case.decision();
            if self.host_takes(&calls[0], &case) || abstains(&case.loaded.policy, decision) {
                if self.host_flow.is_some() {
                    self.reporter.report(&Event::LeftToHost { call: &calls[0], requester, decision });
                }
                return None;
            }
        }
        if case.decision().action() != Action::Ask {
            let granted_for = case.granted_for();
            return Some(Outcome::decided(case.into_decision(), granted_for));
        }
        let ask = Ask { source, ..self.composer.compose(&case, &calls).await };
        Some(self.ask(&calls[0], case, ask).await)
    }

    async fn ask(&self, call: &ToolCall, case: Case, ask: Ask) -> Outcome {
        self.reporter.report(&Event::Waiting { call, ask: &ask });
        let cancelled = scopeguard::guard(&ask, |ask| self.reporter.report(&Event::Withdrawn(ask)));
        let decision = case.decision().clone();
        let origin = Origin::Own {
            register: self.register.as_deref(),
            deadline: self.longest_wait.map(|longest| ask.created_at.saturating_add(longest)),
        };
        let attendance = Attendance {
            judge: &self.judge,
            requester: &*self.requester,
            ask: &ask,
            case: Some(case),
            origin,
        };
        let ending = attendance.run(std::future::pending()).await;
        ScopeGuard::into_inner(cancelled);
        ending.map_or_else(failure, |ending| Outcome::ruled(decision, ask, ending))
    }
}
