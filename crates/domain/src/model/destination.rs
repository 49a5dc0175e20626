//! A host and port that a confined program wants to reach.

use std::fmt;
use std::net::IpAddr;

use super::access::{NamedAccess, Target};
use super::call::ToolCall;
use super::extra::{Extra, NEEDS_MARK};
use super::surface;
use crate::text::pattern::has_wildcard;

const ARGUMENT: &str = "destination";

pub(crate) const LOOPBACK_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// A host and port that a program wants to connect to, in the one spelling that rules meet.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Destination {
    pub(crate) host: String,
    pub(crate) port: u16,
}

/// Why a program may not connect.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// Where it wanted to go.
    pub destination: Destination,
    /// The rule, or what else refused it.
    pub why: String,
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the sandbox refused a connection to {}: {}", self.destination, self.why)
    }
}

impl std::error::Error for Refusal {}

impl Destination {
    /// Reads `host:port`, or `host` if there is a `default_port`.
    pub fn parse(authority: &str, default_port: Option<u16>) -> Option<Self> {
        let (host, port) = match authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')) {
            Some((host, port)) => (host, port.parse().ok()?),
            None => (authority, default_port?),
        };
        let host = match url::Host::parse(host).ok()? {
            url::Host::Domain(name) => name.trim_end_matches('.').to_owned(),
            url::Host::Ipv4(address) => address.to_string(),
            url::Host::Ipv6(address) => host_of(address.into()),
        };
        (!host.is_empty() && !has_wildcard(&host)).then_some(Self { host, port })
    }

    pub(crate) fn on_this_machine(port: u16) -> Self {
        Self { host: LOOPBACK_NAMES[0].to_owned(), port }
    }

    /// The host's name in lower case, or its address.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The port.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// The address, if the host is given as one.
    pub fn address(&self) -> Option<IpAddr> {
        self.host.trim_matches(['[', ']']).parse().ok()
    }

    /// Whether the host is one of the usual names of the machine itself.
    pub fn is_loopback(&self) -> bool {
        LOOPBACK_NAMES.contains(&self.host.as_str())
    }

    /// Whether `other` is this one, perhaps by another name of the machine itself.
    pub fn is_same_server(&self, other: &Self) -> bool {
        self == other || (self.port == other.port && self.is_loopback() && other.is_loopback())
    }

    /// The call by which a session decides it, and asks about it.
    pub fn call(&self) -> ToolCall {
        ToolCall::new(surface::NETWORK, serde_json::json!({ ARGUMENT: self.to_string() }))
    }

    /// What `call` connects to, if it is the [`call`](Self::call) of a destination.
    pub(crate) fn of_call(call: &ToolCall) -> Option<Self> {
        Self::parse(call.text(ARGUMENT).filter(|_| call.tool == surface::NETWORK)?, None)
    }

    pub(crate) fn target(&self) -> Target {
        Target::Named(self.names())
    }

    /// What its [`call`](Self::call) asks for. A port of the machine itself is one more thing for the sandbox.
    pub(crate) fn connection(&self) -> Target {
        if self.is_loopback() { Extra::Port(self.port).target() } else { self.target() }
    }

    /// A rule on any name of the machine itself counts for all of them.
    pub(crate) fn names(&self) -> NamedAccess {
        let aliases = LOOPBACK_NAMES.into_iter().filter(|name| self.is_loopback() && *name != self.host);
        let hosts = std::iter::once(self.host.as_str()).chain(aliases);
        let names = hosts.flat_map(|host| [format!("{host}:{}", self.port), host.to_owned()]);
        NamedAccess::new(surface::NETWORK, names.collect())
    }

    /// The line with which a command asks for it beforehand, if it is a port of this machine.
    pub fn asking_line(&self) -> Option<String> {
        self.is_loopback().then(|| format!("{NEEDS_MARK} {}", Extra::Port(self.port)))
    }

    /// A refusal of this destination.
    pub fn refusal(&self, why: impl Into<String>) -> Refusal {
        Refusal { destination: self.clone(), why: why.into() }
    }
}

pub(crate) fn host_of(address: IpAddr) -> String {
    match address.to_canonical() {
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) => format!("[{address}]"),
    }
}
