//! Random trees of sessions, with inboxes, approvals, deaths and an unreliable transport, on a virtual clock.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use futures::future::RemoteHandle;
use futures::{FutureExt, StreamExt, TryStreamExt};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sayso_authority::memory::MemoryMailbox;
use sayso_authority::ports::PortError;
use sayso_authority::transport::{Deliveries, Delivery, Reply, Transport};
use sayso_authority::{Answer, Ask, GENERAL_INBOX, Lifetime, Outcome, Resolution, Role, Ruling, Session};
use sayso_domain::Action;

use crate::world::{Person, Plan, World};

const IDS: [&str; 6] = ["s0", "s1", "s2", "s3", "s4", "s5"];
const PROGRAMS: [&str; 3] = ["alpha", "beta", "gamma"];
const PATTERNS: [&str; 3] = ["alpha *", "beta *", "gamma *"];
/// The inbox's person comes after those of the sessions.
const INBOX: usize = IDS.len();

#[derive(Debug, Clone, Copy)]
enum Fault {
    Lost,
    Failed,
    Repeated,
}

type Faults = Arc<Mutex<Vec<Option<Fault>>>>;

struct Unreliable {
    mailbox: Arc<MemoryMailbox>,
    faults: Faults,
}

#[async_trait]
impl Transport for Unreliable {
    async fn has_server(&self, address: &str) -> bool {
        self.mailbox.has_server(address).await
    }

    async fn send(&self, address: &str, ask: &Ask) -> Result<Ruling, PortError> {
        self.mailbox.send(address, ask).await
    }

    async fn serve(&self, address: &str) -> Result<Deliveries, PortError> {
        let faults = self.faults.clone();
        let spoil = move |delivery: Delivery| {
            Delivery::new(delivery.ask, UnreliableReply { reply: delivery.reply, faults: faults.clone() })
        };
        Ok(self.mailbox.serve(address).await?.map_ok(spoil).boxed())
    }
}

struct UnreliableReply {
    reply: Box<dyn Reply>,
    faults: Faults,
}

#[async_trait]
impl Reply for UnreliableReply {
    async fn answer(&self, ruling: &Ruling) -> Result<(), PortError> {
        let fault = self.faults.lock().unwrap().pop().flatten();
        match fault {
            Some(Fault::Lost) => Ok(()),
            Some(Fault::Failed) => Err(PortError::new("disk full")),
            Some(Fault::Repeated) => {
                self.reply.answer(ruling).await?;
                self.reply.answer(&Ruling::allow()).await
            }
            None => self.reply.answer(ruling).await,
        }
    }

    async fn withdrawn(&self) {
        self.reply.withdrawn().await;
    }
}

#[derive(Debug, Clone)]
enum Step {
    Call {
        session: usize,
        program: usize,
    },
    Answer {
        person: usize,
        choice: Choice,
    },
    Cancel {
        call: usize,
    },
    Kill {
        session: usize,
    },
    OpenInbox {
        role: Role,
    },
    CloseInbox,
    /// A person approves a kept ask once, and its session makes the call twice more.
    ApproveAndRetry,
    Wait {
        millis: u64,
    },
}

#[derive(Debug, Clone, Copy)]
enum Choice {
    Deny,
    Once,
    Session,
}

fn step() -> impl Strategy<Value = Step> {
    let choice = prop::sample::select(&[Choice::Deny, Choice::Once, Choice::Once, Choice::Session][..]);
    let role = prop::sample::select(&[Role::Inbox, Role::PriorityInbox][..]);
    prop_oneof![
        6 => (0..IDS.len(), 0..PROGRAMS.len()).prop_map(|(session, program)| Step::Call { session, program }),
        7 => (0..=INBOX, choice).prop_map(|(person, choice)| Step::Answer { person, choice }),
        1 => (0..16_usize).prop_map(|call| Step::Cancel { call }),
        1 => (0..IDS.len()).prop_map(|session| Step::Kill { session }),
        1 => role.prop_map(|role| Step::OpenInbox { role }),
        1 => Just(Step::CloseInbox),
        2 => Just(Step::ApproveAndRetry),
        2 => prop_oneof![0..3000_u64, 500_000..700_000_u64].prop_map(|millis| Step::Wait { millis }),
    ]
}

#[derive(Debug, Clone)]
struct Node {
    /// How many places before it its parent stands.
    parent_distance: usize,
    has_person: bool,
    /// Its rule for each program.
    actions: [Action; 3],
}

fn node() -> impl Strategy<Value = Node> {
    let action = prop_oneof![1 => Just(Action::Allow), 6 => Just(Action::Ask), 1 => Just(Action::Deny)];
    (1..3_usize, prop::bool::weighted(0.4), prop::array::uniform3(action))
        .prop_map(|(parent_distance, has_person, actions)| Node { parent_distance, has_person, actions })
}

struct Call {
    session: usize,
    program: usize,
    command: String,
    /// `None` once it is cancelled.
    running: Option<RemoteHandle<Outcome>>,
}

type Serving = (Session, RemoteHandle<()>);

#[derive(Default)]
struct Simulation {
    world: World,
    nodes: Vec<Node>,
    faults: Faults,
    people: [Arc<Person>; INBOX + 1],
    /// Each session, and those above it.
    lines: Vec<Vec<usize>>,
    sessions: Vec<Option<Serving>>,
    inbox: Option<Serving>,
    calls: Vec<Call>,
    /// How many times a person has allowed each command.
    approvals: HashMap<String, usize>,
    refused: HashSet<String>,
    /// A session's id, and a pattern.
    granted: HashSet<(String, String)>,
}

impl Simulation {
    fn serve(&mut self, plan: Plan) -> Serving {
        let transport = Unreliable { mailbox: self.world.mailbox.clone(), faults: self.faults.clone() };
        self.world.serve(Plan { transport: Some(Arc::new(transport)), ..plan })
    }

    fn add(&mut self, node: Node) {
        let at = self.nodes.len();
        let parent = at.checked_sub(node.parent_distance);
        let above = parent.map(|parent| self.lines[parent].clone()).unwrap_or_default();
        self.lines.push([vec![at], above].concat());
        let rules = PATTERNS.into_iter().zip(node.actions).map(|(pattern, action)| ("bash", pattern, action));
        let session = self.serve(Plan {
            id: IDS[at],
            parent: parent.map(|parent| IDS[parent]),
            rules: rules.collect(),
            prompter: node.has_person.then(|| self.people[at].clone() as _),
            ..Plan::default()
        });
        self.sessions.push(Some(session));
        self.nodes.push(node);
    }

    fn call(&mut self, session: usize, program: usize, command: String) {
        if let Some((caller, _)) = &self.sessions[session] {
            let running = Some(self.world.shell(caller, &command));
            self.calls.push(Call { session, program, command, running });
        }
    }

    fn answer(&mut self, person: usize, choice: Choice) {
        let person = &self.people[person];
        let Some(ask) = person.showing() else { return };
        match choice {
            Choice::Deny => {
                self.refused.insert(ask.subject);
                person.answer(Answer::Deny(None));
            }
            Choice::Once => {
                *self.approvals.entry(ask.subject).or_default() += 1;
                person.answer(Answer::Once);
            }
            Choice::Session => {
                self.granted.insert((ask.requester.session, ask.grants[0].pattern.clone()));
                person.remember(Lifetime::Session);
            }
        }
    }

    fn approve_and_retry(&mut self) {
        let Some(ask) = self.world.register.kept.lock().unwrap().pop() else { return };
        let first = self.calls.iter().find(|call| call.command == ask.subject).unwrap();
        let Call { session, program, .. } = *first;
        self.world.register.approved.lock().unwrap().push(ask.identity);
        *self.approvals.entry(ask.subject.clone()).or_default() += 1;
        self.call(session, program, ask.subject.clone());
        self.call(session, program, ask.subject);
    }

    fn take(&mut self, step: Step) {
        match step {
            Step::Call { session, program } => {
                self.call(session, program, format!("{} {}", PROGRAMS[program], self.calls.len()));
            }
            Step::Answer { person, choice } => self.answer(person, choice),
            Step::Cancel { call } => {
                self.calls.iter_mut().skip(call).take(1).for_each(|it| it.running = None)
            }
            Step::Kill { session } => {
                self.sessions[session] = None;
                self.calls.iter_mut().filter(|call| call.session == session).for_each(|it| it.running = None);
            }
            Step::OpenInbox { role } => {
                let prompter = Some(self.people[INBOX].clone() as _);
                let plan = Plan { id: GENERAL_INBOX, role: Some(role), prompter, ..Plan::default() };
                self.inbox = Some(self.serve(plan));
            }
            Step::CloseInbox => self.inbox = None,
            Step::ApproveAndRetry => self.approve_and_retry(),
            Step::Wait { millis } => self.world.pass(Duration::from_millis(millis)),
        }
        self.world.pool.run_until_stalled();
    }

    /// A forwarded ask must end by itself. A person's own prompt waits for them, so they refuse those.
    fn wind_down(&mut self) {
        self.world.pass(Duration::from_secs(2400));
        while let Some(person) = self.people.iter().position(|person| person.showing().is_some()) {
            assert!(!self.people[person].showing().unwrap().is_forwarded(), "a prompt outlived its timeout");
            self.take(Step::Answer { person, choice: Choice::Deny });
        }
    }

    fn check(&mut self, call: Call) {
        let Call { session, program, command, running: Some(running) } = call else { return };
        let outcome = running.now_or_never();
        assert!(outcome.is_some(), "{command} never ended");
        let outcome = outcome.unwrap();
        if outcome.resolution() == Resolution::Denied {
            assert!(self.refused.contains(&command), "{command} was refused by nobody");
        }
        if !outcome.is_allowed() {
            return;
        }
        assert_ne!(self.nodes[session].actions[program], Action::Deny, "{command} passed a deny");
        let covers = |&above: &usize| {
            self.nodes[above].actions[program] == Action::Allow
                || self.granted.contains(&(IDS[above].to_owned(), PATTERNS[program].to_owned()))
        };
        if !self.lines[session].iter().any(covers) {
            let left = self.approvals.entry(command.clone()).or_default();
            assert!(*left > 0, "{command} ran more often than it was approved");
            *left -= 1;
        }
    }
}

fn config() -> Config {
    Config { cases: 400, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() }
}

fn fault() -> impl Strategy<Value = Option<Fault>> {
    prop::option::of(prop::sample::select(&[Fault::Lost, Fault::Failed, Fault::Repeated][..]))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_ask_ends_once_and_none_is_allowed_without_cover(
        nodes in prop::collection::vec(node(), IDS.len()),
        faults in prop::collection::vec(fault(), 0..8),
        steps in prop::collection::vec(step(), 1..50),
    ) {
        let mut simulation = Simulation { faults: Arc::new(Mutex::new(faults)), ..Simulation::default() };
        nodes.into_iter().for_each(|node| simulation.add(node));
        steps.into_iter().for_each(|step| simulation.take(step));
        simulation.wind_down();

        let ended = simulation.world.count(" Decided") + simulation.world.count(" Withdrawn");
        prop_assert_eq!(ended, simulation.calls.len());
        for call in std::mem::take(&mut simulation.calls) {
            simulation.check(call);
        }
        prop_assert!(simulation.world.mailbox.is_idle());
    }
}
