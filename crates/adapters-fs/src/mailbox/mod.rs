//! The file mailbox, through which sessions in different processes reach each other.

mod access;
mod layout;
mod request;
mod response;
mod sending;
mod serving;
mod watch;

use std::collections::HashMap;
use std::path::PathBuf;

pub(crate) use request::source_name;
pub(crate) use response::{denial_reason, state_name};

use parking_lot::Mutex;

/// An address and an ask's id.
type Key = (String, String);

/// Both sides of a mailbox in the folders that pi-permission-system uses.
pub struct FileMailbox {
    /// The roots that it serves in.
    own: Vec<PathBuf>,
    /// Further roots in which it looks for a server.
    others: Vec<PathBuf>,
    sent: Mutex<HashMap<Key, sending::Sent>>,
    served: Mutex<HashMap<String, Vec<serving::Served>>>,
    claimed: Mutex<HashMap<Key, serving::Claim>>,
}

impl FileMailbox {
    /// A mailbox that serves in each of `own`, and sends to a server in any of `own` and `others`.
    pub fn new(own: Vec<PathBuf>, others: Vec<PathBuf>) -> Self {
        Self { own, others, sent: Mutex::default(), served: Mutex::default(), claimed: Mutex::default() }
    }
}

fn key(address: &str, id: &str) -> Key {
    (address.to_owned(), id.to_owned())
}
