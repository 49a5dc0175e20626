//! The start and the end of each tool call, and `/skill:` input.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use sayso_domain::{Action, Decision, ToolCall, surface};
use scopeguard::ScopeGuard;

use super::composer::AskComposer;
use super::prep::AgentPrepHandler;
use super::recorder::{Recorder, Unrecorded};
use crate::case::Case;
use crate::host::HostFlow;
use crate::judge::SessionJudge;
use crate::ports::{ApprovalRequester, AskRegister};
use crate::reporter::Reporter;
use crate::vocabulary::{
    Ask, AskSource, CallEnd, CallKey, Event, Gating, LoadedPolicy, Outcome, Requester, Resolution, Silence,
    WhyLeft, identity,
};
use crate::waiting::{Origin, WaitingAsk};

const CAN_BE_UNDONE: &str =
    "`sayso undo` can put this back, except secrets, build folders and very large files";
const FAILED: &str = "the permission gate failed";

fn refusal(why: impl Into<String>) -> Outcome {
    Outcome::decided(Decision::refusal(why), None)
}

fn failure() -> Outcome {
    refusal(FAILED)
}

/// Decides each call once, and makes at most one ask of it.
#[derive(Clone)]
pub struct PermissionGateHandler {
    pub(crate) judge: Arc<SessionJudge>,
    pub(crate) prep: Arc<AgentPrepHandler>,
    pub(crate) composer: AskComposer,
    pub(crate) requester: Arc<dyn ApprovalRequester>,
    pub(crate) register: Option<Arc<dyn AskRegister>>,
    pub(crate) recorder: Recorder,
    pub(crate) reporter: Arc<Reporter>,
    pub(crate) host_shows_asks: bool,
    pub(crate) longest_wait: Option<Duration>,
}

impl PermissionGateHandler {
    /// Settles calls that run together or not at all. The first is the one that a prompt shows.
    pub(crate) async fn tool_calls(&self, calls: &[ToolCall]) -> Outcome {
        self.settle(calls, AskSource::ToolCall).await
    }

    /// Settles `/skill:NAME`, or returns `None` for any other input.
    pub async fn input(&self, text: &str) -> Option<Outcome> {
        let name = text.trim_start().strip_prefix("/skill:")?.split_whitespace().next()?;
        Some(self.settle(&[ToolCall::skill(name)], AskSource::SkillInput).await)
    }

    async fn settle(&self, calls: &[ToolCall], source: AskSource) -> Outcome {
        match self.gate(calls, source, None).await {
            Gating::Outcome(outcome) => outcome,
            Gating::Silence(_) => failure(),
        }
    }

    /// Every call starts here. Any internal error blocks it. Without a `flow`, none is left to a host.
    pub(crate) async fn gate(
        &self,
        calls: &[ToolCall],
        source: AskSource,
        flow: Option<&HostFlow<'_>>,
    ) -> Gating {
        let translated = self.translate(calls);
        let calls = translated.as_deref().unwrap_or(calls);
        let Some(call) = calls.first() else { return Gating::Outcome(failure()) };
        let mut requester = Requester { session: self.reporter.session().to_owned(), ..Requester::default() };
        let deciding = AssertUnwindSafe(async {
            match &translated {
                Ok(calls) => self.decide(calls.clone(), source, flow, &mut requester).await,
                Err(why) => Gating::Outcome(refusal(why)),
            }
        });
        let gating = deciding.catch_unwind().await.unwrap_or_else(|_| Gating::Outcome(failure()));
        let requester = &requester;
        self.reporter.report(&match &gating {
            Gating::Outcome(outcome) => Event::Decided { call, requester, outcome },
            Gating::Silence(silence) => Event::LeftToHost { call, requester, silence },
        });
        gating
    }

    /// Every call ends here, if the program that runs it says so.
    pub(crate) async fn end(&self, calls: &[ToolCall], end: &CallEnd) -> Option<String> {
        let calls = self.translate(calls).ok()?;
        let call = calls.first()?;
        let loaded = self.judge.own_policy();
        self.reporter.report(&Event::Ended { call, requester: &self.judge.requester(&loaded, call), end });
        if let Some(register) = self.register.as_ref().filter(|_| self.host_shows_asks) {
            register.note_ended(&CallKey::new(self.reporter.session(), call));
        }
        self.recorder.end(&loaded, call, end).await
    }

    pub(crate) fn port_published(&self, port: u16) {
        self.reporter.report(&Event::PortPublished { port });
    }

    pub(crate) fn sandbox_refused(&self, call: &ToolCall, note: &str) {
        let requester = &self.judge.requester(&self.judge.own_policy(), call);
        self.reporter.report(&Event::SandboxRefused { call, requester, note });
    }

    /// The calls in sayso's own words, or why they are blocked.
    fn translate(&self, calls: &[ToolCall]) -> Result<Vec<ToolCall>, String> {
        // A declaration may run the program's own code.
        let translated =
            std::panic::catch_unwind(AssertUnwindSafe(|| self.composer.extensions.translate(calls)));
        translated.map_err(|_| FAILED.to_owned())?.map_err(|bad| bad.to_string())
    }

    pub(crate) fn check(&self, calls: &[ToolCall], flow: &HostFlow<'_>) -> Option<Decision> {
        let Some(call) = calls.first() else { return Some(Decision::refusal("there is no call")) };
        let case = Case::open(&self.judge, self.judge.own_policy(), calls);
        self.why_left(call, &case, flow).is_none().then(|| case.into_decision())
    }

    fn why_left(&self, call: &ToolCall, case: &Case, flow: &HostFlow<'_>) -> Option<WhyLeft> {
        flow.why_left(call, case.decision(), &case.loaded.policy, self.host_shows_asks)
    }

    async fn decide(
        &self,
        mut calls: Vec<ToolCall>,
        mut source: AskSource,
        flow: Option<&HostFlow<'_>>,
        requester: &mut Requester,
    ) -> Gating {
        let loaded = self.judge.own_policy();
        *requester = self.judge.requester(&loaded, &calls[0]);
        for call in &mut calls {
            let tool = call.host_name.as_ref().filter(|name| self.composer.extensions.tool(name).is_some());
            let tool = tool.unwrap_or(&call.tool);
            if source == AskSource::ToolCall && !self.prep.is_registered(tool) {
                return Gating::Outcome(refusal(format!("the tool `{tool}` is not registered")));
            }
            if let Err(error) = self.composer.extensions.extract_paths(call).await {
                return Gating::Outcome(refusal(error.to_string()));
            }
        }
        for notice in self.composer.extensions.note_opaque(&calls, &loaded.policy) {
            self.reporter.warn(&notice.to_string());
        }
        let mut case = Case::open(&self.judge, loaded, &calls);
        let skills = self.prep.skills_read(case.decision());
        if !skills.is_empty() {
            calls.extend(skills.into_iter().map(ToolCall::skill));
            case = Case::open(&self.judge, case.loaded, &calls);
            source = AskSource::SkillRead;
        }
        let loaded = Arc::clone(&case.loaded);
        if let Some(reason) = flow.and_then(|flow| self.why_left(&calls[0], &case, flow)) {
            if reason != WhyLeft::Bookkeeping {
                self.record(&loaded, &calls, case.decision(), false).await;
            }
            return Gating::Silence(Silence { decision: case.into_decision(), reason });
        }
        let ask = match case.decision().action() {
            Action::Ask => self.compose(&case, &calls).await,
            Action::Deny => return Gating::Outcome(Outcome::decided(case.into_decision(), None)),
            Action::Allow => match self.record_or_object(&case, &calls).await {
                None => {
                    let granted_for = case.granted_for();
                    return Gating::Outcome(Outcome::decided(case.into_decision(), granted_for));
                }
                Some(why) if flow.is_some() && self.host_shows_asks => {
                    self.reporter.warn(&why);
                    let decision = case.into_decision();
                    return Gating::Silence(Silence { decision, reason: WhyLeft::NoSnapshot });
                }
                // No rule can settle this ask: they have all allowed the call already.
                Some(why) => self.composer.compose(&case, &calls).await.because(&why),
            },
        };
        let step = flow.and_then(|flow| self.step(flow.step_of?, case.decision()));
        let outcome = self.ask(&calls[0], case, Ask { source, ..ask }, step).await;
        if flow.is_some() && outcome.is_allowed() {
            self.approve_steps(&calls, outcome.decision());
        }
        let is_shown_by_host = outcome.resolution() == Resolution::ShownByHost;
        if let Some((register, ask)) = self.register.as_ref().zip(outcome.ask()).filter(|_| is_shown_by_host)
        {
            register.note_shown(&CallKey::new(self.reporter.session(), &calls[0]), ask);
        }
        if outcome.is_allowed() || is_shown_by_host {
            self.record(&loaded, &calls, outcome.decision(), is_shown_by_host).await;
        }
        Gating::Outcome(outcome)
    }

    /// Takes the snapshot before a call that may run whether or not that works.
    async fn record(
        &self,
        loaded: &Arc<LoadedPolicy>,
        calls: &[ToolCall],
        decision: &Decision,
        awaits_answer: bool,
    ) {
        if let Err(Unrecorded { why, .. }) = self.recorder.begin(loaded, calls, decision, awaits_answer).await
        {
            self.reporter.warn(&why);
        }
    }

    /// Takes the snapshot before a call that the rules allow, or says why it must not run unasked after all.
    ///
    /// Code runs confined with no prompt only because what it changes can be undone.
    async fn record_or_object(&self, case: &Case, calls: &[ToolCall]) -> Option<String> {
        let decision = case.decision();
        let Unrecorded { why, runs_code } =
            self.recorder.begin(&case.loaded, calls, decision, false).await.err()?;
        let is_chosen = case.loaded.policy.is_yolo() || case.granted_for().is_some();
        if runs_code && decision.confinement().is_some() && !is_chosen {
            return Some(why);
        }
        self.reporter.warn(&why);
        None
    }

    async fn compose(&self, case: &Case, calls: &[ToolCall]) -> Ask {
        let mut ask = self.composer.compose(case, calls).await;
        if self.recorder.could_undo_discarding(&case.loaded, calls, case.decision()).await {
            ask.notes.push(CAN_BE_UNDONE.to_owned());
        }
        ask
    }

    async fn ask(&self, call: &ToolCall, case: Case, ask: Ask, step: Option<String>) -> Outcome {
        self.reporter.report(&Event::Waiting { call, ask: &ask });
        let cancelled = scopeguard::guard(&ask, |ask| self.reporter.report(&Event::Withdrawn(ask)));
        let decision = case.decision().clone();
        let deadline = self.longest_wait.map(|longest| ask.created_at.saturating_add(longest));
        let origin = Origin::Own { register: self.register.as_deref(), deadline, step };
        let waiting = WaitingAsk {
            judge: &self.judge,
            requester: &*self.requester,
            ask: &ask,
            case: (decision.action() == Action::Ask).then_some(case),
            origin,
        };
        let ended = waiting.run(std::future::pending()).await;
        ScopeGuard::into_inner(cancelled);
        ended.map_or_else(failure, |(ruling, is_kept)| Outcome::ruled(decision, ask, ruling, is_kept))
    }

    fn step(&self, call_id: &str, decision: &Decision) -> Option<String> {
        identity::of_step(self.reporter.session(), call_id, decision.accesses())
    }

    /// A command was allowed together with the files of a tool inside it, which the host will gate again.
    fn approve_steps(&self, calls: &[ToolCall], decision: &Decision) {
        if let [command, _, ..] = calls
            && command.tool == surface::BASH
            && let Some(step) = command.id.as_deref().and_then(|id| self.step(id, decision))
            && let Some(register) = &self.register
        {
            register.approve_step(&step);
        }
    }
}
