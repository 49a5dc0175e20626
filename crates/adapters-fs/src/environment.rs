//! Environment variables, and the folders that they choose.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A set of environment variables. Nothing else in sayso reads the process's own.
#[derive(Clone, Default)]
pub struct Environment {
    variables: Arc<BTreeMap<String, String>>,
}

/// It shows only the names, since a value may be a secret.
impl std::fmt::Debug for Environment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.variables.keys()).finish()
    }
}

impl Environment {
    /// The variables of this process, less any that are not Unicode.
    pub fn of_process() -> Self {
        std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect()
    }

    /// A variable's value, unless it is unset or blank.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.trim().is_empty())
    }

    pub(crate) fn variables(&self) -> &BTreeMap<String, String> {
        &self.variables
    }
}

impl<N: Into<String>, V: Into<String>> FromIterator<(N, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        let variables = pairs.into_iter().map(|(name, value)| (name.into(), value.into()));
        Self { variables: Arc::new(variables.collect()) }
    }
}

/// Where a user's policies, state and hosts keep their files.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Folders {
    /// The home folder.
    pub home: PathBuf,
    /// Our policies: `$XDG_CONFIG_HOME/sayso`.
    pub config: PathBuf,
    /// Grants, trust, the mailbox and the log: `$XDG_STATE_HOME/sayso`.
    pub state: PathBuf,
    /// Pi's agent folder.
    pub pi: PathBuf,
    /// Pi's mailbox.
    pub pi_mailbox: PathBuf,
    /// Claude Code's folder.
    pub claude: PathBuf,
    /// Codex's folder.
    pub codex: PathBuf,
    /// Gemini CLI's folder.
    pub gemini: PathBuf,
}

impl Folders {
    /// The folders that `environment` chooses, or `None` if it names no home folder.
    pub fn discover(environment: &Environment) -> Option<Self> {
        let absolute =
            |name: &str| environment.get(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let home = absolute("HOME").or_else(|| absolute("USERPROFILE"))?;
        let chosen = |name: &str| {
            let path = Path::new(environment.get(name)?);
            std::path::absolute(
                path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| home.join(rest)),
            )
            .ok()
        };
        let pi = chosen("PI_CODING_AGENT_DIR").unwrap_or_else(|| home.join(".pi/agent"));
        Some(Self {
            config: absolute("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join("sayso"),
            state: absolute("XDG_STATE_HOME").unwrap_or_else(|| home.join(".local/state")).join("sayso"),
            pi_mailbox: chosen("PI_CODING_AGENT_SESSION_DIR")
                .unwrap_or_else(|| pi.join("sessions"))
                .join("permission-forwarding"),
            claude: chosen("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude")),
            codex: chosen("CODEX_HOME").unwrap_or_else(|| home.join(".codex")),
            gemini: chosen("GEMINI_CLI_HOME").unwrap_or_else(|| home.clone()).join(".gemini"),
            pi,
            home,
        })
    }

    /// Our global policy file.
    pub fn global_policy(&self) -> PathBuf {
        self.config.join("config.json")
    }

    /// Pi's global policy file.
    pub fn pi_global_policy(&self) -> PathBuf {
        self.pi.join("extensions/pi-permission-system/config.json")
    }

    /// The mailbox of every session that is not Pi's.
    pub fn mailbox(&self) -> PathBuf {
        self.state.join("permission-forwarding")
    }

    /// The review log of every session that is not Pi's.
    pub fn review_log(&self) -> PathBuf {
        self.state.join("logs").join(REVIEW_LOG)
    }

    /// The review log of Pi's sessions.
    pub fn pi_review_log(&self) -> PathBuf {
        self.pi.join("extensions/pi-permission-system/logs").join(REVIEW_LOG)
    }
}

const REVIEW_LOG: &str = "pi-permission-system-permission-review.jsonl";
