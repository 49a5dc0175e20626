//! What a plan says of the network, as plain data.

use std::fmt;

use crate::model::destination::Destination;

/// It stands for the proxy's port in the variables that name the proxy.
pub const PROXY_PORT: &str = "{port}";
/// Where a confined program finds the certificates to trust, if a registry with a login speaks TLS.
pub const ROOTS_FILE: &str = "/run/sayso/roots.pem";
/// The same for Java.
pub const JAVA_ROOTS_FILE: &str = "/run/sayso/roots.jks";

/// The user's programs would hand their passwords and data to whatever listens on one of these.
const WELL_KNOWN_PORTS: [u16; 24] = [
    1080, 1433, 1455, 1521, 2375, 2376, 3128, 3306, 3389, 5432, 5672, 5900, 6379, 6443, 8085, 8200, 8250,
    8400, 9222, 11211, 11434, 27017, 53682, 54545,
];
const FIRST_USER_PORT: u16 = 1024;

/// How a confined program reaches the network.
#[derive(Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Network {
    /// The registries that the tools' settings name.
    pub registries: Vec<Registry>,
    /// The public hosts that are refused since a tool lacks its settings, each with the reason.
    pub closed: Vec<(String, String)>,
    /// The URL of the user's own proxy, if a tool's settings name one. The variables come first.
    pub own_proxy: Option<String>,
    /// The PEM files of the certificates that the user's tools trust.
    pub roots: Vec<String>,
    /// The well-known ports that the setting `sandbox.publish` lists.
    pub published_ports: Vec<u16>,
    /// The variables that tell tools of the proxy, with [`PROXY_PORT`] in them.
    pub proxy_variables: Vec<(String, String)>,
}

/// A registry of packages.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Registry {
    /// Its server.
    pub destination: Destination,
    /// Its address, without a user or a password.
    pub url: String,
    /// What to add to downloads.
    pub credential: Option<Credential>,
    /// Whether the user's own settings name it. It then needs no rule.
    pub is_users: bool,
}

/// A registry's credential, as the settings have it.
#[derive(Clone, PartialEq, Eq)]
pub enum Credential {
    /// The whole value of the header `Authorization`.
    Header(String),
    /// `user:password`.
    Login(String),
    /// A user, and a password in base64.
    EncodedPassword(String, String),
}

/// Whether a confined server's `port` opens on the machine's loopback without being listed in `sandbox.publish`.
pub fn is_published_by_default(port: u16) -> bool {
    port >= FIRST_USER_PORT && !WELL_KNOWN_PORTS.contains(&port)
}

impl Network {
    pub(super) fn has_login_with_tls(&self) -> bool {
        self.registries.iter().any(|it| it.credential.is_some() && it.url.starts_with("https:"))
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let registries: Vec<&Destination> = self.registries.iter().map(|it| &it.destination).collect();
        f.debug_struct("Network").field("registries", &registries).finish_non_exhaustive()
    }
}
