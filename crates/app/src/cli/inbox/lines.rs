//! `inbox --json`: asks out on standard output, answers in on standard input.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::Write;
use std::sync::Arc;

use async_trait::async_trait;
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::Shared;
use parking_lot::Mutex;
use sayso_adapters_fs::{KeptAsk, Lines};
use sayso_authority::ports::{PortError, Prompter};
use sayso_authority::{Answer, Ask, Lifetime, Preferences};
use sayso_domain::printable;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::cli::output;
use crate::json;

#[derive(Deserialize)]
struct Reply {
    id: String,
    answer: Choice,
    reason: Option<String>,
    /// Edits of the ask's grants, in their order.
    #[serde(default)]
    patterns: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Choice {
    Once,
    Session,
    WholeSession,
    Project,
    Always,
    Deny,
}

#[derive(Default)]
struct Board {
    /// By the id of each ask: how many grants it offers, and where its reply goes.
    waiting: HashMap<String, (usize, oneshot::Sender<Reply>)>,
    /// Dropped when there is nobody left to answer.
    open: Option<oneshot::Sender<()>>,
}

pub(super) struct JsonInbox {
    board: Arc<Mutex<Board>>,
    closed: Shared<oneshot::Receiver<()>>,
    reports_withdrawals: bool,
}

impl JsonInbox {
    pub(super) fn open(reports_withdrawals: bool) -> std::io::Result<Self> {
        let (open, closed) = oneshot::channel();
        let board = Arc::new(Mutex::new(Board { open: Some(open), ..Board::default() }));
        let shared = Arc::clone(&board);
        std::thread::Builder::new().spawn(move || {
            let mut lines = Lines::new(std::io::stdin().lock());
            while let Ok(Some(line)) = lines.next_line() {
                if let Err(why) = line.and_then(|line| deliver(&shared, &line)) {
                    output::note(&format!("sayso: an answer was ignored: {}\n", printable(&why)));
                }
            }
            shared.lock().open = None;
        })?;
        Ok(Self { board, closed: closed.shared(), reports_withdrawals })
    }

    pub(super) fn closed(&self) -> impl Future<Output = ()> + use<> {
        self.closed.clone().map(drop)
    }

    fn write(&self, line: &Value) -> std::io::Result<()> {
        let mut stdout = std::io::stdout().lock();
        stdout
            .write_all(format!("{line}\n").as_bytes())
            .and_then(|()| stdout.flush())
            .inspect_err(|_| self.board.lock().open = None)
    }
}

fn deliver(board: &Mutex<Board>, line: &str) -> Result<(), String> {
    if line.trim().is_empty() {
        return Ok(());
    }
    let reply: Reply = serde_json::from_str(line).map_err(|error| error.to_string())?;
    let mut board = board.lock();
    let Entry::Occupied(entry) = board.waiting.entry(reply.id.clone()) else {
        return Err(format!("no ask `{}` is waiting", reply.id));
    };
    let (given, offered) = (reply.patterns.len(), entry.get().0);
    if given != 0 && given != offered {
        return Err(format!("`patterns` has {given}, and the ask's `grants` has {offered}"));
    }
    let (_, waiting) = entry.remove();
    waiting.send(reply).map_err(|reply| format!("the ask `{}` was withdrawn", reply.id))
}

/// Takes an ask off the board when its prompt ends, however it ends.
struct Posted<'a> {
    inbox: &'a JsonInbox,
    id: &'a str,
}

impl Drop for Posted<'_> {
    fn drop(&mut self) {
        let unanswered = self.inbox.board.lock().waiting.remove(self.id).is_some();
        if unanswered && self.inbox.reports_withdrawals {
            self.inbox.write(&json!({ "withdrawn": self.id })).ok();
        }
    }
}

impl JsonInbox {
    pub(super) async fn review(&self, kept: KeptAsk) -> Result<Answer, PortError> {
        self.put(&kept.shown(), &json::kept_ask(&kept)).await
    }

    async fn put(&self, ask: &Ask, line: &Value) -> Result<Answer, PortError> {
        let (sender, replied) = oneshot::channel();
        self.board.lock().waiting.insert(ask.id.clone(), (ask.grants.len(), sender));
        let _posted = Posted { inbox: self, id: &ask.id };
        self.write(line).map_err(PortError::new)?;
        let reply = replied.await.map_err(|_| PortError::new("the inbox closed"))?;
        let remember = |lifetime| ask.remember(lifetime, &reply.patterns);
        Ok(match reply.answer {
            Choice::Once => Answer::Once,
            Choice::Session => remember(Lifetime::Session),
            Choice::WholeSession => remember(Lifetime::WholeSession),
            Choice::Project => remember(Lifetime::Project),
            Choice::Always => remember(Lifetime::Always),
            Choice::Deny => Answer::Deny(reply.reason.clone()),
        })
    }
}

#[async_trait]
impl Prompter for JsonInbox {
    async fn prompt(&self, ask: &Ask, _preferences: &Preferences) -> Result<Answer, PortError> {
        self.put(ask, &json::ask(ask)).await
    }

    fn shows_many(&self) -> bool {
        true
    }
}
