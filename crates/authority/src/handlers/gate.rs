//! Tool calls and `/skill:` input.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use sayso_domain::{Action, Decision, Policy, ToolCall};

use super::{AgentPrepHandler, AskComposer};
use crate::ports::AskRegister;
use crate::sync::{OnDrop, first, yield_now};
use crate::{ApprovalRequester, Ask, AskSource, Event, Outcome, Reporter, Requester, Ruling, SessionJudge};

type Abstains<'a> = &'a (dyn Fn(&Policy, &Decision) -> bool + Sync);

fn failure() -> Outcome {
    Outcome::decided(Decision::refusal("the permission gate failed"))
}

/// Decides each call once, and makes at most one ask of it.
pub struct PermissionGateHandler {
    judge: Arc<SessionJudge>,
    prep: Arc<AgentPrepHandler>,
    composer: AskComposer,
    requester: Arc<dyn ApprovalRequester>,
    register: Option<Arc<dyn AskRegister>>,
    reporter: Arc<Reporter>,
}

impl PermissionGateHandler {
    /// With a `register`, an ask that is not allowed can be approved later, so that a retry passes.
    pub fn new(
        judge: Arc<SessionJudge>,
        prep: Arc<AgentPrepHandler>,
        composer: AskComposer,
        requester: Arc<dyn ApprovalRequester>,
        register: Option<Arc<dyn AskRegister>>,
        reporter: Arc<Reporter>,
    ) -> Self {
        Self { judge, prep, composer, requester, register, reporter }
    }

    /// Settles calls that run together or not at all. The first is the one that a prompt shows.
    pub async fn tool_calls(&self, calls: &[ToolCall]) -> Outcome {
        self.guarded(calls, AskSource::ToolCall, &|_, _| false).await.unwrap_or_else(failure)
    }

    /// As [`tool_calls`](Self::tool_calls), but gives `None`, with no ask and no event, for a decision that
    /// the caller leaves to its host.
    pub async fn tool_calls_unless(&self, calls: &[ToolCall], abstains: Abstains<'_>) -> Option<Outcome> {
        self.guarded(calls, AskSource::ToolCall, abstains).await
    }

    /// Settles `/skill:NAME`, or returns `None` for any other input.
    pub async fn input(&self, text: &str) -> Option<Outcome> {
        let name = text.trim_start().strip_prefix("/skill:")?.split_whitespace().next()?;
        self.guarded(&[ToolCall::skill(name)], AskSource::SkillInput, &|_, _| false).await
    }

    /// Any internal error blocks the call.
    async fn guarded(
        &self,
        calls: &[ToolCall],
        source: AskSource,
        abstains: Abstains<'_>,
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
        abstains: Abstains<'_>,
        requester: &mut Requester,
    ) -> Option<Outcome> {
        let loaded = self.judge.own_policy();
        *requester = self.judge.requester(&loaded, &calls[0]);
        for call in &mut calls {
            if source == AskSource::ToolCall && !self.prep.is_registered(&call.tool) {
                return Some(Outcome::decided(Decision::refusal(format!(
                    "the tool `{}` is not registered",
                    call.tool
                ))));
            }
            let Some(extractor) = self.composer.extensions().extractor(&call.tool) else { continue };
            match extractor.paths(&call.input).await {
                Ok(paths) => call.paths.extend(paths),
                Err(error) => {
                    return Some(Outcome::decided(Decision::refusal(format!(
                        "the paths of `{}` are not known: {error}",
                        call.tool
                    ))));
                }
            }
        }
        let mut decision = self.judge.decide(&loaded, &calls, requester);
        let skills = self.prep.skills_read(&decision);
        if !skills.is_empty() {
            calls.extend(skills.into_iter().map(ToolCall::skill));
            decision = self.judge.decide(&loaded, &calls, requester);
            source = AskSource::SkillRead;
        }
        if abstains(&loaded.policy, &decision) {
            return None;
        }
        if decision.action() != Action::Ask {
            return Some(Outcome::decided(decision));
        }
        let ask =
            Ask { source, ..self.composer.compose(&loaded, &calls, &decision, requester.clone()).await };
        self.reporter.report(&Event::Waiting { call: &calls[0], ask: &ask });
        let cancelled = OnDrop::new(|| self.reporter.report(&Event::Withdrawn(&ask)));
        let ruling = self.rule_on(&ask).await;
        cancelled.disarm();
        Some(Outcome::ruled(decision, ask, ruling))
    }

    async fn rule_on(&self, ask: &Ask) -> Ruling {
        if self.register.as_ref().is_some_and(|register| register.take_approval(ask)) {
            return Ruling::allow();
        }
        let settled = async {
            // The rules have only just asked, so an answer that is ready at once needs no second look and no timer.
            yield_now().await;
            self.judge.grants().until(|| self.judge.settle(ask)).await
        };
        let mut ruling = first(settled, self.requester.request(ask)).await;
        match &mut ruling {
            // The answer may come from a process with another store.
            Ruling::Allow { remember, .. } => {
                remember.take_if(|remember| {
                    ask.person_only || self.judge.grants().remember(&ask.requester, remember).is_err()
                });
            }
            Ruling::Deny { .. } => {}
            _ => {
                if let Some(Err(error)) = self.register.as_ref().map(|register| register.keep(ask)) {
                    self.reporter.warn(&format!("the ask cannot be approved later: {error}"));
                }
            }
        }
        ruling
    }
}
