//! The address of a git repository, and what a confined call may do there.

use url::Url;

use crate::model::destination::Destination;
use crate::model::needs::{GitUse, Push};

const SSH_PORT: u16 = 22;

/// Where a repository is, in a form in which two spellings of one address are equal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remote {
    way: Way,
    path: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Way {
    Local,
    /// The host is as `ssh` takes it, with any user before it.
    Ssh {
        host: String,
        port: u16,
    },
    Web {
        scheme: String,
        host: String,
        port: u16,
    },
}

impl Remote {
    /// Reads an address as git does. One that names a helper program, such as `ext::sh`, is `None`.
    pub fn parse(address: &str) -> Option<Self> {
        if let Some(path) = address.strip_prefix("file://") {
            return Some(Self::local(path));
        }
        if address.contains("://") {
            let url = Url::parse(address).ok()?;
            let host = url.host_str()?;
            return match url.scheme() {
                "ssh" | "git+ssh" | "ssh+git" => {
                    let user = if url.username().is_empty() { "" } else { "@" };
                    Self::ssh(&format!("{}{user}{host}", url.username()), url.port(), url.path())
                }
                scheme @ ("http" | "https") => {
                    let port = url.port_or_known_default()?;
                    let way = Way::Web { scheme: scheme.to_owned(), host: host.to_owned(), port };
                    Some(Self { way, path: trimmed(url.path()) })
                }
                _ => None,
            };
        }
        match address.split_once(':') {
            Some((_, path)) if path.starts_with(':') => None,
            Some((host, path)) if !host.contains('/') => Self::ssh(host, None, path),
            _ => (!address.starts_with('-')).then(|| Self::local(address)),
        }
    }

    /// A repository over SSH. A host that `ssh` could take for an option, or hand to a shell, is `None`.
    pub fn ssh(host: &str, port: Option<u16>, path: &str) -> Option<Self> {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "-._@:[]".contains(it);
        let is_name = |name: &str| !name.is_empty() && !name.starts_with('-') && name.chars().all(is_plain);
        let way = Way::Ssh { host: host.replace(['[', ']'], ""), port: port.unwrap_or(SSH_PORT) };
        // Git drops the slash before `~`.
        let path = path.strip_prefix('/').filter(|rest| rest.starts_with('~')).unwrap_or(path);
        (host.split('@').all(is_name) && !path.starts_with('-')).then(|| Self { way, path: trimmed(path) })
    }

    /// A repository on this machine.
    pub fn local(path: &str) -> Self {
        Self { way: Way::Local, path: trimmed(path) }
    }

    /// Whether it is on this machine.
    pub fn is_local(&self) -> bool {
        self.way == Way::Local
    }

    pub(super) fn path(&self) -> &str {
        &self.path
    }

    /// The host and port that the rules on `network` meet.
    pub fn destination(&self) -> Option<Destination> {
        let (host, port) = match &self.way {
            Way::Local => return None,
            Way::Ssh { host, port } => (host.rsplit('@').next()?, *port),
            Way::Web { host, port, .. } => (host.as_str(), *port),
        };
        let is_bare_v6 = host.contains(':') && !host.starts_with('[');
        Destination::parse(&if is_bare_v6 { format!("[{host}]") } else { host.to_owned() }, Some(port))
    }
}

/// Servers take a repository's name with or without these endings.
fn trimmed(path: &str) -> String {
    path.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/').to_owned()
}

/// `text` without the user and password of the web address that it starts with.
pub(super) fn without_login(text: &str) -> String {
    let Some((scheme @ ("http" | "https"), rest)) = text.split_once("://") else { return text.to_owned() };
    let authority = rest.split('/').next().unwrap_or_default();
    format!("{scheme}://{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
}

/// What is asked of a remote.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    /// To send what it has.
    Fetch,
    /// To take commits or files.
    Push,
}

/// What one confined call may do with remotes.
#[derive(Debug, Clone, Default)]
pub struct RemoteRights {
    /// The addresses that the repository had before any confined call, with their logins.
    pub known: Vec<String>,
    /// What the call does with git.
    pub git: GitUse,
    /// Which pushes it was allowed.
    pub push: Push,
}

/// The terms on which the keeper carries a transfer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Carriage {
    /// The repository already had this address, so no rule is needed.
    Known(String),
    /// The rules on `network` must allow this.
    ByRule(Destination),
}

impl RemoteRights {
    /// The terms for one transfer, or why it is refused.
    pub fn carriage(&self, remote: &Remote, transfer: Transfer) -> Result<Carriage, &'static str> {
        if transfer == Transfer::Push && self.push == Push::Never {
            return Err("this call was not allowed a push. Run `git push` as a command of its own");
        }
        let known = self.known.iter().find(|address| Remote::parse(address).as_ref() == Some(remote));
        match (known, remote.destination()) {
            _ if self.git == GitUse::None => {
                Err("only a call that itself runs git gets the user's git logins")
            }
            (Some(address), _) => Ok(Carriage::Known(address.clone())),
            (None, Some(destination)) if self.git == GitUse::Writes => Ok(Carriage::ByRule(destination)),
            _ => Err("it is not one of this repository's remotes"),
        }
    }
}
