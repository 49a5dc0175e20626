//! A session's recorded authority: its policy, the restrictions above it, its yolo switch and its grants.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
use parking_lot::Mutex;
use sayso_domain::{PathProbe, ToolCall};

use crate::book::{Change, SharedBook};
use crate::grants::GrantKeeper;
use crate::ports::{Clock, PolicySource};
use crate::reporter::Reporter;
use crate::restrictions::{Heritage, restricted};
use crate::vocabulary::{LoadedPolicy, Requester};

/// How often a waiting ask looks at a source or a store that cannot say when it changes.
const RECHECK: Duration = Duration::from_millis(500);

#[derive(Default)]
struct Switches {
    agent: Option<String>,
    yolo: Option<bool>,
    /// By agent, so that a forwarded ask of one does not make another's policy seem new.
    adjusted: HashMap<Option<String>, Adjusted>,
}

/// A loaded policy with the inherited restrictions and the yolo switch applied.
struct Adjusted {
    /// The session's own policy, and then its restricted ancestors'.
    made_from: Vec<Arc<LoadedPolicy>>,
    policy: Arc<LoadedPolicy>,
}

/// Decides calls without asking anyone.
pub(crate) struct SessionJudge {
    source: Arc<dyn PolicySource>,
    heritage: Arc<Heritage>,
    probe: Arc<dyn PathProbe>,
    clock: Arc<dyn Clock>,
    grants: GrantKeeper,
    reporter: Arc<Reporter>,
    switches: Mutex<Switches>,
    book: SharedBook,
    host: Option<String>,
    person: Option<String>,
}

impl SessionJudge {
    /// A judge with no agent, whose yolo is as the policy says.
    pub(crate) fn new(
        source: Arc<dyn PolicySource>,
        heritage: Arc<Heritage>,
        probe: Arc<dyn PathProbe>,
        clock: Arc<dyn Clock>,
        grants: GrantKeeper,
    ) -> Self {
        let reporter = Arc::clone(&grants.reporter);
        let (switches, book) = Default::default();
        Self { source, heritage, probe, clock, grants, reporter, switches, book, host: None, person: None }
    }

    /// Names the program that the agent runs in, and whoever answers there.
    pub(crate) fn named(self, host: Option<String>, person: Option<String>) -> Self {
        Self { host, person, ..self }
    }

    /// Sets the agent whose files apply.
    pub(crate) fn set_agent(&self, agent: Option<String>) {
        self.switches.lock().agent = agent;
    }

    pub(crate) fn agent(&self) -> Option<String> {
        self.switches.lock().agent.clone()
    }

    pub(crate) fn set_yolo(&self, yolo: Option<bool>) {
        let mut switches = self.switches.lock();
        switches.yolo = yolo;
        switches.adjusted.clear();
        drop(switches);
        self.book.changed(Change::Policy);
    }

    pub(crate) fn grants(&self) -> &GrantKeeper {
        &self.grants
    }

    pub(crate) fn book(&self) -> &SharedBook {
        &self.book
    }

    pub(crate) fn probe(&self) -> &dyn PathProbe {
        &*self.probe
    }

    pub(crate) fn clock(&self) -> &dyn Clock {
        &*self.clock
    }

    pub(crate) fn reporter(&self) -> &Reporter {
        &self.reporter
    }

    /// The name of whoever answers in this session.
    pub(crate) fn person(&self) -> Option<&str> {
        self.person.as_deref()
    }

    /// The policy for the session's own agent.
    pub(crate) fn own_policy(&self) -> Arc<LoadedPolicy> {
        self.policy(self.agent())
    }

    pub(crate) fn policy(&self, agent: Option<String>) -> Arc<LoadedPolicy> {
        let loaded = self.source.current(agent.clone());
        self.reporter.follow(&loaded);
        let ancestors = self.heritage.restricted_ancestors();
        let mut switches = self.switches.lock();
        let yolo = switches.yolo.filter(|&yolo| yolo != loaded.policy.is_yolo());
        if yolo.is_none() && ancestors.is_empty() {
            return loaded;
        }
        let made_from = [std::slice::from_ref(&loaded), &ancestors].concat();
        let is_current =
            |known: &&Adjusted| known.made_from.iter().map(Arc::as_ptr).eq(made_from.iter().map(Arc::as_ptr));
        if let Some(known) = switches.adjusted.get(&agent).filter(is_current) {
            return Arc::clone(&known.policy);
        }
        let policy = restricted(&loaded.policy, &ancestors);
        let adjusted = Arc::new(LoadedPolicy {
            policy: yolo.map(|yolo| policy.with_yolo(yolo)).unwrap_or(policy),
            preferences: loaded.preferences.clone(),
            diagnostics: loaded.diagnostics.clone(),
            advice: loaded.advice.clone(),
        });
        switches.adjusted.insert(agent, Adjusted { made_from, policy: Arc::clone(&adjusted) });
        adjusted
    }

    pub(crate) fn requester(&self, loaded: &LoadedPolicy, call: &ToolCall) -> Requester {
        let workspace = loaded.policy.workspace();
        let cwd = call.cwd.clone().unwrap_or_else(|| workspace.cwd.clone());
        Requester {
            session: self.reporter.session().to_owned(),
            agent: self.agent(),
            root: workspace.root.clone(),
            cwd,
            host: self.host.clone(),
            branch: None,
        }
    }

    /// Yields whenever an ask of `agent` may be judged otherwise.
    pub(crate) fn changes(&self, agent: Option<String>) -> BoxStream<'static, Change> {
        let policy = self.source.changes(agent).unwrap_or_else(|| self.ticks());
        let grants = self.grants.store.changes().unwrap_or_else(|| self.ticks());
        futures::stream::select(policy.map(|()| Change::Policy), grants.map(|()| Change::Grants)).boxed()
    }

    fn ticks(&self) -> BoxStream<'static, ()> {
        let tick = |clock: Arc<dyn Clock>| async move {
            clock.sleep_until(clock.now() + RECHECK).await;
            Some(((), clock))
        };
        futures::stream::unfold(Arc::clone(&self.clock), tick).boxed()
    }
}
