//! `sayso serve`: sessions for another program, over JSON-RPC 2.0 on the standard streams.
//!
//! One thread reads lines. Everything else runs on the main one, which takes each message as far as it
//! can go before it starts the next, so requests take effect in the order in which they were sent.

mod callbacks;
mod confine;
mod hosted;
mod message;
mod methods;
mod peer;
mod sessions;
mod shapes;

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::rc::Rc;
use std::sync::Arc;

use futures::channel::mpsc;
use futures::executor::{LocalPool, LocalSpawner, block_on};
use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use futures::task::LocalSpawnExt;
use futures::{SinkExt, StreamExt};
use sayso_adapters_fs::Lines;
use serde_json::Value;

use self::message::{Code, Failure, Message, Reply};
use self::peer::Peer;
use self::sessions::Sessions;
use crate::builder::SessionBuilder;

/// The version of the protocol. Within one, methods and fields are only ever added.
const PROTOCOL: u64 = 1;

/// A request that is waiting for a person, a parent or the client.
struct Running {
    id: Option<Value>,
    session: String,
    abort: AbortHandle,
}

struct Server {
    peer: Arc<Peer>,
    sessions: Sessions,
    spawner: LocalSpawner,
    running: Rc<RefCell<HashMap<u64, Running>>>,
    started: u64,
}

/// Serves until standard input ends. Each session is built from a clone of `template`.
pub(crate) fn run(template: SessionBuilder) -> io::Result<()> {
    let (mut pool, peer) = (LocalPool::new(), Arc::new(Peer::default()));
    let sessions = Sessions::new(template, Arc::clone(&peer), pool.spawner());
    let mut server = Server { peer, sessions, spawner: pool.spawner(), running: Rc::default(), started: 0 };
    let mut lines = read_lines()?;
    let result = loop {
        match pool.run_until(lines.next()) {
            Some(Ok(line)) => server.receive(line),
            Some(Err(error)) => break Err(error),
            None => break Ok(()),
        }
        pool.run_until_stalled();
        if let Some(error) = server.peer.take_write_error() {
            break Err(error);
        }
    };
    server.cancel(|_| true);
    server.sessions.end_all();
    pool.run();
    result
}

fn read_lines() -> io::Result<mpsc::Receiver<io::Result<Result<String, String>>>> {
    let (mut sender, receiver) = mpsc::channel(1);
    std::thread::Builder::new().spawn(move || {
        let mut lines = Lines::new(io::stdin());
        while let Some(line) = lines.next_text().transpose()
            && block_on(sender.send(line)).is_ok()
        {}
    })?;
    Ok(receiver)
}

impl Server {
    fn receive(&mut self, line: Result<String, String>) {
        if line.as_ref().is_ok_and(|text| text.trim().is_empty()) {
            return;
        }
        match Message::parse(line) {
            Message::Invalid { id, failure } => self.peer.respond(Some(id), Err(failure)),
            Message::Response { id, result } => self.peer.settle(&id, result),
            Message::Request { id, method, params } => match self.call(&method, params) {
                Ok(Reply::Later { session, result }) => self.finish_later(id, session, result),
                Ok(Reply::Now(result)) => self.peer.respond(id, Ok(result)),
                Err(failure) => self.peer.respond(id, Err(failure)),
            },
        }
    }

    fn finish_later(&mut self, id: Option<Value>, session: String, result: LocalBoxFuture<'static, Value>) {
        self.started += 1;
        let (key, (result, abort)) = (self.started, abortable(result));
        self.running.borrow_mut().insert(key, Running { id: id.clone(), session, abort });
        let (peer, running) = (Arc::clone(&self.peer), Rc::clone(&self.running));
        spawn(&self.spawner, async move {
            let result = result.await.map_err(|_| Failure::new(Code::Cancelled, "the request was cancelled"));
            running.borrow_mut().remove(&key);
            peer.respond(id, result);
        });
    }

    fn cancel(&self, test: impl Fn(&Running) -> bool) {
        self.running
            .borrow()
            .values()
            .filter(|running| test(running))
            .for_each(|running| running.abort.abort());
    }
}

fn spawn(spawner: &LocalSpawner, task: impl Future<Output = ()> + 'static) {
    // It fails only once the pool is gone, and the pool outlives the server.
    let _ = spawner.spawn_local(task);
}
