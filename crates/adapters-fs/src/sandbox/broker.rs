//! Serves a running session's plans, and its word on hosts, to the keeper.
//!
//! Such a session's policy, grants and prompt may exist only in its own memory. The socket is abstract, so a
//! confined program, which has another network, can neither reach it nor put its own in its place.

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{self, UnixListener};
use std::sync::Arc;

use parking_lot::Mutex;
use sayso_authority::ports::IdSource;
use sayso_domain::plan::{Destination, Refusal};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::channel::Channel;
use super::error::During;
use super::proxy::addresses_of;
use super::{HostGate, Job, JobSource, RunRequest, SandboxError, Terms};
use crate::RandomIds;

/// The library and the binary that it starts can be of different releases.
const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Request {
    version: u32,
    question: serde_json::Value,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Question {
    /// The reply names the job, which lasts until this connection is closed.
    Open(RunRequest),
    Plan {
        job: String,
    },
    Protected {
        job: String,
        paths: Vec<String>,
    },
    Admit {
        job: String,
        destination: String,
    },
    Published {
        job: String,
        port: u16,
    },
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
        let jobs = Arc::new(Jobs { source, open: Mutex::default() });
        std::thread::Builder::new().spawn(move || jobs.accept(&accepting)).during("start a thread")?;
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

struct Jobs {
    source: Arc<dyn JobSource>,
    open: Mutex<HashMap<String, Job>>,
}

impl Jobs {
    fn accept(self: Arc<Self>, listener: &UnixListener) {
        while let Ok((stream, _)) = listener.accept() {
            let jobs = Arc::clone(&self);
            // Without a thread the connection is closed, which refuses.
            let _ = std::thread::Builder::new().spawn(move || jobs.answer(&Channel::to_same_user(stream)?));
        }
    }

    fn answer(&self, keeper: &Channel) -> io::Result<()> {
        let Some(request) = keeper.receive::<Request>()?.map(|it| it.message) else { return Ok(()) };
        if request.version != VERSION {
            return keeper.send(&Reply::<()>::Err("the sayso binary is of another release".to_owned()), &[]);
        }
        let find = |job: &str| self.open.lock().get(job).cloned().ok_or(io::ErrorKind::NotFound);
        match serde_json::from_value(request.question)? {
            Question::Open(request) => match self.source.job(&request) {
                Ok(job) => self.hold(keeper, job),
                Err(error) => keeper.send(&Reply::<()>::Err(error.to_string()), &[]),
            },
            Question::Plan { job } => keeper.send(&(find(&job)?.plan)().map_err(|it| it.to_string()), &[]),
            Question::Protected { job, paths } => {
                keeper.send(&(find(&job)?.protected)(paths).map_err(|it| it.to_string()), &[])
            }
            Question::Published { job, port } => {
                find(&job)?.gate.record_published(port);
                keeper.send(&Reply::Ok(()), &[])
            }
            Question::Admit { job, destination } => {
                let destination = Destination::parse(&destination, None).ok_or(io::ErrorKind::InvalidData)?;
                let admitted = find(&job)?.gate.admit(&destination, &|| addresses_of(&destination));
                keeper.send(&admitted.map_err(|refusal| refusal.why), &[])
            }
        }
    }

    fn hold(&self, keeper: &Channel, job: Job) -> io::Result<()> {
        let name = RandomIds.next_id();
        self.open.lock().insert(name.clone(), job);
        let ended = keeper.send(&Reply::Ok(&name), &[]).and_then(|()| keeper.receive::<()>());
        self.open.lock().remove(&name);
        ended.map(drop)
    }
}

/// The job that the [`Broker`] at `address` makes for `request`.
pub fn job_from(address: &str, request: &RunRequest) -> Result<Job, SandboxError> {
    let (job, connection) = ask(address, &Question::Open(request.clone()))?;
    let remote = Arc::new(RemoteJob { address: address.to_owned(), job, _connection: connection });
    let [planner, judge] = [&remote; 2].map(Arc::clone);
    let plan = move || Ok(ask::<Terms>(&planner.address, &Question::Plan { job: planner.job.clone() })?.0);
    let protected =
        move |paths| Ok(ask(&judge.address, &Question::Protected { job: judge.job.clone(), paths })?.0);
    Ok(Job { plan: Arc::new(plan), protected: Arc::new(protected), gate: remote })
}

fn ask<T: DeserializeOwned>(address: &str, question: &Question) -> Result<(T, Channel), SandboxError> {
    let exchange = || -> io::Result<(Reply<T>, Channel)> {
        let broker = Channel::connect(address)?;
        let request = Request { version: VERSION, question: serde_json::to_value(question)? };
        Ok((broker.exchange(&request)?.message, broker))
    };
    let (reply, broker) = exchange().during("reach the session that started this")?;
    Ok((reply.map_err(|why| SandboxError::Job(why.into()))?, broker))
}

struct RemoteJob {
    address: String,
    job: String,
    _connection: Channel,
}

impl HostGate for RemoteJob {
    fn record_published(&self, port: u16) {
        // A session that has ended keeps no log.
        let _ = ask::<()>(&self.address, &Question::Published { job: self.job.clone(), port });
    }

    fn admit(
        &self,
        destination: &Destination,
        _resolve: &dyn Fn() -> Vec<SocketAddr>,
    ) -> Result<Vec<SocketAddr>, Refusal> {
        let question = Question::Admit { job: self.job.clone(), destination: destination.to_string() };
        let admitted = ask(&self.address, &question);
        admitted.map(|(addresses, _)| addresses).map_err(|error| destination.refusal(error.to_string()))
    }
}
