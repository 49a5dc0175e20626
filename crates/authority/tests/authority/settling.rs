//! What may end a waiting ask, and the evidence that it leaves.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt};
use sayso_authority::ports::{MockGrantStore, PolicySource};
use sayso_authority::{
    Answer, Event, GENERAL_INBOX, Lifetime, LoadedPolicy, MockAuthorizer, Remember, Resolution, Role, Ruling,
};
use sayso_domain::Action::{Allow, Ask, Deny};
use sayso_domain::{Grant, Rule, Source, ToolCall};

use crate::world::{Person, Plan, World, attended, child_of, policy_of};

/// A policy that a test replaces, and that counts how often it is asked for.
struct Editable {
    loaded: Mutex<Arc<LoadedPolicy>>,
    watchers: Mutex<Vec<UnboundedSender<()>>>,
    loads: AtomicUsize,
}

impl Editable {
    fn new() -> Arc<Self> {
        let loaded = Mutex::new(Arc::new(policy_of([])));
        Arc::new(Self { loaded, watchers: Mutex::default(), loads: AtomicUsize::new(0) })
    }

    fn set_unnoticed(&self, rule: Rule) {
        *self.loaded.lock().unwrap() = Arc::new(policy_of([rule]));
    }

    fn set(&self, rule: Rule) {
        self.set_unnoticed(rule);
        self.watchers.lock().unwrap().retain(|watcher| watcher.unbounded_send(()).is_ok());
    }
}

impl PolicySource for Editable {
    fn current(&self, _agent: Option<String>) -> Arc<LoadedPolicy> {
        self.loads.fetch_add(1, Ordering::Relaxed);
        self.loaded.lock().unwrap().clone()
    }

    fn changes(&self, _agent: Option<String>) -> Option<BoxStream<'static, ()>> {
        let (watcher, changes) = unbounded();
        self.watchers.lock().unwrap().push(watcher);
        Some(changes.boxed())
    }
}

fn locked_ask() -> Rule {
    Rule::new("bash", "make *", Ask).locked()
}

#[test]
fn a_waiting_ask_loads_no_policy_until_it_changes_and_then_meets_it() {
    for (action, ending) in [(Deny, Resolution::PolicyDenied), (Allow, Resolution::PolicyAllowed)] {
        let mut world = World::default();
        let person = Arc::new(Person::default());
        let policy = Editable::new();
        let session = world.session(Plan { source: Some(policy.clone()), ..attended("s", &person) });
        let mut call = world.shell(&session, "make");
        let loads = policy.loads.load(Ordering::Relaxed);
        world.pass(Duration::from_secs(3600));
        assert_eq!(policy.loads.load(Ordering::Relaxed), loads);
        policy.set(Rule::new("bash", "*", action));
        assert_eq!(world.ended(&mut call), Some(ending));
        assert_eq!(person.showing(), None);
    }
}

#[test]
fn an_allow_meets_the_policy_as_it_stands_in_each_session_and_a_refused_one_saves_nothing() {
    for is_parents in [false, true] {
        let mut world = World::default();
        let person = Arc::new(Person::default());
        let policies = [Editable::new(), Editable::new()];
        let (parent, _serving) =
            world.serve(Plan { source: Some(policies[1].clone()), ..attended("p", &person) });
        let child = world.session(Plan { source: Some(policies[0].clone()), ..child_of("p", "c") });
        let mut call = world.shell(&child, "make");
        policies[usize::from(is_parents)].set_unnoticed(Rule::new("bash", "make", Deny));
        person.remember(Lifetime::Always);
        assert_eq!(world.ended(&mut call), Some(Resolution::PolicyDenied));
        if is_parents {
            assert_eq!(parent.service().check(&ToolCall::shell("make all")).action(), Ask);
        }
    }
}

#[test]
fn a_locked_ask_is_answered_by_no_rule_yolo_link_or_grant_above_it() {
    let mut world = World::default();
    let person = Arc::new(Person::default());
    let mut plan = Plan { rules: vec![("*", "*", Allow)], ..attended("p", &person) };
    plan.preferences.authorizer_chain = vec!["lax".into()];
    let (parent, _serving) = world.serve(plan);
    parent.set_yolo(Some(true));
    let mut link = MockAuthorizer::new();
    link.expect_authorize().returning(|_| Ruling::allow());
    parent.service().register_link("lax", Arc::new(link)).unwrap();
    let child = world.session(Plan { more_rules: vec![locked_ask()], ..child_of("p", "c") });
    for _ in 0..2 {
        let mut call = world.shell(&child, "make a");
        assert_eq!(person.showing().unwrap().lifetimes(), []);
        person.answer(Answer::Remember(Remember::new(Lifetime::Always, vec![Grant::new("bash", "*")])));
        assert_eq!(world.ended(&mut call), Some(Resolution::Approved));
    }
}

#[test]
fn a_lock_in_the_middle_holds_for_an_ask_that_passes_through() {
    let mut world = World::default();
    let person = Arc::new(Person::default());
    let _root = world.serve(Plan { rules: vec![("*", "*", Allow)], ..attended("root", &person) });
    let _middle = world.serve(Plan { more_rules: vec![locked_ask()], ..child_of("root", "middle") });
    let leaf = world.session(child_of("middle", "leaf"));
    let mut call = world.shell(&leaf, "make a");
    assert!(person.showing().unwrap().person_only);
    person.answer(Answer::Once);
    assert_eq!(world.ended(&mut call), Some(Resolution::Approved));
}

#[test]
fn a_grandparents_rule_is_named_with_its_file_and_line() {
    let mut world = World::default();
    let rule = Rule::new("bash", "make *", Allow).with_source(Source::new("root.json", 7));
    let _root = world.serve(Plan { more_rules: vec![rule], ..attended("root", &Arc::default()) });
    let _middle = world.serve(child_of("root", "middle"));
    let leaf = world.session(child_of("middle", "leaf"));
    let outcome = world.shell(&leaf, "make a").now_or_never().unwrap();
    let evidence = outcome.ruling().unwrap().evidence().unwrap();
    assert_eq!(evidence.session.as_deref(), Some("root"));
    assert_eq!(evidence.grounds[0].source, Some(Source::new("root.json", 7)));
    assert!(outcome.reason().contains("root.json:7"), "{}", outcome.reason());
}

#[test]
fn a_remembered_answer_is_saved_once_in_a_shared_store() {
    let mut world = World::default();
    let person = Arc::new(Person::default());
    let saved = Arc::new(Mutex::new(Vec::new()));
    let mut store = MockGrantStore::new();
    let held = saved.clone();
    store.expect_grants().returning(move |_| Ok(held.lock().unwrap().clone()));
    store.expect_save().times(1).returning(move |_, grants| {
        saved.lock().unwrap().extend_from_slice(grants);
        Ok(())
    });
    let store = Arc::new(store);
    let _parent = world.serve(Plan { grants: Some(store.clone()), ..attended("p", &person) });
    let child = world.session(Plan { grants: Some(store), ..child_of("p", "c") });
    let call = world.shell(&child, "make");
    person.remember(Lifetime::Project);
    world.pool.run_until_stalled();
    assert_eq!(call.now_or_never().unwrap().lifetime(), Some(Lifetime::Project));
}

#[test]
fn shutting_down_closes_the_prompt_and_refuses_the_queue() {
    let mut world = World::default();
    let person = Arc::new(Person::default());
    let session = world.session(attended("s", &person));
    let mut calls = ["make", "just"].map(|command| world.shell(&session, command));
    session.shutdown();
    assert_eq!(calls.each_mut().map(|call| world.ended(call)), [Some(Resolution::Unavailable); 2]);
    assert_eq!(person.showing(), None);
}

#[test]
fn an_observer_that_panics_stops_no_serving() {
    let mut world = World::default();
    let observer = Arc::new(|event: &Event<'_>| assert!(!matches!(event, Event::Served { .. })));
    let plan = Plan { rules: vec![("bash", "*", Allow)], ..attended("p", &Arc::default()) };
    let _parent = world.serve(Plan { observer: Some(observer), ..plan });
    let child = world.session(child_of("p", "c"));
    assert_eq!(["make", "just"].map(|it| world.settles(&child, it)), [Some(Resolution::PolicyAllowed); 2]);
}

#[test]
fn an_unattended_ask_meets_a_parents_rules_and_no_person() {
    let mut world = World::default();
    let person = Arc::new(Person::default());
    let _inbox = world.serve(Plan { role: Some(Role::PriorityInbox), ..attended(GENERAL_INBOX, &person) });
    let _parent = world.serve(Plan { rules: vec![("bash", "just", Allow)], ..attended("p", &person) });
    let child = world.session(Plan { unattended: true, parent: Some("p"), ..attended("c", &person) });
    assert_eq!(world.settles(&child, "just"), Some(Resolution::PolicyAllowed));
    let outcome = world.shell(&child, "make").now_or_never().unwrap();
    assert!(outcome.is_kept() && outcome.reason().contains("unattended"), "{}", outcome.reason());
    assert_eq!(person.times_prompted(), 0);
}
