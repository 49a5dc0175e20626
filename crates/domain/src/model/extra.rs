//! One more thing that a confined call can ask for, and stay confined.

use std::fmt;

use super::access::{NamedAccess, Target};
use super::surface;

/// A command asks for one with a first line that starts so.
pub const NEEDS_MARK: &str = "# sayso: needs";

/// What the sandbox withholds unless a person says yes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Extra {
    /// Its real value, in the environment and in dotenv files.
    Variable(String),
    Read(String),
    Write(String),
    /// A server on the machine's own loopback.
    Port(u16),
    Socket(String),
    Gpu,
}

impl Extra {
    /// Reads a text such as `port 5432`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (kind, name) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
        let name = name.trim().trim_matches(['"', '\'', '`']).to_owned();
        match kind.to_lowercase().as_str() {
            "gpu" if name.is_empty() => Some(Self::Gpu),
            _ if name.is_empty() => None,
            "variable" => Some(Self::Variable(name)),
            "read" => Some(Self::Read(name)),
            "write" => Some(Self::Write(name)),
            "port" => name.parse().ok().map(Self::Port),
            "socket" => Some(Self::Socket(name)),
            _ => None,
        }
    }

    /// What follows the mark in each of the comments that `command` starts with.
    pub(crate) fn asked_in(command: &str) -> impl Iterator<Item = &str> {
        let comments = command.trim_start().lines().map(str::trim).take_while(|line| line.starts_with('#'));
        comments.filter_map(|line| line.strip_prefix(NEEDS_MARK))
    }

    pub(crate) fn of_access(named: &NamedAccess) -> Option<Self> {
        Self::parse(named.names.first().filter(|_| named.surface == surface::SANDBOX_ACCESS)?)
    }

    pub(crate) fn target(&self) -> Target {
        Target::Named(NamedAccess::new(surface::SANDBOX_ACCESS, vec![self.to_string()]))
    }

    /// What a yes means, for the person who is asked.
    pub(crate) fn consequence(&self) -> &'static str {
        match self {
            Self::Variable(_) => "programs in the sandbox get its real value, and the agent can then read it",
            Self::Read(_) => "programs in the sandbox can read it",
            Self::Write(_) => "programs in the sandbox can change it, and that cannot be undone",
            Self::Port(_) => "programs in the sandbox can use the server that listens there on this machine",
            Self::Socket(_) => "programs in the sandbox can use the service behind it, which is not confined",
            Self::Gpu => "programs in the sandbox can use this machine's graphics cards",
        }
    }
}

impl fmt::Display for Extra {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => write!(f, "variable {name}"),
            Self::Read(path) => write!(f, "read {path}"),
            Self::Write(path) => write!(f, "write {path}"),
            Self::Port(port) => write!(f, "port {port}"),
            Self::Socket(path) => write!(f, "socket {path}"),
            Self::Gpu => f.write_str("gpu"),
        }
    }
}
