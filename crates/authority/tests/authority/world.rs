//! Wires sessions to in-memory adapters, and runs them on one thread.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use futures::FutureExt;
use futures::channel::oneshot;
use futures::executor::LocalPool;
use futures::future::RemoteHandle;
use futures::task::LocalSpawnExt;
use sayso_authority::memory::{CountingIds, MemoryGrants, MemoryMailbox, VirtualClock};
use sayso_authority::ports::{
    AskRegister, GrantStore, Observer, PolicySource, PortError, Prompter, ReviewLog, ToolRegistry, Unanswered,
};
use sayso_authority::transport::Transport;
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

/// Keeps asks, and the identities of the calls that have been approved once.
#[derive(Default)]
pub(crate) struct Register {
    pub kept: Mutex<Vec<Ask>>,
    pub approved: Mutex<Vec<String>>,
}

impl AskRegister for Register {
    fn keep(&self, Unanswered { ask, .. }: Unanswered<'_>) -> Result<(), PortError> {
        self.kept.lock().unwrap().push(ask.clone());
        Ok(())
    }

    fn take_approval(&self, ask: &Ask) -> bool {
        self.approved.lock().unwrap().extract_if(.., |identity| *identity == ask.identity).next().is_some()
    }
}

pub(crate) fn policy_of(rules: impl IntoIterator<Item = Rule>) -> LoadedPolicy {
    let mut workspace = Workspace::new("/project");
    workspace.guarded.push(".sayso".into());
    LoadedPolicy::new(Policy::compose(vec![Ruleset::from_iter(rules).into()], workspace))
}

#[derive(Default)]
pub(crate) struct Plan {
    pub id: &'static str,
    pub parent: Option<&'static str>,
    pub rules: Vec<(&'static str, &'static str, Action)>,
    pub preferences: Preferences,
    pub prompter: Option<Arc<dyn Prompter>>,
    pub more_rules: Vec<Rule>,
    pub source: Option<Arc<dyn PolicySource>>,
    pub role: Option<Role>,
    pub host_shows_asks: bool,
    pub unattended: bool,
    pub transport: Option<Arc<dyn Transport>>,
    pub observer: Option<Arc<dyn Observer>>,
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
    pub register: Arc<Register>,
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
        let rules = plan.rules.iter().map(|&(surface, pattern, action)| Rule::new(surface, pattern, action));
        let mut loaded = policy_of(rules.chain(plan.more_rules));
        loaded.preferences = plan.preferences;

        let policy = plan.source.unwrap_or_else(|| Arc::new(Arc::new(loaded)));
        let mut ports = Ports::new(policy, Arc::new(NoFiles), clock, self.ids.clone());
        ports.grants = plan.grants.unwrap_or(self.grants.clone());
        ports.transport = plan.transport.unwrap_or(self.mailbox.clone());
        ports.registry = self.registry.clone();
        ports.interface = plan.prompter.map(Interface::Prompter);
        ports.register = Some(self.register.clone());
        ports.log = plan.log;
        ports.tools = plan.tools;
        ports.observers = plan.observer.into_iter().chain([Arc::new(observer) as _]).collect();

        let mut description = Description::new(id);
        description.role = plan.role.unwrap_or(Role::Agent);
        description.host_shows_asks = plan.host_shows_asks;
        description.unattended = plan.unattended;
        if let Some(parent) = plan.parent {
            self.registry.register_child(id, Some(parent.to_owned()));
            description.lineage = Lineage::Child(parent.to_owned());
        }
        Session::assemble(description, ports)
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
