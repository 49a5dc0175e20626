//! Random trees of sessions, with late, lost and repeated answers, and sessions that die.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::FutureExt;
use futures::stream::BoxStream;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sayso_authority::memory::MemoryMailbox;
use sayso_authority::ports::{Inbox, PortError};
use sayso_authority::{Answer, Ask, Lifetime, Resolution, Ruling};
use sayso_domain::Action;

use crate::world::{Person, Plan, World};

const IDS: [&str; 6] = ["s0", "s1", "s2", "s3", "s4", "s5"];
const PROGRAMS: [&str; 3] = ["alpha", "beta", "gamma"];
const PATTERNS: [&str; 3] = ["alpha *", "beta *", "gamma *"];

#[derive(Debug, Clone, Copy)]
enum Fault {
    Lost,
    Failed,
    Repeated,
}

/// Mistreats answers as its list of faults says.
struct Unreliable(Arc<MemoryMailbox>, Mutex<Vec<Option<Fault>>>);

impl Inbox for Unreliable {
    fn open(&self, address: &str) -> Result<BoxStream<'static, ()>, PortError> {
        self.0.open(address)
    }

    fn close(&self, address: &str) {
        self.0.close(address);
    }

    fn waiting(&self, address: &str) -> Vec<String> {
        self.0.waiting(address)
    }

    fn claim(&self, address: &str, id: &str) -> Result<Option<Ask>, PortError> {
        self.0.claim(address, id)
    }

    fn is_wanted(&self, address: &str, id: &str) -> bool {
        self.0.is_wanted(address, id)
    }

    fn answer(&self, address: &str, id: &str, ruling: &Ruling) -> Result<(), PortError> {
        match self.1.lock().unwrap().pop().flatten() {
            Some(Fault::Lost) => Ok(()),
            Some(Fault::Failed) => Err(PortError::new("disk full")),
            Some(Fault::Repeated) => {
                self.0.answer(address, id, ruling).and(self.0.answer(address, id, &Ruling::allow()))
            }
            None => self.0.answer(address, id, ruling),
        }
    }

    fn release(&self, address: &str, id: &str) {
        self.0.release(address, id);
    }
}

#[derive(Debug, Clone)]
enum Step {
    Call { session: usize, program: usize },
    Answer { session: usize, choice: u8 },
    Cancel { call: usize },
    Kill { session: usize },
    Wait { millis: u64 },
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        5 => (0..IDS.len(), 0..PROGRAMS.len()).prop_map(|(session, program)| Step::Call { session, program }),
        6 => (0..IDS.len(), 0..4_u8).prop_map(|(session, choice)| Step::Answer { session, choice }),
        1 => (0..16_usize).prop_map(|call| Step::Cancel { call }),
        1 => (0..IDS.len()).prop_map(|session| Step::Kill { session }),
        2 => prop_oneof![0..3000_u64, 500_000..700_000_u64].prop_map(|millis| Step::Wait { millis }),
    ]
}

/// A session: how far back its parent is, whether it has a person, and its rule for each program.
fn node() -> impl Strategy<Value = (usize, bool, [Action; 3])> {
    let action = prop_oneof![1 => Just(Action::Allow), 6 => Just(Action::Ask), 1 => Just(Action::Deny)];
    (1..3_usize, prop::bool::weighted(0.5), prop::array::uniform3(action))
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_ask_ends_once_and_none_is_allowed_without_cover(
        nodes in prop::collection::vec(node(), IDS.len()),
        faults in prop::collection::vec(prop::option::of(prop::sample::select(&[Fault::Lost, Fault::Failed, Fault::Repeated][..])), 0..8),
        steps in prop::collection::vec(step(), 1..40),
    ) {
        let mut world = World::default();
        let inbox = Arc::new(Unreliable(world.mailbox.clone(), Mutex::new(faults)));
        let people = IDS.map(|_| Arc::new(Person::default()));
        let (mut lines, mut sessions): (Vec<Vec<usize>>, Vec<_>) = (Vec::new(), Vec::new());
        for (at, (back, is_attended, actions)) in nodes.iter().enumerate() {
            let parent = at.checked_sub(*back).filter(|&parent| lines[parent].len() <= 4);
            lines.push([at].into_iter().chain(parent.iter().flat_map(|&parent| lines[parent].clone())).collect());
            sessions.push(Some(world.serve(Plan {
                id: IDS[at],
                parent: parent.map(|parent| IDS[parent]),
                rules: PATTERNS.iter().zip(actions).map(|(pattern, action)| ("bash", *pattern, *action)).collect(),
                prompter: is_attended.then(|| people[at].clone() as _),
                inbox: Some(inbox.clone()),
                ..Plan::default()
            })));
        }

        let (mut calls, mut approved, mut refused, mut granted) = (Vec::new(), HashSet::new(), HashSet::new(), HashSet::new());
        for step in steps {
            match step {
                Step::Call { session, program } => {
                    let command = format!("{} {}", PROGRAMS[program], calls.len());
                    let Some((caller, _)) = &sessions[session] else { continue };
                    calls.push((session, program, Some(world.shell(caller, &command)), command));
                }
                Step::Answer { session, choice } => {
                    let Some(ask) = people[session].showing() else { continue };
                    if choice == 0 {
                        refused.insert(ask.subject);
                        people[session].answer(Answer::Deny(None));
                    } else if choice == 1 {
                        granted.insert((ask.requester.session.clone(), ask.grants[0].pattern.clone()));
                        people[session].remember(Lifetime::Session);
                    } else {
                        approved.insert(ask.subject);
                        people[session].answer(Answer::Once);
                    }
                }
                Step::Cancel { call } => calls.iter_mut().skip(call).take(1).for_each(|call| call.2 = None),
                Step::Kill { session } => {
                    sessions[session] = None;
                    calls.iter_mut().filter(|call| call.0 == session).for_each(|call| call.2 = None);
                }
                Step::Wait { millis } => world.pass(Duration::from_millis(millis)),
            }
            world.pool.run_until_stalled();
        }
        // A forwarded ask must end by itself. A person's own prompt waits for them, so they refuse those.
        world.pass(Duration::from_secs(1200));
        while let Some((person, ask)) = people.iter().find_map(|person| Some((person, person.showing()?))) {
            prop_assert!(!ask.is_forwarded(), "a prompt outlived its timeout");
            refused.insert(ask.subject);
            person.answer(Answer::Deny(None));
            world.pool.run_until_stalled();
        }

        prop_assert_eq!(world.count(" Decided") + world.count(" Withdrawn"), calls.len());
        for (session, program, call, command) in calls {
            let Some(call) = call else { continue };
            let outcome = call.now_or_never();
            prop_assert!(outcome.is_some(), "{command} never ended");
            let outcome = outcome.unwrap();
            let by_rule = nodes[session].2[program] != Action::Deny && lines[session].iter().any(|&above| nodes[above].2[program] == Action::Allow);
            let by_grant = lines[session].iter().any(|&above| granted.contains(&(IDS[above].to_owned(), PATTERNS[program].to_owned())));
            prop_assert!(!outcome.is_allowed() || by_rule || by_grant || approved.contains(&command), "{command} had no cover");
            prop_assert!(outcome.resolution() != Resolution::Denied || refused.contains(&command), "{command} was refused by nobody");
        }
        prop_assert!(IDS.iter().all(|id| world.mailbox.waiting(id).is_empty()));
    }
}
