//! Wires sessions to in-memory adapters, and runs them on one thread.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use futures::FutureExt;
use futures::channel::oneshot;
use futures::executor::LocalPool;
use futures::future::RemoteHandle;
use futures::task::LocalSpawnExt;
use sayso_authority::memory::{CountingIds, MemoryGrants, MemoryMailbox, VirtualClock};
use sayso_authority::ports::{GrantStore, Inbox, Outbox, PortError, Prompter, ReviewLog, ToolRegistry};
use sayso_authority::*;
use sayso_domain::{Action, NoFiles, Policy, Rule, Ruleset, ToolCall, Workspace};

/// Someone who sees prompts, and answers when a test says so.
#[derive(Default)]
pub(crate) struct Person {
    prompts: Mutex<Vec<(Ask, Option<oneshot::Sender<Answer>>)>>,
    pub warnings: Mutex<Vec<String>>,
}

#[async_trait]
impl Prompter for Person {
    async fn prompt(&self, ask: &Ask, _: &Preferences) -> Result<Answer, PortError> {
        let (sender, answer) = oneshot::channel();
        self.prompts.lock().unwrap().push((ask.clone(), Some(sender)));
        answer.await.map_err(PortError::new)
    }

    fn warn(&self, message: &str) {
        self.warnings.lock().unwrap().push(message.to_owned());
    }
}

impl Person {
    pub(crate) fn times_prompted(&self) -> usize {
        self.prompts.lock().unwrap().len()
    }

    pub(crate) fn showing(&self) -> Option<Ask> {
        let prompts = self.prompts.lock().unwrap();
        prompts
            .iter()
            .find(|(_, sender)| sender.as_ref().is_some_and(|sender| !sender.is_canceled()))
            .map(|(ask, _)| ask.clone())
    }

    pub(crate) fn answer(&self, answer: Answer) {
        let mut prompts = self.prompts.lock().unwrap();
        let sender =
            prompts.iter_mut().find_map(|(_, sender)| sender.take_if(|sender| !sender.is_canceled()));
        sender.unwrap().send(answer).unwrap();
    }

    pub(crate) fn remember(&self, lifetime: Lifetime) {
        self.answer(Answer::Remember(Remember::new(lifetime, self.showing().unwrap().grants)));
    }
}

#[derive(Default)]
pub(crate) struct Plan {
    pub id: &'static str,
    pub parent: Option<&'static str>,
    pub rules: Vec<(&'static str, &'static str, Action)>,
    pub preferences: Preferences,
    pub prompter: Option<Arc<dyn Prompter>>,
    pub outbox: Option<Arc<dyn Outbox>>,
    pub inbox: Option<Arc<dyn Inbox>>,
    pub grants: Option<Arc<dyn GrantStore>>,
    pub log: Option<Arc<dyn ReviewLog>>,
    pub tools: Option<Arc<dyn ToolRegistry>>,
}

pub(crate) fn child_of(parent: &'static str, id: &'static str) -> Plan {
    Plan { id, parent: Some(parent), ..Plan::default() }
}

pub(crate) fn attended(id: &'static str, person: &Arc<Person>) -> Plan {
    Plan { id, prompter: Some(person.clone()), ..Plan::default() }
}

#[derive(Default)]
pub(crate) struct World {
    pub pool: LocalPool,
    pub clock: Arc<VirtualClock>,
    pub mailbox: Arc<MemoryMailbox>,
    pub registry: Arc<SessionRegistry>,
    /// Each event's session and kind, with the text of a warning.
    pub events: Arc<Mutex<Vec<String>>>,
    grants: Arc<MemoryGrants>,
    ids: Arc<CountingIds>,
}

impl World {
    pub(crate) fn session(&self, plan: Plan) -> Session {
        let (id, clock, events) = (plan.id, self.clock.clone(), self.events.clone());
        let observer = move |event: &Event<'_>| {
            let kind = format!("{event:?}").split(['(', ' ']).next().unwrap().to_owned();
            events.lock().unwrap().push(if let Event::Warning(text) = event {
                format!("{id} {kind} {text}")
            } else {
                format!("{id} {kind}")
            });
        };
        let mut workspace = Workspace::new("/project");
        workspace.guarded.push(".sayso".into());
        let rules: Ruleset = plan
            .rules
            .iter()
            .map(|&(surface, pattern, action)| Rule::new(surface, pattern, action))
            .collect();
        let mut loaded = LoadedPolicy::new(Policy::compose(vec![rules.into()], workspace));
        loaded.preferences = plan.preferences;

        let reporter = Arc::new(Reporter::new(id, plan.log, vec![Arc::new(observer)]));
        let grants = Arc::new(GrantKeeper::new(
            plan.grants.unwrap_or(self.grants.clone()),
            clock.clone(),
            reporter.clone(),
        ));
        let judge = Arc::new(SessionJudge::new(
            Arc::new(Arc::new(loaded)),
            Arc::new(NoFiles),
            grants,
            reporter.clone(),
        ));
        let extensions = Arc::new(Extensions::default());
        let service = PermissionService::new(judge.clone(), extensions.clone());
        let outbox = plan.outbox.unwrap_or(self.mailbox.clone());
        let forward = |to: &str| {
            Arc::new(ParentAuthorizer::new(
                to,
                outbox.clone(),
                judge.clone(),
                clock.clone(),
                reporter.clone(),
            )) as Arc<dyn Authorizer>
        };
        let local = plan.prompter.map(|prompter| {
            Arc::new(LocalUserAuthorizer::new(prompter, judge.clone(), clock.clone(), reporter.clone())) as _
        });
        let fallbacks = local
            .into_iter()
            .chain([forward(GENERAL_INBOX), Arc::new(DenyingAuthorizer::new("nobody is here"))])
            .collect();
        let escalator = Arc::new(ApprovalEscalator::new(
            plan.parent.map(forward),
            fallbacks,
            extensions.clone(),
            judge.clone(),
            reporter.clone(),
        ));
        let inbox = plan.inbox.unwrap_or(self.mailbox.clone());
        let server = ForwardedRequestServer::new(
            vec![id.into()],
            inbox,
            Some(judge.clone()),
            escalator.clone(),
            clock.clone(),
            reporter.clone(),
        );
        let manager = ForwardingManager::new(Arc::new(server), clock.clone());
        if plan.parent.is_some() {
            self.registry.register_child(id, plan.parent.map(str::to_owned));
        }
        let detection = Arc::new(SubagentDetection::new(self.registry.clone(), Arc::new(BTreeMap::new())));
        let prep = Arc::new(AgentPrepHandler::new(service.clone(), plan.tools));
        let composer = AskComposer::new(self.ids.clone(), clock, Arc::new(NoFiles), extensions);
        let gate =
            PermissionGateHandler::new(judge, prep.clone(), composer, escalator, None, reporter.clone());
        Session::new(
            id.into(),
            service.clone(),
            gate,
            prep,
            SessionLifecycleHandler::new(service, self.registry.clone(), detection, Some(manager), reporter),
        )
    }

    /// Dropping the handle drops the future, as the death of its process would.
    pub(crate) fn spawn<T: 'static>(&mut self, future: impl Future<Output = T> + 'static) -> RemoteHandle<T> {
        let handle = self.pool.spawner().spawn_local_with_handle(future).unwrap();
        self.pool.run_until_stalled();
        handle
    }

    pub(crate) fn serve(&mut self, plan: Plan) -> (Session, RemoteHandle<()>) {
        let session = self.session(plan);
        let serving = self.spawn(session.start().serving);
        (session, serving)
    }

    pub(crate) fn call(&mut self, session: &Session, call: ToolCall) -> RemoteHandle<Outcome> {
        let session = session.clone();
        self.spawn(async move { session.gate(&call).await })
    }

    pub(crate) fn shell(&mut self, session: &Session, command: &str) -> RemoteHandle<Outcome> {
        self.call(session, ToolCall::shell(command))
    }

    /// How the call has ended by now, if it has.
    pub(crate) fn ended(&mut self, call: &mut RemoteHandle<Outcome>) -> Option<Resolution> {
        self.pool.run_until_stalled();
        call.now_or_never().map(|outcome| outcome.resolution())
    }

    /// How a call ends that needs no answer from a person.
    pub(crate) fn settles(&mut self, session: &Session, command: &str) -> Option<Resolution> {
        let mut call = self.shell(session, command);
        self.ended(&mut call)
    }

    pub(crate) fn pass(&mut self, time: Duration) {
        for _ in 0..8 {
            self.pool.run_until_stalled();
            self.clock.advance(time / 8);
        }
        self.pool.run_until_stalled();
    }

    pub(crate) fn count(&self, event: &str) -> usize {
        self.events.lock().unwrap().iter().filter(|seen| seen.contains(event)).count()
    }
}
