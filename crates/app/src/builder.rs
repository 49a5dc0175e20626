//! The choices that make a session.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use sayso_adapters_fs::policy::{GlobalPolicy, PolicyOptions, Preset};
use sayso_adapters_fs::{Environment, Folders};
use sayso_authority::memory::{MemoryGrants, MemoryMailbox};
use sayso_authority::ports::{
    Clock, GrantStore, Inbox, Observer, Outbox, PolicySource, Prompter, ReviewLog, ToolRegistry,
};
use sayso_authority::{Authorizer, Event, Session, SessionRegistry};
use sayso_domain::{Diagnostic, PathProbe, Ruleset};

/// Why a session could not be built.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The policy text that was given is invalid.
    #[error("the policy is invalid: {}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))]
    InvalidPolicy(Vec<Diagnostic>),
    /// The project root could not be made absolute.
    #[error("the project root cannot be used: {0}")]
    Root(#[source] std::io::Error),
    /// Discovery was asked for, but the environment names no home folder.
    #[error("HOME is not set to an absolute path, so there is nothing to discover")]
    NoHome,
}

/// Who puts asks to a person in this session.
#[derive(Clone)]
pub(crate) enum Interface {
    Prompter(Arc<dyn Prompter>),
    Authorizer(Arc<dyn Authorizer>),
}

/// Which mailbox and log a session with the user's folders keeps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command line has the other kinds"))]
pub(crate) enum Home {
    State,
    Pi,
    /// An inbox serves in both.
    Both,
}

/// Builds a [`Session`]. It reads no home folder and no environment unless told to [`discover`](Self::discover) them.
///
/// Clones share their in-memory mailbox and grants, so a subagent is built from a clone of its parent's builder:
///
/// ```
/// use sayso::{Answer, Ask, PortError, Preferences, Prompter, SessionBuilder, ToolCall, async_trait};
///
/// struct AlwaysYes;
///
/// #[async_trait]
/// impl Prompter for AlwaysYes {
///     async fn prompt(&self, _ask: &Ask, _preferences: &Preferences) -> Result<Answer, PortError> {
///         Ok(Answer::Once)
///     }
/// }
///
/// let builder = SessionBuilder::new("/srv/project").policy(r#"{ "permission": { "bash": "ask" } }"#);
/// let parent = builder.clone().prompter(AlwaysYes).build()?;
/// let child = builder.agent("tester").parent(parent.id()).build()?;
///
/// let serving = parent.start().serving;
/// std::thread::spawn(|| futures::executor::block_on(serving));
/// assert!(child.gate_blocking(&ToolCall::shell("make")).is_allowed());
/// parent.shutdown();
/// # Ok::<(), sayso::BuildError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct SessionBuilder {
    pub(crate) options: PolicyOptions,
    pub(crate) environment: Option<Environment>,
    pub(crate) id: Option<String>,
    pub(crate) agent: Option<String>,
    pub(crate) parent: Option<String>,
    pub(crate) interface: Option<Interface>,
    pub(crate) observers: Vec<Arc<dyn Observer>>,
    pub(crate) registry: Arc<SessionRegistry>,
    pub(crate) ports: Ports,
    pub(crate) memory: (Arc<MemoryMailbox>, Arc<MemoryGrants>),
    pub(crate) host: HostChoices,
}

/// The ports that the caller has swapped.
#[derive(Clone, Default)]
pub(crate) struct Ports {
    pub policy: Option<Arc<dyn PolicySource>>,
    pub probe: Option<Arc<dyn PathProbe>>,
    pub clock: Option<Arc<dyn Clock>>,
    pub grants: Option<Arc<dyn GrantStore>>,
    pub mailbox: Option<(Arc<dyn Outbox>, Arc<dyn Inbox>)>,
    pub log: Option<Arc<dyn ReviewLog>>,
    pub tools: Option<Arc<dyn ToolRegistry>>,
}

/// Choices that only our own hosts make.
#[derive(Clone)]
pub(crate) struct HostChoices {
    pub home: Home,
    /// Whether invalid policy text is an error. A host goes on, and fails closed.
    pub rejects_invalid_text: bool,
    /// The longest that a forwarded ask may wait, which a host's own timeout bounds.
    pub longest_wait: Duration,
    /// Pi's folder for this session, which can show that it is a subagent.
    pub session_folder: Option<PathBuf>,
    /// Further addresses to serve.
    pub also_serves: Vec<String>,
    /// Whether the session is itself an inbox, and so never forwards to one.
    pub is_inbox: bool,
}

impl SessionBuilder {
    /// A session for the project at `root`, with no rules: until it is given some, everything asks.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        let mut options = PolicyOptions::new(root.into(), None);
        options.reads_project = false;
        Self::with_options(options, None)
    }

    pub(crate) fn with_options(options: PolicyOptions, environment: Option<Environment>) -> Self {
        let host = HostChoices {
            home: Home::State,
            rejects_invalid_text: environment.is_none(),
            longest_wait: Duration::MAX,
            session_folder: None,
            also_serves: Vec::new(),
            is_inbox: false,
        };
        Self {
            options,
            environment,
            id: None,
            agent: None,
            parent: None,
            interface: None,
            observers: Vec::new(),
            registry: Arc::default(),
            ports: Ports::default(),
            memory: Default::default(),
            host,
        }
    }

    /// Uses this text, JSON with comments, as the global policy.
    pub fn policy(mut self, text: impl Into<String>) -> Self {
        self.options.global =
            GlobalPolicy::Text { label: "policy".to_owned(), content: text.into().into_bytes() };
        self
    }

    /// Uses these rules as the global policy.
    pub fn rules(mut self, rules: Ruleset) -> Self {
        self.options.global = GlobalPolicy::Rules(rules);
        self
    }

    /// Uses a preset as the global policy.
    pub fn preset(mut self, preset: Preset) -> Self {
        self.options.global = preset.into();
        self
    }

    /// Uses the user's policy files, trust, grants, mailbox and log, as this process's environment places them.
    pub fn discover(self) -> Self {
        self.discover_in(Environment::of_process())
    }

    /// As [`discover`](Self::discover), with the given variables.
    pub fn discover_in(mut self, environment: Environment) -> Self {
        (self.options.folders, self.options.reads_project) = (Folders::discover(&environment), true);
        self.environment = Some(environment);
        self
    }

    /// Says what `~` means in rules and commands, without reading anything there.
    pub fn home(mut self, home: impl Into<PathBuf>) -> Self {
        self.options.home = Some(home.into());
        self
    }

    /// Sets the folder that relative paths start from. It is the root by default.
    pub fn cwd(mut self, cwd: impl Into<PathBuf>) -> Self {
        self.options.cwd = cwd.into();
        self
    }

    /// Reads the project's own policy files, and lets them loosen.
    pub fn trust_project(mut self) -> Self {
        (self.options.reads_project, self.options.trusts_project) = (true, true);
        self
    }

    /// Sets the session's id. It is random by default.
    pub fn id(self, id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// Sets the agent, whose files apply and whom prompts name.
    pub fn agent(self, name: impl Into<String>) -> Self {
        Self { agent: Some(name.into()), ..self }
    }

    /// Makes it a subagent, whose asks go to the session with this id.
    pub fn parent(self, id: impl Into<String>) -> Self {
        Self { parent: Some(id.into()), ..self }
    }

    /// Puts asks to a person through `prompter`.
    pub fn prompter(self, prompter: impl Prompter + 'static) -> Self {
        self.shared_prompter(Arc::new(prompter))
    }

    /// As [`prompter`](Self::prompter), for one that the caller keeps too.
    pub fn shared_prompter(self, prompter: Arc<dyn Prompter>) -> Self {
        Self { interface: Some(Interface::Prompter(prompter)), ..self }
    }

    /// Lets `authorizer` answer in a person's place, with all of a person's authority.
    ///
    /// For an automatic reviewer, register a link instead: it can never answer for the guard or a path.
    pub fn authorizer(self, authorizer: impl Authorizer + 'static) -> Self {
        Self { interface: Some(Interface::Authorizer(Arc::new(authorizer))), ..self }
    }

    /// Calls `observer` for each event.
    pub fn observer(mut self, observer: impl Fn(&Event<'_>) + Send + Sync + 'static) -> Self {
        self.observers.push(Arc::new(observer));
        self
    }

    /// Shares a registry with sessions from other builders.
    pub fn registry(self, registry: Arc<SessionRegistry>) -> Self {
        Self { registry, ..self }
    }

    /// Swaps where the policy comes from.
    pub fn policy_source(mut self, source: Arc<dyn PolicySource>) -> Self {
        self.ports.policy = Some(source);
        self
    }

    /// Swaps the file system, as for tools that run on another machine.
    pub fn probe(mut self, probe: Arc<dyn PathProbe>) -> Self {
        self.ports.probe = Some(probe);
        self
    }

    /// Swaps the clock.
    pub fn clock(mut self, clock: Arc<dyn Clock>) -> Self {
        self.ports.clock = Some(clock);
        self
    }

    /// Swaps where grants are kept.
    pub fn grant_store(mut self, store: Arc<dyn GrantStore>) -> Self {
        self.ports.grants = Some(store);
        self
    }

    /// Swaps the mailbox through which sessions reach each other.
    pub fn mailbox(mut self, mailbox: Arc<impl Outbox + Inbox + 'static>) -> Self {
        self.ports.mailbox = Some((Arc::clone(&mailbox) as _, mailbox));
        self
    }

    /// Swaps the review log.
    pub fn review_log(mut self, log: Arc<dyn ReviewLog>) -> Self {
        self.ports.log = Some(log);
        self
    }

    /// Gives the host's tools, so that denied ones can be hidden and unknown ones are blocked.
    pub fn tools(mut self, tools: Arc<dyn ToolRegistry>) -> Self {
        self.ports.tools = Some(tools);
        self
    }

    /// Wires the session. No thread is started, and no file is written.
    pub fn build(self) -> Result<Session, BuildError> {
        crate::wiring::wire(self)
    }
}
