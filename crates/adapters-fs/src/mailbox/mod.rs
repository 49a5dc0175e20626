//! The file mailbox, through which sessions in different processes reach each other.

mod claim;
mod departure;
mod layout;
mod request;
mod response;
mod sending;
mod serving;

use std::path::PathBuf;

use async_trait::async_trait;
use sayso_authority::ports::PortError;
use sayso_authority::transport::{Deliveries, Transport};
use sayso_authority::{Ask, Ruling};

pub(crate) use response::{denial_reason, state_name};

use self::layout::Layout;
use self::sending::Sent;
use self::serving::Server;

/// A transport in the folders that pi-permission-system uses.
pub struct FileMailbox {
    /// The roots that it serves in.
    own: Vec<PathBuf>,
    /// Further roots in which it looks for a server.
    others: Vec<PathBuf>,
}

impl FileMailbox {
    /// A mailbox that serves in each of `own`, and sends to a server in any of `own` and `others`.
    pub fn new(own: Vec<PathBuf>, others: Vec<PathBuf>) -> Self {
        Self { own, others }
    }

    /// Whether someone is serving `address` now.
    pub fn is_served(&self, address: &str) -> bool {
        self.layouts(address).any(|layout| layout.is_served())
    }

    fn layouts(&self, address: &str) -> impl Iterator<Item = Layout> {
        self.own.iter().chain(&self.others).map(move |root| Layout::new(root, address))
    }

    fn own_layouts(&self, address: &str) -> impl Iterator<Item = Layout> {
        self.layouts(address).take(self.own.len())
    }

    fn leave(&self, address: &str, ask: &Ask) -> Result<Sent, PortError> {
        let layout = self.layouts(address).find(Layout::is_served).or_else(|| self.layouts(address).next());
        Sent::new(layout.ok_or_else(|| PortError::new("there is no mailbox folder"))?, ask)
    }
}

#[async_trait]
impl Transport for FileMailbox {
    async fn has_server(&self, address: &str) -> bool {
        self.is_served(address)
    }

    async fn send(&self, address: &str, ask: &Ask) -> Result<Ruling, PortError> {
        self.leave(address, ask)?.ruling().await
    }

    async fn serve(&self, address: &str) -> Result<Deliveries, PortError> {
        Ok(Server::open(self.own_layouts(address))?.deliveries())
    }
}
