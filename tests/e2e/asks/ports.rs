//! One suite, run on a builder with each port swapped in turn, and with all of them.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures::executor::block_on;
use futures::future::join;
use sayso::adapters_fs::policy::{GlobalPolicy, PolicyLoader, PolicyOptions};
use sayso::adapters_fs::{FileGrants, FileLog, FileMailbox};
use sayso::authority::memory::VirtualClock;
use sayso::authority::ports::Clock;
use sayso::domain::{Entry, PathProbe};
use sayso::{Answer, Ask, Lifetime, PortError, Preferences, Prompter, Resolution, SessionBuilder, ToolCall};

use crate::support::scratch::Scratch;

const POLICY: &str =
    r#"{ "permission": { "read": "allow", "path": { "*.env": "deny" }, "bash": { "ls": "allow" } } }"#;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Port {
    Probe,
    Clock,
    Grants,
    Transport,
    Log,
    Policy,
}

const ALL: [Port; 6] = [Port::Probe, Port::Clock, Port::Grants, Port::Transport, Port::Log, Port::Policy];

/// A machine on which only `alias` exists, and leads to `.env`.
struct RemoteFiles;

impl PathProbe for RemoteFiles {
    fn entry(&self, path: &str) -> Entry {
        match path.rsplit('/').next() {
            Some("alias") => Entry::Link(".env".into()),
            Some(".env") => Entry::File,
            _ => Entry::Folder,
        }
    }

    fn list(&self, _folder: &str) -> Vec<String> {
        Vec::new()
    }
}

struct Person(Arc<AtomicUsize>);

#[sayso::async_trait]
impl Prompter for Person {
    async fn prompt(&self, ask: &Ask, _: &Preferences) -> Result<Answer, PortError> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Ok(match ask.subject.as_str() {
            "no" => Answer::Deny(None),
            "make" => Answer::Once,
            _ => ask.remember(Lifetime::Project, &[]),
        })
    }
}

fn run_suite(swapped: &[Port]) {
    let scratch = Scratch::new();
    let clock = Arc::new(VirtualClock::default());
    clock.advance(Duration::from_secs(7));
    let mut builder = SessionBuilder::new(scratch.project());
    if !swapped.contains(&Port::Policy) {
        builder = builder.policy(POLICY);
    }
    if !swapped.contains(&Port::Probe) {
        let secret = scratch.write("home/project/.env", "");
        std::os::unix::fs::symlink(secret, scratch.project().join("alias")).unwrap();
    }
    for port in swapped {
        builder = match port {
            Port::Probe => builder.probe(Arc::new(RemoteFiles)),
            Port::Clock => builder.clock(clock.clone()),
            Port::Grants => builder.grant_store(Arc::new(FileGrants::new(&scratch.root))),
            Port::Transport => {
                builder.transport(Arc::new(FileMailbox::new(vec![scratch.root.join("mail")], Vec::new())))
            }
            Port::Log => builder.review_log(Arc::new(FileLog::new(scratch.root.join("log")))),
            Port::Policy => {
                let mut options = PolicyOptions::new(scratch.project(), None);
                options.global = GlobalPolicy::File(scratch.write("outside/policy.json", POLICY));
                builder.policy_source(Arc::new(PolicyLoader::new(options)))
            }
        };
    }

    let prompts = Arc::new(AtomicUsize::new(0));
    let parent = builder.clone().prompter(Person(prompts.clone())).build().unwrap();
    let child = builder.parent(parent.id()).build().unwrap();
    let cases = [
        (ToolCall::shell("ls"), Resolution::PolicyAllowed),
        (ToolCall::read("alias"), Resolution::PolicyDenied),
        (ToolCall::shell("no"), Resolution::Denied),
        (ToolCall::shell("git switch a"), Resolution::ApprovedWithGrant),
        (ToolCall::shell("git switch b"), Resolution::Granted),
    ];
    let work = async {
        for (call, resolution) in cases {
            assert_eq!(child.gate(&call).await.resolution(), resolution, "{call:?} with {swapped:?}");
        }
        let outcome = child.gate(&ToolCall::shell("make")).await;
        parent.shutdown();
        outcome
    };
    let ((), last) = block_on(join(parent.start().serving, work));
    assert_eq!(last.ruling().unwrap().evidence().unwrap().session.as_deref(), Some(parent.id()));
    assert_eq!(prompts.load(Ordering::Relaxed), 3);

    assert_eq!(last.ask().unwrap().created_at == clock.now(), swapped.contains(&Port::Clock));
    for (port, trace) in [(Port::Grants, "grants.json"), (Port::Transport, "mail"), (Port::Log, "log")] {
        assert_eq!(scratch.root.join(trace).exists(), swapped.contains(&port), "{port:?}");
    }
}

#[test]
fn the_suite_passes_with_no_port_each_port_and_every_port_swapped() {
    run_suite(&[]);
    ALL.chunks(1).for_each(run_suite);
    run_suite(&ALL);
}
