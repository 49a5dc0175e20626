//! Serves a running session's plan and its word on hosts to the runs that it starts.
//!
//! Such a session's policy, grants and prompt may exist only in its own memory. The socket is abstract, so a
//! confined program, which has another network, can neither reach it nor put its own in its place.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{self, UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use sayso_authority::ports::IdSource;
use sayso_domain::plan::{Destination, GitUse, Needs, Refusal};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::During;
use super::proxy::addresses_of;
use crate::RandomIds;
use crate::sandbox::{HostGate, Job, JobSource, Layout, SandboxError, variables};

/// The library and the binary that it starts can be of different releases.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Request {
    version: u32,
    #[serde(flatten)]
    question: Question,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Question {
    Job {
        git: String,
        only_looks: bool,
        read: Vec<String>,
        write: Vec<String>,
        variables: BTreeMap<String, String>,
    },
    Admit {
        run: String,
        destination: String,
    },
}

#[derive(Serialize, Deserialize)]
struct Terms {
    run: String,
    layout: Layout,
    network: String,
    state: OsString,
}

/// The answer, or the words of a refusal.
type Reply<T> = Result<T, String>;

/// Answers in a thread of its own, until it is dropped.
pub struct Broker {
    address: String,
    listener: Arc<UnixListener>,
}

impl Broker {
    /// Starts to answer from `source`.
    pub fn start(source: Arc<dyn JobSource>) -> Result<Self, SandboxError> {
        let address = format!("sayso-{}", RandomIds.next_id());
        let bound = net::SocketAddr::from_abstract_name(&address).and_then(|it| UnixListener::bind_addr(&it));
        let listener = Arc::new(bound.during("listen for confined runs")?);
        let accepting = Arc::clone(&listener);
        let desk = Arc::new(Desk { source, gates: Mutex::default() });
        std::thread::Builder::new().spawn(move || desk.accept(&accepting)).during("start a thread")?;
        Ok(Self { address, listener })
    }

    /// What [`job_from`] takes.
    pub fn address(&self) -> &str {
        &self.address
    }
}

impl Drop for Broker {
    fn drop(&mut self) {
        // That ends the thread's wait. It cannot fail on a socket that listens.
        let _ = rustix::net::shutdown(&self.listener, rustix::net::Shutdown::Both);
    }
}

struct Desk {
    source: Arc<dyn JobSource>,
    /// The gate of each run under way, which remembers what a person has said to that run.
    gates: Mutex<HashMap<String, Arc<dyn HostGate>>>,
}

impl Desk {
    fn accept(self: Arc<Self>, listener: &UnixListener) {
        while let Ok((stream, _)) = listener.accept() {
            let desk = Arc::clone(&self);
            // Without a thread the connection is closed, which refuses.
            let _ = std::thread::Builder::new().spawn(move || desk.answer(&stream));
        }
    }

    fn answer(&self, stream: &UnixStream) -> io::Result<()> {
        let request: Request = receive(stream)?;
        match request.question {
            _ if request.version != VERSION => refuse(stream, "the sayso binary is of another release"),
            Question::Job { git, only_looks, read, write, variables } => {
                let mut needs = Needs::default();
                needs.git = GitUse::from_word(&git).unwrap_or_default();
                needs.only_looks = only_looks;
                needs.read = read;
                needs.write = write;
                match self.source.job(&needs, variables) {
                    Ok(job) => self.attend(stream, job),
                    Err(error) => refuse(stream, &error.to_string()),
                }
            }
            Question::Admit { run, destination } => {
                let gate = self.gates.lock().get(&run).cloned().ok_or(io::ErrorKind::NotFound)?;
                let destination = Destination::parse(&destination, None).ok_or(io::ErrorKind::InvalidData)?;
                let admitted = gate.admit(&destination, &|| addresses_of(&destination));
                send(stream, &admitted.map_err(|refusal| refusal.why))
            }
        }
    }

    /// Hands out the job, and keeps its gate until the run closes the connection.
    fn attend(&self, mut stream: &UnixStream, job: Job) -> io::Result<()> {
        let run = RandomIds.next_id();
        self.gates.lock().insert(run.clone(), job.gate);
        let terms =
            Terms { run: run.clone(), layout: job.layout, network: job.network, state: job.state.into() };
        let ended = send(stream, &Reply::Ok(terms)).and_then(|()| io::copy(&mut stream, &mut io::sink()));
        self.gates.lock().remove(&run);
        ended.map(drop)
    }
}

/// The job that the [`Broker`] at `address` gives to a program with these needs and this process's variables.
pub fn job_from(address: &str, needs: Needs) -> Result<Job, SandboxError> {
    let git = needs.git.as_str().to_owned();
    let question = Question::Job {
        git,
        only_looks: needs.only_looks,
        read: needs.read,
        write: needs.write,
        variables: variables(),
    };
    let (reply, connection) =
        ask::<Terms>(address, question).during("reach the session that started this")?;
    let terms = reply.map_err(|why| SandboxError::Job(why.into()))?;
    let gate = Remote { address: address.to_owned(), run: terms.run, _connection: connection };
    Ok(Job::new(terms.layout, terms.network, PathBuf::from(terms.state), Arc::new(gate)))
}

fn ask<T: DeserializeOwned>(address: &str, question: Question) -> io::Result<(Reply<T>, UnixStream)> {
    let stream = UnixStream::connect_addr(&net::SocketAddr::from_abstract_name(address)?)?;
    send(&stream, &Request { version: VERSION, question })?;
    Ok((receive(&stream)?, stream))
}

struct Remote {
    address: String,
    run: String,
    _connection: UnixStream,
}

impl HostGate for Remote {
    fn admit(
        &self,
        destination: &Destination,
        _resolve: &dyn Fn() -> Vec<SocketAddr>,
    ) -> Result<Vec<SocketAddr>, Refusal> {
        let question = Question::Admit { run: self.run.clone(), destination: destination.to_string() };
        match ask(&self.address, question) {
            Ok((reply, _)) => reply.map_err(|why| destination.refusal(why)),
            Err(error) => {
                Err(destination.refusal(format!("the session that started this has gone ({error})")))
            }
        }
    }
}

fn refuse(stream: &UnixStream, why: &str) -> io::Result<()> {
    send(stream, &Reply::<()>::Err(why.to_owned()))
}

fn send(mut stream: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    check_peer(stream)?;
    stream.write_all(format!("{}\n", serde_json::to_string(message)?).as_bytes())
}

fn receive<T: DeserializeOwned>(stream: &UnixStream) -> io::Result<T> {
    check_peer(stream)?;
    let mut line = String::new();
    BufReader::new(stream).read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}

/// Any user can connect to an abstract socket, or take a name that has become free.
fn check_peer(stream: &UnixStream) -> io::Result<()> {
    let is_same_user = rustix::net::sockopt::socket_peercred(stream)?.uid == rustix::process::geteuid();
    if is_same_user { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}
