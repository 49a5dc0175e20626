//! The library's way to confine the commands that a session allows.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};

use sayso_adapters_fs::sandbox::{self, Broker, SandboxError, Scope};
use sayso_adapters_fs::{Environment, Folders};
use sayso_authority::{LoadedPolicy, Outcome, Session};
use sayso_domain::plan::{Ended, Needs, Plan};
use sayso_domain::{Confining, ToolCall};

use super::Launcher;
use super::source::{LiveSession, can_confine, explain, plan, scope};

/// Decides a session's shell commands for a caller that confines them, which drops most prompts.
///
/// ```no_run
/// use sayso::{Preset, Sandbox, SessionBuilder, ToolCall};
///
/// let session = SessionBuilder::new("/srv/project").preset(Preset::Standard).build()?;
/// let sandbox = Sandbox::new(&session, "sayso")?;
/// let gated = sandbox.gate_blocking(&ToolCall::shell("python3 report.py"));
/// match gated.command() {
///     Some(mut command) => println!("{}", command.status()?),
///     None => println!("{}", gated.outcome().reason()),
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Clones share one thread, which tells running commands about hosts. Keep one for as long as any command runs.
#[derive(Clone)]
pub struct Sandbox {
    inner: Arc<Inner>,
}

struct Inner {
    session: Session,
    binary: PathBuf,
    folders: Folders,
    broker: Broker,
}

impl Sandbox {
    /// Tries the sandbox through `binary`, which is the path or the name of the `sayso` program.
    ///
    /// It fails, and says why, where confinement does not work. Gate with the session itself there.
    pub fn new(session: &Session, binary: impl AsRef<Path>) -> Result<Self, SandboxError> {
        let binary = binary.as_ref();
        sandbox::try_with(binary)?;
        // A command starts in its own folder, where a relative path would name another program.
        let is_path = binary.components().count() > 1;
        let binary = if is_path { fs_err::canonicalize(binary) } else { Ok(binary.to_owned()) };
        let binary = binary.map_err(|error| SandboxError::Job(error.into()))?;
        let folders = Folders::discover(&Environment::of_process()).ok_or(SandboxError::NoHome)?;
        let broker =
            Broker::start(Arc::new(LiveSession { session: session.clone(), folders: folders.clone() }))?;
        Ok(Self { inner: Arc::new(Inner { session: session.clone(), binary, folders, broker }) })
    }

    /// As [`Session::gate`]. A policy that switches the sandbox off is decided as that does.
    pub async fn gate(&self, call: &ToolCall) -> Gated {
        let (loaded, call) = self.offered(call);
        let outcome = self.inner.session.gate(&call).await;
        Gated { sandbox: self.clone(), loaded, call, outcome, plan: OnceLock::new() }
    }

    /// As [`gate`](Self::gate), blocking this thread. Do not call it from async code.
    pub fn gate_blocking(&self, call: &ToolCall) -> Gated {
        let (loaded, call) = self.offered(call);
        let outcome = self.inner.session.gate_blocking(&call);
        Gated { sandbox: self.clone(), loaded, call, outcome, plan: OnceLock::new() }
    }

    fn scope(&self, loaded: &LoadedPolicy) -> Scope {
        let root = Path::new(&loaded.policy.workspace().root);
        scope(&self.inner.folders, Some(self.inner.session.id()), root)
    }

    pub(crate) fn launcher(&self, loaded: &LoadedPolicy, needs: &Needs) -> Launcher {
        let Scope { session, root, .. } = self.scope(loaded);
        let flags = [
            format!("--from={}", self.inner.broker.address()),
            format!("--session={session}"),
            format!("--root={}", root.display()),
        ];
        Launcher::new(&self.inner.binary, flags, needs)
    }

    /// The policy as it stands, and `call` with the offer to confine it if that policy takes one.
    pub(crate) fn offered(&self, call: &ToolCall) -> (Arc<LoadedPolicy>, ToolCall) {
        let loaded = self.inner.session.service().policy();
        let mut call = self.inner.session.service().translated(call);
        let takes_offer =
            can_confine(&loaded.policy) && loaded.policy.settings().sandbox.enabled != Some(false);
        if takes_offer && loaded.policy.command_of(&call).is_some() {
            let ready = sandbox::make_ready(&self.inner.binary, &self.scope(&loaded));
            call.confining = if ready.is_ok() { Confining::Offered } else { Confining::Unavailable };
        }
        (loaded, call)
    }
}

/// An outcome, with the way in which its command may run.
#[must_use = "a command may run only as `command` gives it"]
pub struct Gated {
    sandbox: Sandbox,
    loaded: Arc<LoadedPolicy>,
    call: ToolCall,
    outcome: Outcome,
    plan: OnceLock<Plan>,
}

impl Gated {
    /// Whether the call may run, and why.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// What the command can reach, if it runs confined. The files are searched again when it starts.
    pub fn plan(&self) -> Option<&Plan> {
        let needs = self.outcome.decision().confinement()?;
        Some(self.plan.get_or_init(|| plan(&self.loaded.policy, needs, Some(&self.sandbox.inner.folders))))
    }

    /// The shell command under bash, in the call's folder, and confined if it has a plan.
    ///
    /// There is none if the call is refused, or is not a shell command.
    pub fn command(&self) -> Option<Command> {
        let text = self.text()?;
        if !self.outcome.is_allowed() {
            return None;
        }
        let mut command = match self.launcher() {
            Some(launcher) => launcher.command("bash"),
            None => Command::new("bash"),
        };
        command.args(["-c", "--", text]).current_dir(self.folder());
        Some(command)
    }

    /// If `output`, of the command's failure, points to something that the sandbox refused: a note for the model.
    pub fn explain(&self, output: &str) -> Option<String> {
        let needs = self.outcome.decision().confinement()?;
        let cwd = sayso_adapters_fs::files::path_text(&self.folder());
        let ended = Ended::new(&cwd, output, needs, true);
        explain(&ended, &self.loaded.policy, Some(&self.sandbox.inner.folders))
    }

    pub(crate) fn text(&self) -> Option<&str> {
        self.loaded.policy.command_of(&self.call)
    }

    fn folder(&self) -> PathBuf {
        let policy = &self.loaded.policy;
        let shell_tool = policy.settings().shell_tools.get(&self.call.tool);
        let workdir = shell_tool.and_then(|tool| self.call.text(tool.workdir_argument.as_ref()?));
        [Some(policy.workspace().cwd.as_str()), self.call.cwd.as_deref(), workdir]
            .into_iter()
            .flatten()
            .collect()
    }

    pub(crate) fn launcher(&self) -> Option<Launcher> {
        Some(self.sandbox.launcher(&self.loaded, self.outcome.decision().confinement()?))
    }
}
