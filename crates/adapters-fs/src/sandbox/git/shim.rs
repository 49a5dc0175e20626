//! Inside the sandbox, this binary stands in for the programs with which git reaches out and signs.
//!
//! Nothing here is trusted. The keeper checks each request as if any program had sent it.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use crate::sandbox::channel::Channel;
use crate::sandbox::linux::HELPERS;
use crate::sandbox::roles::say;

/// The variable with the gateway's socket, the run's token and the gateway's address.
pub(super) const GATEWAY: &str = "SAYSO_GIT";
/// The variable with the folder of git's own helpers.
pub(super) const REAL_HELPERS: &str = "SAYSO_GIT_EXEC_PATH";
pub(super) const TOKEN_HEADER: &str = "sayso-run";

pub(super) const SSH: &str = "sayso-git-ssh";
pub(super) const SIGNER: &str = "sayso-git-signer";
pub(super) const LARGE_FILES: &str = "git-lfs";
pub(super) const TRANSPORTS: [&str; 4] =
    ["git-remote-http", "git-remote-https", "git-receive-pack", "git-upload-pack"];

const FAILED: u8 = 128;

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub token: String,
    pub errand: Errand,
}

/// It comes with the shim's three standard streams.
#[derive(Serialize, Deserialize)]
pub(super) enum Errand {
    Ssh {
        host: String,
        port: Option<u16>,
        command: String,
        protocol: Option<String>,
    },
    Local {
        service: String,
        path: String,
        protocol: Option<String>,
    },
    /// Only GnuPG is told a key.
    Sign {
        key: Option<String>,
        text: Vec<u8>,
    },
    Verify {
        signature: Vec<u8>,
        text: Vec<u8>,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) enum Outcome {
    Done {
        status: u8,
        output: Vec<u8>,
        errors: Vec<u8>,
    },
    Refused(String),
    /// It needs nothing from outside, so the shim runs git's own program.
    DoItInside,
}

struct Shim {
    socket: String,
    token: String,
    base: String,
    arguments: Vec<String>,
}

/// If `name` is that of a program which this binary stands in for: does its work.
pub(in crate::sandbox) fn stand_in_for(name: &str) -> Option<ExitCode> {
    if ![SSH, SIGNER, LARGE_FILES].contains(&name) && !TRANSPORTS.contains(&name) {
        return None;
    }
    let gateway = std::env::var(GATEWAY).unwrap_or_default();
    let mut parts = gateway.split(' ').map(str::to_owned);
    let [socket, token, base] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let arguments = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let shim = Shim { socket, token, base, arguments };
    let done = match name {
        SSH => shim.ssh(),
        SIGNER => shim.signer(),
        LARGE_FILES => shim.large_files(),
        "git-remote-http" | "git-remote-https" => shim.web(),
        service => shim.local(service),
    };
    Some(ExitCode::from(done.unwrap_or_else(|error| {
        say(&error.to_string());
        FAILED
    })))
}

/// Variables that give git these settings, after the `count` that it is given already.
pub(super) fn settings_as_variables(
    count: Option<&str>,
    settings: &[(String, String)],
) -> Vec<(String, String)> {
    let first: usize = count.and_then(|count| count.parse().ok()).unwrap_or_default();
    let mut variables = vec![("GIT_CONFIG_COUNT".to_owned(), (first + settings.len()).to_string())];
    for (number, (key, value)) in (first..).zip(settings) {
        variables.push((format!("GIT_CONFIG_KEY_{number}"), key.clone()));
        variables.push((format!("GIT_CONFIG_VALUE_{number}"), value.clone()));
    }
    variables
}

impl Shim {
    fn ask(&self, errand: Errand) -> io::Result<Outcome> {
        let keeper = Channel::from(UnixStream::connect_addr(&SocketAddr::from_abstract_name(&self.socket)?)?);
        let request = Request { token: self.token.clone(), errand };
        keeper.send(&request, &[io::stdin().as_fd(), io::stdout().as_fd(), io::stderr().as_fd()])?;
        match keeper.receive()?.map(|reply| reply.message) {
            Some(Outcome::Refused(why)) => Err(io::Error::other(why)),
            reply => reply.ok_or_else(|| io::Error::other("the sandbox's keeper did not answer git")),
        }
    }

    fn value_after(&self, option: &str) -> Option<&String> {
        self.arguments.iter().skip_while(|word| *word != option).nth(1)
    }

    fn ssh(&self) -> io::Result<u8> {
        let [.., host, command] = &self.arguments[..] else { return Err(io::ErrorKind::InvalidInput.into()) };
        let port = self.value_after("-p").and_then(|port| port.parse().ok());
        let protocol = std::env::var("GIT_PROTOCOL").ok();
        pass_on(self.ask(Errand::Ssh { host: host.clone(), port, command: command.clone(), protocol })?)
    }

    fn local(&self, service: &str) -> io::Result<u8> {
        let outcome = match &self.arguments[..] {
            [path] if !path.starts_with('-') => {
                let path = std::path::absolute(path)?.to_string_lossy().into_owned();
                let protocol = std::env::var("GIT_PROTOCOL").ok();
                self.ask(Errand::Local { service: service.to_owned(), path, protocol })?
            }
            _ => Outcome::DoItInside,
        };
        match outcome {
            Outcome::DoItInside => Err(real_helper(service).args(&self.arguments).exec()),
            outcome => pass_on(outcome),
        }
    }

    /// Git's own helper speaks plain HTTP to the keeper, which speaks to the server.
    fn web(&self) -> io::Result<u8> {
        let [name, address] = &self.arguments[..] else { return Err(io::ErrorKind::InvalidInput.into()) };
        let (scheme, rest) = address.split_once("://").ok_or(io::ErrorKind::InvalidInput)?;
        let login = rest.split('/').next().and_then(|authority| Some(authority.rsplit_once('@')?.0));
        let rest = &rest[login.map_or(0, |login| login.len() + 1)..];
        let routed = format!("{}/{scheme}/{rest}", self.base);
        let header = login.filter(|login| login.contains(':')).map(|login| {
            let plain: Vec<u8> = percent_decode_str(login).collect();
            (self.header_key(), format!("Authorization: Basic {}", BASE64_STANDARD.encode(plain)))
        });
        let mut helper = real_helper("git-remote-http");
        helper.args([name, if address.starts_with(&self.base) { address } else { &routed }]);
        Err(self.with_settings(&mut helper, Vec::from_iter(header)).exec())
    }

    /// Git LFS has an HTTP client of its own, so it alone is given other addresses.
    fn large_files(&self) -> io::Result<u8> {
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&search_path).filter(|folder| folder != Path::new(HELPERS));
        let mut programs = folders.map(|folder| folder.join(LARGE_FILES));
        let mut real = Command::new(programs.find(|it| it.is_file()).ok_or(io::ErrorKind::NotFound)?);
        let route = |scheme: &str| (format!("url.{}/{scheme}/.insteadOf", self.base), format!("{scheme}://"));
        real.args(std::env::args_os().skip(1));
        Err(self.with_settings(&mut real, vec![route("http"), route("https")]).exec())
    }

    fn header_key(&self) -> String {
        format!("http.{}/.extraHeader", self.base)
    }

    /// The token goes in a variable, since every process of the session can read a command line.
    fn with_settings<'a>(
        &self,
        command: &'a mut Command,
        mut settings: Vec<(String, String)>,
    ) -> &'a mut Command {
        settings.push((self.header_key(), format!("{TOKEN_HEADER}: {}", self.token)));
        command.envs(settings_as_variables(std::env::var("GIT_CONFIG_COUNT").ok().as_deref(), &settings))
    }

    /// Git calls it as it would `gpg` or `ssh-keygen`.
    fn signer(&self) -> io::Result<u8> {
        let input = || {
            let mut text = Vec::new();
            io::stdin().read_to_end(&mut text).map(|_| text)
        };
        match (
            self.value_after("-Y").map(String::as_str),
            self.value_after("--verify"),
            self.arguments.last(),
        ) {
            (Some("sign"), _, Some(file)) => {
                match self.ask(Errand::Sign { key: None, text: std::fs::read(file)? })? {
                    Outcome::Done { status: 0, output, .. } => {
                        std::fs::write(format!("{file}.sig"), output).map(|()| 0)
                    }
                    failed => pass_on(failed),
                }
            }
            // Checking an SSH signature needs only public keys.
            (Some(_), ..) => Err(Command::new("ssh-keygen").args(&self.arguments).exec()),
            (None, Some(file), _) => {
                pass_on(self.ask(Errand::Verify { signature: std::fs::read(file)?, text: input()? })?)
            }
            (None, None, key) => pass_on(self.ask(Errand::Sign { key: key.cloned(), text: input()? })?),
        }
    }
}

fn real_helper(name: &str) -> Command {
    Command::new(Path::new(&std::env::var_os(REAL_HELPERS).unwrap_or_default()).join(name))
}

fn pass_on(outcome: Outcome) -> io::Result<u8> {
    let Outcome::Done { status, output, errors } = outcome else { return Ok(FAILED) };
    io::stdout().write_all(&output)?;
    io::stderr().write_all(&errors)?;
    Ok(status)
}
