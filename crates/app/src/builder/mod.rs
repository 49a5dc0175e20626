//! The choices that make a session.

mod policy;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use sayso_adapters_fs::policy::PolicyOptions;
use sayso_adapters_fs::{Environment, Folders};
use sayso_authority::memory::{MemoryGrants, MemoryMailbox};
use sayso_authority::ports::{
    AskRegister, Clock, GrantStore, Observer, PolicySource, Prompter, ReviewLog, Snapshots, ToolRegistry,
};
use sayso_authority::transport::Transport;
use sayso_authority::{Authorizer, Event, Interface, Role, SessionRegistry, ToolKind};
use sayso_domain::{Diagnostic, PathProbe};

/// Why a session could not be built.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// A text or a file that was given as a policy is invalid, or cannot be read.
    #[error("the policy is invalid: {}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))]
    InvalidPolicy(Vec<Diagnostic>),
    /// The project root could not be made absolute.
    #[error("the project root cannot be used: {0}")]
    Root(#[source] std::io::Error),
    /// Discovery was asked for, but the environment names no home folder.
    #[error("HOME is not set to an absolute path, so there is nothing to discover")]
    NoHome,
    /// Layers, restrictions or tools' paths were given beside a policy source, which would ignore them.
    #[error("`layer`, `restrict` and `tool_path` have no effect beside a `policy_source`")]
    LayersUnused,
}

/// Builds a [`Session`](crate::Session). It reads none of the user's files unless told to
/// [`discover`](Self::discover) them.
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
    /// The parent of the first session that took the id from [`id`](Self::id), shared among clones.
    id_taken_under: Option<Arc<OnceLock<Option<String>>>>,
    pub(crate) agent: Option<String>,
    pub(crate) parent: Option<String>,
    pub(crate) interface: Option<Interface>,
    pub(crate) observers: Vec<Arc<dyn Observer>>,
    pub(crate) tools: BTreeMap<String, ToolKind>,
    pub(crate) registry: Arc<SessionRegistry>,
    pub(crate) ports: Ports,
    pub(crate) memory: Memory,
    pub(crate) unattended: bool,
    pub(crate) host: HostChoices,
}

/// What the clones of a builder share, unless they use the user's folders.
#[derive(Clone, Default)]
pub(crate) struct Memory {
    pub mailbox: Arc<MemoryMailbox>,
    pub grants: Arc<MemoryGrants>,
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

/// The ports that the caller has swapped.
#[derive(Clone, Default)]
pub(crate) struct Ports {
    pub policy: Option<Arc<dyn PolicySource>>,
    pub probe: Option<Arc<dyn PathProbe>>,
    pub clock: Option<Arc<dyn Clock>>,
    pub grants: Option<Arc<dyn GrantStore>>,
    pub transport: Option<Arc<dyn Transport>>,
    pub register: Option<Arc<dyn AskRegister>>,
    pub snapshots: Option<Arc<dyn Snapshots>>,
    pub log: Option<Arc<dyn ReviewLog>>,
    pub tools: Option<Arc<dyn ToolRegistry>>,
}

/// Choices that only our own hosts make.
#[derive(Clone)]
pub(crate) struct HostChoices {
    pub home: Home,
    /// Whether a program embeds the library. Its author gets errors and notices where a host fails closed.
    pub is_embedded: bool,
    /// The longest that an ask may wait, which a host's own timeout bounds.
    pub longest_wait: Duration,
    /// Pi's folder for this session, which can show that it is a subagent.
    pub session_folder: Option<PathBuf>,
    pub role: Role,
    /// The program that the agent runs in.
    pub name: Option<String>,
    /// Whether that program can show an ask in its own prompt.
    pub shows_asks: bool,
    /// Starts a process that makes the project's first snapshot, for a session that ends too soon for that.
    #[cfg_attr(not(all(unix, feature = "undo")), allow(dead_code, reason = "there are no snapshots"))]
    pub start_first_snapshot: Option<Arc<dyn Fn() + Send + Sync>>,
}

impl std::fmt::Debug for SessionBuilder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SessionBuilder")
            .field("root", &self.options.root)
            .field("id", &self.id)
            .field("agent", &self.agent)
            .field("parent", &self.parent)
            .finish_non_exhaustive()
    }
}

impl SessionBuilder {
    /// A session for the project at `root`, with no rules: until it is given some, everything asks.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        let mut options = PolicyOptions::new(root.into(), None);
        options.reads_project = false;
        options.likely_home = std::env::home_dir();
        options.environment = Environment::of_process();
        Self::with_options(options, None)
    }

    pub(crate) fn with_options(options: PolicyOptions, environment: Option<Environment>) -> Self {
        let host = HostChoices {
            home: Home::State,
            is_embedded: environment.is_none(),
            longest_wait: Duration::MAX,
            session_folder: None,
            role: Role::Agent,
            name: None,
            shows_asks: false,
            start_first_snapshot: None,
        };
        Self {
            options,
            environment,
            id: None,
            id_taken_under: None,
            agent: None,
            parent: None,
            interface: None,
            observers: Vec::new(),
            tools: BTreeMap::new(),
            registry: Arc::default(),
            ports: Ports::default(),
            memory: Memory::default(),
            unattended: false,
            host,
        }
    }

    /// Uses the user's policy files, trust, grants, mailbox and log, as this process's environment places them.
    ///
    /// The user's policy lies over a preset or any other global policy that is given, and under the layers.
    pub fn discover(self) -> Self {
        self.discover_in(Environment::of_process())
    }

    /// As [`discover`](Self::discover), with the given variables.
    pub fn discover_in(mut self, environment: Environment) -> Self {
        self.options.folders = Folders::discover(&environment);
        self.options.reads_project = true;
        self.options.adds_discovered = true;
        self.options.environment = environment.clone();
        self.environment = Some(environment);
        self
    }

    /// Says what `~` means in rules and commands, without reading anything there.
    ///
    /// Until it is said, whatever is under `~` asks, and refusals about `~` hold in this process's home.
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
        self.options.reads_project = true;
        self.options.trusts_project = true;
        self
    }

    /// Sets the session's id. It is random by default, and in a subagent that is built from a clone.
    pub fn id(self, id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), id_taken_under: Some(Arc::default()), ..self }
    }

    /// The id that was chosen, unless it was chosen for another session of the tree.
    pub(crate) fn own_id(&self) -> Option<String> {
        let Some(taken_under) = &self.id_taken_under else { return self.id.clone() };
        if self.parent == self.id {
            return None;
        }
        let first_parent = taken_under.get_or_init(|| self.parent.clone());
        if self.parent.is_none() || self.parent == *first_parent { self.id.clone() } else { None }
    }

    /// Says what one of the program's own tools is, so that it is judged as sayso's tool of that kind.
    ///
    /// ```
    /// use sayso::{Action, Preset, SessionBuilder, ToolCall, ToolKind};
    ///
    /// let builder = SessionBuilder::new("/srv/project").preset(Preset::Standard);
    /// let session = builder.tool("run", ToolKind::shell("cmd")).build()?;
    ///
    /// let call = ToolCall::new("run", serde_json::json!({ "cmd": ["cat", ".env"] }));
    /// assert_eq!(session.check(&call).action(), Action::Deny);
    /// # Ok::<(), sayso::BuildError>(())
    /// ```
    pub fn tool(mut self, name: impl Into<String>, kind: ToolKind) -> Self {
        self.tools.insert(name.into(), kind);
        self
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

    /// Asks no person. What rules, grants and links leave open is refused at once, and kept for `sayso approve`.
    pub fn unattended(self) -> Self {
        Self { unattended: true, ..self }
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

    /// Swaps where unanswered asks are kept, so that a person can approve a retry.
    pub fn ask_register(mut self, register: Arc<dyn AskRegister>) -> Self {
        self.ports.register = Some(register);
        self
    }

    /// Swaps the transport through which sessions reach each other.
    pub fn transport(mut self, transport: Arc<dyn Transport>) -> Self {
        self.ports.transport = Some(transport);
        self
    }

    /// Swaps the review log.
    pub fn review_log(mut self, log: Arc<dyn ReviewLog>) -> Self {
        self.ports.log = Some(log);
        self
    }

    /// Swaps where the project's state is kept, so that calls can be undone.
    pub fn snapshots(mut self, snapshots: Arc<dyn Snapshots>) -> Self {
        self.ports.snapshots = Some(snapshots);
        self
    }

    /// Gives the host's tools, so that denied ones can be hidden and unknown ones are blocked.
    pub fn tools(mut self, tools: Arc<dyn ToolRegistry>) -> Self {
        self.ports.tools = Some(tools);
        self
    }
}
