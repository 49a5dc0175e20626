//! Which servers to use, as whom, and what may be sent.

use std::path::PathBuf;

use async_nats::ServerAddr;

use super::{Credentials, Error};

const UNNAMED: &str = "unnamed";

/// How to connect.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Settings {
    pub(super) servers: Vec<ServerAddr>,
    /// The account to sign in with.
    pub credentials: Option<Credentials>,
    /// A PEM file of the authorities to trust, in place of the system's.
    pub root_certificates: Option<PathBuf>,
    /// The certificate to show to the server.
    pub identity: Option<Identity>,
    /// What this machine is called in subjects. The default is the credentials' user, or else `unnamed`.
    pub name: Option<String>,
    /// Whether guarded and locked asks leave the machine too.
    pub include_guarded: bool,
    /// Whether each ask that arrives gets a first note with its sender's name.
    pub note_senders: bool,
}

/// A client's certificate and its key, as PEM files.
#[derive(Debug, Clone)]
pub struct Identity {
    pub(super) certificate: PathBuf,
    pub(super) key: PathBuf,
}

impl Identity {
    /// The files are read again at each connection.
    pub fn new(certificate: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Self {
        Self { certificate: certificate.into(), key: key.into() }
    }
}

impl Settings {
    /// Settings with no credentials. `servers` is one URL, or those of a cluster with commas between them.
    pub fn new(servers: &str) -> Result<Self, Error> {
        if servers.contains(['@', '?', '#']) {
            return Err(Error::CredentialsInUrl);
        }
        Ok(Self {
            servers: servers.split(',').map(|url| server(url.trim())).collect::<Result<_, _>>()?,
            credentials: None,
            root_certificates: None,
            identity: None,
            name: None,
            include_guarded: false,
            note_senders: false,
        })
    }

    /// Whether a server without TLS is refused.
    pub fn requires_tls(&self) -> bool {
        let has_certificates = self.root_certificates.is_some() || self.identity.is_some();
        has_certificates || self.servers.iter().any(|server| server.scheme() == "tls")
    }

    pub(super) fn own_name(&self) -> &str {
        self.name.as_deref().or_else(|| self.credentials.as_ref()?.user()).unwrap_or(UNNAMED)
    }
}

fn server(url: &str) -> Result<ServerAddr, Error> {
    match url.split_once("://") {
        Some(("nats" | "tls", host)) if host.starts_with(|first| first != ':' && first != '/') => {
            url.parse().map_err(|_| Error::BadServer)
        }
        _ => Err(Error::BadServer),
    }
}
