//! One call before one session's policy and grants.

use std::sync::Arc;

use sayso_domain::{Action, Basis, Confining, Decision, Finding, Grant, ToolCall, surface};

use crate::book::Input;
use crate::judge::SessionJudge;
use crate::ports::PortError;
use crate::vocabulary::{
    Ask, AskingPart, Decider, Evidence, Ground, Lifetime, LoadedPolicy, Owner, Requester, Ruling,
};

/// A call as it was judged. It is made once, and judged again only when the policy or its grants differ.
pub(crate) struct Case {
    pub loaded: Arc<LoadedPolicy>,
    pub requester: Requester,
    /// The decision without grants.
    by_rules: Decision,
    grants: Vec<(Owner, Grant)>,
    /// The decision with them, if there are any.
    by_grants: Option<Decision>,
}

impl Case {
    /// Reads and judges this session's own calls, of which there is at least one.
    pub(crate) fn open(judge: &SessionJudge, loaded: Arc<LoadedPolicy>, calls: &[ToolCall]) -> Self {
        let requester = judge.requester(&loaded, &calls[0]);
        let confinable = match calls {
            [call] if call.confining != Confining::No => Some(call),
            _ => None,
        };
        let by_rules = match confinable {
            Some(call) => loaded.policy.decide_confined(call, judge.probe(), &[]),
            None => loaded.policy.decide_all(calls, judge.probe(), &[]),
        };
        let mut case = Self { loaded, requester, by_rules, grants: Vec::new(), by_grants: None };
        if let Err(error) = case.apply_grants(judge, None) {
            judge.reporter().warn(&format!("no grants apply: {error}"));
        }
        // Only here: once a person has been asked, the call runs where the prompt said, whatever changes meanwhile.
        if let (Some(call), Some(by_grants)) = (confinable, &mut case.by_grants) {
            let grants: Vec<Grant> = case.grants.iter().map(|(_, grant)| grant.clone()).collect();
            *by_grants = case.loaded.policy.decide_confined(call, judge.probe(), &grants);
        }
        case
    }

    /// Judges another session's ask by the accesses that it was sent, if it has any.
    pub(crate) fn of_forwarded(judge: &SessionJudge, ask: &Ask) -> Option<Self> {
        if ask.accesses.is_empty() {
            return None;
        }
        let loaded = judge.policy(ask.requester.agent.clone());
        let by_rules = loaded.policy.judge(&ask.accesses, judge.probe(), &[]);
        let requester = ask.requester.clone();
        Some(Self { loaded, requester, by_rules, grants: Vec::new(), by_grants: None })
    }

    pub(crate) fn decision(&self) -> &Decision {
        self.by_grants.as_ref().unwrap_or(&self.by_rules)
    }

    pub(crate) fn into_decision(self) -> Decision {
        self.by_grants.unwrap_or(self.by_rules)
    }

    /// Whether only a person can allow the call, and only once.
    pub(crate) fn is_person_only(&self) -> bool {
        let decision = self.decision();
        decision.is_guarded() || decision.is_locked() || !self.loaded.policy.is_valid()
    }

    /// How long the call stays allowed by grants: the shortest life among those that it needs.
    pub(crate) fn granted_for(&self) -> Option<Lifetime> {
        let owner_of = |finding: &Finding| {
            let Basis::Grant(used) = &finding.basis else { return None };
            let holders = self.grants.iter().filter(|(_, grant)| grant.is_identical(used));
            holders.map(|(owner, _)| owner).max()
        };
        Some(match self.decision().findings().iter().filter_map(owner_of).min()? {
            Owner::Session(session) if *session == self.requester.session => Lifetime::Session,
            Owner::Session(_) => Lifetime::WholeSession,
            Owner::Project(_) => Lifetime::Project,
            Owner::User => Lifetime::Always,
        })
    }

    /// What the session makes of `ask` now. The policy is loaded again only if it may have changed.
    pub(crate) fn review(&mut self, judge: &SessionJudge, ask: &Ask, reloads: bool) -> Input {
        if reloads {
            let loaded = judge.policy(self.requester.agent.clone());
            if !Arc::ptr_eq(&loaded, &self.loaded) {
                self.by_rules = loaded.policy.judge(self.by_rules.accesses(), judge.probe(), &[]);
                self.loaded = loaded;
                self.grants.clear();
                self.by_grants = None;
            }
        }
        // A store that cannot be read grants nothing, and the requester has been warned of it.
        self.apply_grants(judge, Some(ask)).ok();
        match self.ruling(ask) {
            // A new grant must not admit what a change of policy, not yet noticed, refuses.
            Some(Ruling::Allow { by: Decider::Grant, .. }) if !reloads => self.review(judge, ask, true),
            Some(mut ruling) => {
                let evidence = Evidence {
                    session: Some(judge.reporter().session().to_owned()),
                    person: None,
                    lifetime: self.granted_for(),
                    grounds: Ground::of_decision(self.decision()),
                };
                if let Some(blank) = ruling.evidence_mut() {
                    *blank = evidence;
                }
                Input::Settled(ruling)
            }
            None => Input::StillOpen { person_only: self.is_person_only() },
        }
    }

    /// The grant store is read only if the rules ask, or the call is confined.
    ///
    /// A session that answers `waiting` saves its grants first, and then sends the answer. Only the answer says
    /// who gave it, so those grants do not end the wait.
    fn apply_grants(&mut self, judge: &SessionJudge, waiting: Option<&Ask>) -> Result<(), PortError> {
        let asks = self.by_rules.action() == Action::Ask;
        if !asks && self.by_rules.confinement().is_none() {
            return Ok(());
        }
        let mut found = judge.grants().applying(&self.requester, &self.by_rules);
        let counts = |(_, grant): &(Owner, Grant)| {
            let answers_it = waiting.is_some_and(|ask| grant.answers.as_ref() == Some(&ask.id));
            (asks || grant.opens_sandbox()) && !answers_it
        };
        found.iter_mut().for_each(|found| found.retain(counts));
        let current = found.as_deref().unwrap_or_default();
        let is_same =
            |(new, old): (&(Owner, Grant), &(Owner, Grant))| new.0 == old.0 && new.1.is_identical(&old.1);
        if current.len() != self.grants.len() || !current.iter().zip(&self.grants).all(is_same) {
            let grants: Vec<Grant> = current.iter().map(|(_, grant)| grant.clone()).collect();
            self.by_grants = Some(self.loaded.policy.judge(self.by_rules.accesses(), judge.probe(), &grants));
            self.grants = current.to_vec();
        }
        found.map(drop)
    }

    fn ruling(&self, ask: &Ask) -> Option<Ruling> {
        let decision = self.decision();
        let covers_ask = || {
            !ask.is_forwarded()
                || self.loaded.policy.is_yolo()
                || ask.parts.iter().all(|part| self.has_judged(ask, part))
        };
        match decision.action() {
            Action::Deny => Some(Ruling::deny_by(Decider::Policy, Some(decision.summary()))),
            Action::Allow if covers_ask() => {
                let by = if decision.used_yolo() {
                    Decider::Yolo
                } else if self.granted_for().is_some() {
                    Decider::Grant
                } else {
                    Decider::Policy
                };
                Some(Ruling::allow_by(by, None))
            }
            _ => None,
        }
    }

    /// Having no rule about a path is not allowing it, so a child's part needs a finding on the surface that
    /// asked.
    fn has_judged(&self, ask: &Ask, part: &AskingPart) -> bool {
        let Some(access) = ask.accesses.get(part.access) else { return false };
        let judges_effects = || {
            let mut rules = self.loaded.policy.scopes().iter().flat_map(|scope| scope.rules.iter());
            rules.any(|rule| rule.surface == surface::EFFECT)
        };
        let mut findings = self.decision().findings().iter().filter(|it| Arc::ptr_eq(access, &it.access));
        findings.any(|finding| match (finding.surface.as_str(), part.surface.as_str()) {
            (surface::EFFECT, surface::BASH) => true,
            (surface::BASH, surface::EFFECT) => judges_effects(),
            (judged, asked) => judged == asked,
        })
    }
}
