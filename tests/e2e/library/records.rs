//! What a program's own log and subscriber are told.

use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use futures::executor::block_on;
use futures::future::join;
use sayso::authority::ports::ReviewLog;
use sayso::{Action, Event, Lifetime, PortError, Preset, SessionBuilder, ToolCall};
use serde_json::json;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};

use super::{Answering, ROOT};

#[derive(Clone, Default)]
pub(super) struct Transcript(Arc<Mutex<String>>);

impl Transcript {
    pub(super) fn text(&self) -> String {
        self.0.lock().unwrap().clone()
    }
}

impl ReviewLog for Transcript {
    fn record(
        &self,
        _session: &str,
        event: &Event<'_>,
        _field_width: &sayso::Preferences,
    ) -> Result<(), PortError> {
        *self.0.lock().unwrap() += &format!("{event:?}\n");
        Ok(())
    }
}

impl tracing::Subscriber for Transcript {
    fn event(&self, event: &tracing::Event<'_>) {
        event.record(&mut |field: &Field, value: &dyn Debug| {
            *self.0.lock().unwrap() += &format!("{field}={value:?} ");
        });
    }

    fn enabled(&self, metadata: &tracing::Metadata<'_>) -> bool {
        metadata.target() == "sayso"
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

/// A child makes calls that hold a secret, and its parent approves them.
fn forward_secrets(builder: SessionBuilder) {
    let remembers = Answering(|ask| ask.remember(Lifetime::Session, &[]));
    let parent = builder.clone().prompter(remembers).build().unwrap();
    let child = builder.parent(parent.id()).build().unwrap();
    let calls = [
        ToolCall::shell("./deploy --password hunter2"),
        ToolCall::shell("./deploy --password hunter2"),
        ToolCall::mcp("db", "connect", json!({ "login": { "password": "hunter2" } })),
        ToolCall::write("notes", "DB_PASS=hunter2"),
        ToolCall::fetch("https://me:hunter2@a.test/"),
    ];
    let work = async {
        for call in &calls {
            assert!(child.gate(call).await.is_allowed());
        }
        parent.shutdown();
    };
    block_on(join(parent.start().serving, work));
}

#[test]
fn a_programs_own_log_never_sees_a_secret() {
    let log = Transcript::default();
    forward_secrets(SessionBuilder::new(ROOT).review_log(Arc::new(log.clone())));
    let text = log.text();
    for event in ["Waiting", "Forwarded", "Prompted", "Served", "Returned", "Decided"] {
        assert!(text.lines().any(|line| line.starts_with(event) && line.contains("[redacted]")), "{event}");
    }
    assert_eq!(text.lines().find(|line| line.contains("hunter2")), None);
}

#[test]
fn tracing_tells_of_each_call_without_its_secrets() {
    let subscriber = Transcript::default();
    // With a lone subscriber, `tracing` would cache the disinterest of another test's thread.
    let _second = tracing::Dispatch::new(Transcript::default());
    tracing::subscriber::with_default(subscriber.clone(), || forward_secrets(SessionBuilder::new(ROOT)));
    let text = subscriber.text();
    assert_eq!(text.matches("call decided").count(), 5, "{text}");
    assert!(text.contains("--password [redacted]") && !text.contains("hunter2"), "{text}");
}

#[test]
fn words_parse_and_name_their_choices() {
    assert_eq!("deny".parse(), Ok(Action::Deny));
    assert_eq!("read-only".parse(), Ok(Preset::ReadOnly));
    assert_eq!("whole-session".parse(), Ok(Lifetime::WholeSession));
    assert_eq!("no".parse::<Action>().unwrap_err().to_string(), "`no` is not one of allow, ask, deny");
}
