//! The library, with the same contract and scenarios on the in-memory adapters and on the file ones.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use futures::channel::oneshot;
use futures::executor::block_on;
use sayso::adapters_fs::{Environment, FileMailbox};
use sayso::authority::Preview;
use sayso::authority::memory::MemoryMailbox;
use sayso::authority::transport::contract;
use sayso::{
    Answer, Ask, Lifetime, PortError, Preferences, Prompter, Remember, Resolution, SessionBuilder, ToolCall,
};

use crate::support::inbox::wait_until;
use crate::support::scratch::Scratch;

#[test]
fn the_memory_mailbox_keeps_the_contract() {
    let mailbox = MemoryMailbox::default();
    block_on(contract::check(&mailbox, [&mailbox, &mailbox])).unwrap();
}

#[test]
fn the_file_mailbox_keeps_the_contract() {
    let scratch = Scratch::new();
    let [mailbox, rival] = [(); 2].map(|()| FileMailbox::new(vec![scratch.root.join("mailbox")], Vec::new()));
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
