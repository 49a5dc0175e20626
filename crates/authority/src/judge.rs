//! A session's recorded authority: its policy, its yolo switch and its grants.

use std::sync::Arc;

use parking_lot::Mutex;
use sayso_domain::{Action, Basis, Decision, PathProbe, ToolCall};

use crate::ports::PolicySource;
use crate::{Ask, Decider, GrantKeeper, LoadedPolicy, Reporter, Requester, Ruling};

#[derive(Default)]
struct Switches {
    agent: Option<String>,
    yolo: Option<bool>,
    /// A loaded policy, and the same with the yolo switch applied.
    switched: Option<(Arc<LoadedPolicy>, Arc<LoadedPolicy>)>,
}

/// Decides calls without asking anyone.
pub struct SessionJudge {
    source: Arc<dyn PolicySource>,
    probe: Arc<dyn PathProbe>,
    grants: Arc<GrantKeeper>,
    reporter: Arc<Reporter>,
    switches: Mutex<Switches>,
}

impl SessionJudge {
    /// A judge with no agent, whose yolo is as the policy says.
    pub fn new(
        source: Arc<dyn PolicySource>,
        probe: Arc<dyn PathProbe>,
        grants: Arc<GrantKeeper>,
        reporter: Arc<Reporter>,
    ) -> Self {
        Self { source, probe, grants, reporter, switches: Mutex::default() }
    }

    /// Sets the agent whose files apply.
    pub fn set_agent(&self, agent: Option<String>) {
        self.switches.lock().agent = agent;
    }

    pub(crate) fn agent(&self) -> Option<String> {
        self.switches.lock().agent.clone()
    }

    pub(crate) fn set_yolo(&self, yolo: Option<bool>) {
        let mut switches = self.switches.lock();
        (switches.yolo, switches.switched) = (yolo, None);
    }

    pub(crate) fn grants(&self) -> &GrantKeeper {
        &self.grants
    }

    /// The policy for the session's own agent.
    pub(crate) fn own_policy(&self) -> Arc<LoadedPolicy> {
        self.policy(self.agent())
    }

    pub(crate) fn policy(&self, agent: Option<String>) -> Arc<LoadedPolicy> {
        let loaded = self.source.current(agent);
        self.reporter.follow(&loaded.preferences);
        let mut switches = self.switches.lock();
        let Some(yolo) = switches.yolo.filter(|&yolo| yolo != loaded.policy.is_yolo()) else { return loaded };
        if let Some((_, switched)) = switches.switched.as_ref().filter(|(base, _)| Arc::ptr_eq(base, &loaded))
        {
            return Arc::clone(switched);
        }
        let switched = Arc::new(LoadedPolicy {
            policy: loaded.policy.with_yolo(yolo),
            preferences: loaded.preferences.clone(),
            diagnostics: loaded.diagnostics.clone(),
        });
        switches.switched = Some((loaded, Arc::clone(&switched)));
        switched
    }

    pub(crate) fn requester(&self, loaded: &LoadedPolicy, call: &ToolCall) -> Requester {
        let workspace = loaded.policy.workspace();
        let cwd = call.cwd.clone().unwrap_or_else(|| workspace.cwd.clone());
        Requester {
            session: self.reporter.session().to_owned(),
            agent: self.agent(),
            root: workspace.root.clone(),
            cwd,
        }
    }

    /// The grant store is read only if the rules ask.
    pub(crate) fn decide(
        &self,
        loaded: &LoadedPolicy,
        calls: &[ToolCall],
        requester: &Requester,
    ) -> Decision {
        let decision = loaded.policy.decide_all(calls, &*self.probe, &[]);
        if decision.action() != Action::Ask {
            return decision;
        }
        match self.grants.applying(requester) {
            Ok(grants) if !grants.is_empty() => {
                loaded.policy.judge(decision.accesses(), &*self.probe, &grants)
            }
            Ok(_) => decision,
            Err(error) => {
                self.reporter.warn(&format!("no grants apply: {error}"));
                decision
            }
        }
    }

    /// What this session's rules, grants and yolo make of an ask, if they settle it.
    pub(crate) fn settle(&self, ask: &Ask) -> Option<Ruling> {
        if ask.accesses.is_empty() {
            return None;
        }
        let loaded = self.policy(ask.requester.agent.clone());
        let grants = self.grants.applying(&ask.requester).unwrap_or_default();
        let decision = loaded.policy.judge(&ask.accesses, &*self.probe, &grants);
        // Having no rule about a path is not allowing it: each part needs an allow on the surface that asked.
        let answers = |part: &crate::AskingPart| {
            let same_access = |finding: &&sayso_domain::Finding| {
                ask.accesses.get(part.access).is_some_and(|access| Arc::ptr_eq(access, &finding.access))
            };
            decision.findings().iter().filter(same_access).any(|finding| finding.surface == part.surface)
        };
        let granted = decision.findings().iter().any(|finding| matches!(finding.basis, Basis::Grant(_)));
        match decision.action() {
            Action::Deny => Some(Ruling::Deny { by: Decider::Policy, reason: Some(decision.summary()) }),
            Action::Allow
                if !ask.person_only && (ask.parts.iter().all(answers) || loaded.policy.is_yolo()) =>
            {
                let by = if decision.used_yolo() {
                    Decider::Yolo
                } else if granted {
                    Decider::Grant
                } else {
                    Decider::Policy
                };
                Some(Ruling::Allow { by, remember: None })
            }
            _ => None,
        }
    }
}
