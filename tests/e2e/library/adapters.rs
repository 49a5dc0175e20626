//! The library, with the same contract and scenarios on the in-memory adapters and on the file ones.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use futures::StreamExt;
use futures::channel::oneshot;
use futures::executor::block_on;
use sayso::adapters_fs::{Environment, FileMailbox};
use sayso::authority::memory::MemoryMailbox;
#[allow(deprecated, reason = "programs still use them")]
use sayso::authority::ports::{Inbox, Outbox};
use sayso::authority::transport::contract;
use sayso::authority::{Decider, Preview};
use sayso::{
    Answer, Ask, Grant, Lifetime, PortError, Preferences, Prompter, Remember, Resolution, Ruling,
    SessionBuilder, ToolCall,
};

use crate::support::inbox::wait_until;
use crate::support::scratch::Scratch;

/// An ask with every kind of access in it.
fn rich_ask() -> Ask {
    let session = SessionBuilder::new("/project").build().unwrap();
    let outcome = session.gate_blocking(&ToolCall::shell("A=1 timeout 5 cp *.rs \"$d\" /etc; $EDITOR"));
    let mut ask = outcome.ask().unwrap().clone();
    ask.identity.clear();
    ask.forwarded_by.push("child".into());
    ask.created_at = std::time::Duration::from_millis(7);
    ask.preview = Some(Preview::Change { before: "a".into(), after: "b".into() });
    ask
}

/// `rival` is a second server on the same mailbox.
#[allow(deprecated, reason = "programs still use them")]
fn keeps_the_contract(mailbox: &(impl Inbox + Outbox), rival: &impl Inbox) {
    let (ask, address) = (rich_ask(), "a parent/../é");
    assert!(!mailbox.is_served(address));
    let mut arrivals = mailbox.open(address).unwrap();
    assert!(mailbox.is_served(address) && !mailbox.is_served("other"));

    let remember = Some(Remember::new(
        Lifetime::Project,
        vec![Grant::exact("bash", "rm *"), Grant::new("path_read", "/a/*")],
    ));
    let rulings = [
        Ruling::Allow { by: Decider::Person, remember },
        Ruling::Allow { by: Decider::Yolo, remember: None },
        Ruling::Deny { by: Decider::Link("judge".into()), reason: Some("no".into()) },
        Ruling::Deny { by: Decider::Person, reason: None },
        Ruling::Unavailable("nobody".into()),
        Ruling::TimedOut,
    ];
    for ruling in rulings {
        let mut answers = mailbox.post(address, &ask).unwrap();
        block_on(arrivals.next());
        assert_eq!(mailbox.waiting(address), [ask.id.as_str()]);
        assert_eq!(rival.claim(address, &ask.id).unwrap().as_ref(), Some(&ask));
        assert_eq!(mailbox.claim(address, &ask.id).unwrap(), None, "two servers hold one ask");
        rival.release(address, &ask.id);
        assert!(mailbox.claim(address, &ask.id).unwrap().is_some() && mailbox.is_wanted(address, &ask.id));
        assert_eq!(mailbox.collect(address, &ask.id).unwrap(), None);
        mailbox.answer(address, &ask.id, &ruling).unwrap();
        mailbox.answer(address, &ask.id, &Ruling::allow()).unwrap();
        mailbox.release(address, &ask.id);
        block_on(answers.next());
        assert_eq!(
            (mailbox.collect(address, &ask.id).unwrap(), mailbox.waiting(address).len()),
            (Some(ruling), 0)
        );
        mailbox.retract(address, &ask.id);
    }

    let _answers = mailbox.post(address, &ask).unwrap();
    mailbox.claim(address, &ask.id).unwrap();
    mailbox.retract(address, &ask.id);
    assert!(!mailbox.is_wanted(address, &ask.id) && mailbox.waiting(address).is_empty());
    mailbox.close(address);
    assert!(!mailbox.is_served(address));
}

#[test]
fn the_memory_mailbox_keeps_the_contract() {
    let mailbox = MemoryMailbox::default();
    keeps_the_contract(&mailbox, &mailbox);
    block_on(contract::check(&mailbox, [&mailbox, &mailbox])).unwrap();
}

#[test]
fn the_file_mailbox_keeps_the_contract() {
    let scratch = Scratch::new();
    let [mailbox, rival] = [(); 2].map(|()| FileMailbox::new(vec![scratch.root.join("mailbox")], Vec::new()));
    keeps_the_contract(&mailbox, &rival);
    block_on(contract::check(&mailbox, [&mailbox, &rival])).unwrap();
}

type Prompt = (Ask, oneshot::Sender<Answer>);

struct Remote(Sender<Prompt>);

#[sayso::async_trait]
impl Prompter for Remote {
    async fn prompt(&self, ask: &Ask, _: &Preferences) -> Result<Answer, PortError> {
        let (sender, answer) = oneshot::channel();
        self.0.send((ask.clone(), sender)).unwrap();
        answer.await.map_err(PortError::new)
    }
}

fn runs_the_scenarios(scratch: &Scratch, builder: SessionBuilder) {
    let (sender, prompts): (_, Receiver<Prompt>) = channel();
    let root = builder
        .clone()
        .policy(r#"{"permission":{"bash":{"ls":"allow","shred *":"deny"}}}"#)
        .prompter(Remote(sender))
        .build()
        .unwrap();
    let middle = builder.clone().parent(root.id()).build().unwrap();
    let leaf = Arc::new(builder.parent(middle.id()).agent("tester").build().unwrap());
    let servers = [&root, &middle]
        .map(|session| session.start().serving)
        .map(|serving| std::thread::spawn(|| block_on(serving)));
    let gate = |call: ToolCall| {
        let leaf = Arc::clone(&leaf);
        std::thread::spawn(move || leaf.gate_blocking(&call).resolution())
    };
    assert_eq!(
        ["ls", "shred a"].map(|command| gate(ToolCall::shell(command)).join().unwrap()),
        [Resolution::PolicyAllowed, Resolution::PolicyDenied]
    );

    scratch.write("home/project/src/a.rs", "old");
    let write = gate(ToolCall::write("src/a.rs", "new"));
    let (ask, answer) = prompts.recv().unwrap();
    assert_eq!(
        (ask.requester.agent.as_deref(), ask.preview),
        (Some("tester"), Some(Preview::Change { before: "old".into(), after: "new".into() }))
    );
    answer.send(Answer::Remember(Remember::new(Lifetime::Session, ask.grants))).unwrap();
    assert!(write.join().unwrap().allows());
    assert_eq!(gate(ToolCall::write("src/b.rs", "")).join().unwrap(), Resolution::Granted);

    let call = ToolCall::shell("make");
    let mut cancelled = Box::pin(leaf.gate(&call));
    assert!(futures::FutureExt::now_or_never(&mut cancelled).is_none());
    let (_, answer) = prompts.recv().unwrap();
    drop(cancelled);
    wait_until("the prompt is withdrawn", || answer.is_canceled());

    let orphaned = gate(ToolCall::shell("make"));
    let _shown = prompts.recv().unwrap();
    root.shutdown();
    assert_eq!(orphaned.join().unwrap(), Resolution::Unavailable);
    middle.shutdown();
    assert!(servers.map(|server| server.join().is_ok()).iter().all(|ended| *ended));
}

#[test]
fn sessions_work_in_memory_and_write_nothing() {
    let scratch = Scratch::new();
    runs_the_scenarios(&scratch, SessionBuilder::new(scratch.project()));
    assert_eq!(std::fs::read_dir(scratch.root.join("home")).unwrap().count(), 1);
}

#[test]
fn sessions_work_through_files() {
    let scratch = Scratch::new();
    let environment = Environment::from_iter([("HOME", scratch.root.join("home").to_str().unwrap())]);
    runs_the_scenarios(&scratch, SessionBuilder::new(scratch.project()).discover_in(environment));
    assert!(scratch.root.join("home/.local/state/sayso/grants.json").exists());
}

#[test]
fn invalid_policy_text_is_an_error_that_names_the_fix() {
    let error =
        SessionBuilder::new("/project").policy(r#"{"permission":{"bash":"alow"}}"#).build().err().unwrap();
    assert!(error.to_string().contains("did you mean `allow`?"), "{error}");
}

#[test]
fn an_ask_that_is_answered_at_once_sets_no_timer() {
    struct Sleepless;

    #[async_trait::async_trait]
    impl sayso::authority::ports::Clock for Sleepless {
        fn now(&self) -> std::time::Duration {
            std::time::Duration::ZERO
        }

        async fn sleep_until(&self, _deadline: std::time::Duration) {
            panic!("the system's clock would start a thread here");
        }
    }

    let session = SessionBuilder::new("/project").clock(Arc::new(Sleepless)).build().unwrap();
    assert_eq!(session.gate_blocking(&ToolCall::shell("make")).resolution(), Resolution::Unavailable);
}
