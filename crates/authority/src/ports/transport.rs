//! The port through which an ask reaches another session, and its ruling comes back.

use async_trait::async_trait;
use futures::stream::BoxStream;

use super::PortError;
use crate::vocabulary::{Ask, Ruling};

/// The asks that reach one server. An error is a message that was dropped, and the stream goes on.
pub type Deliveries = BoxStream<'static, Result<Delivery, PortError>>;

/// Carries asks between sessions. No method may block, and deadlines are the caller's.
#[cfg_attr(feature = "mocks", mockall::automock)]
#[async_trait]
pub trait Transport: Send + Sync {
    /// Whether someone serves `address`. It ends within a second or so, with `false` if it cannot tell.
    async fn has_server(&self, address: &str) -> bool;

    /// Hands `ask` to one server of `address`, and waits for its ruling. Dropping the future withdraws
    /// it.
    ///
    /// It fails within two seconds of the last server leaving. An error is never taken as a denial.
    async fn send(&self, address: &str, ask: &Ask) -> Result<Ruling, PortError>;

    /// Serves `address` until the stream, and every delivery that came from it, has been dropped.
    ///
    /// The caller keeps polling the stream. Several servers may share an address, and one at a time holds an
    /// ask.
    async fn serve(&self, address: &str) -> Result<Deliveries, PortError>;
}

/// An ask that one server holds. Dropping it unanswered offers the ask to the address's servers again.
#[non_exhaustive]
pub struct Delivery {
    /// The ask.
    pub ask: Ask,
    /// The way back to its sender.
    pub reply: Box<dyn Reply>,
}

impl Delivery {
    /// `ask`, which is answered through `reply`.
    pub fn new(ask: Ask, reply: impl Reply + 'static) -> Self {
        Self { ask, reply: Box::new(reply) }
    }
}

impl std::fmt::Debug for Delivery {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Delivery").field("ask", &self.ask).finish_non_exhaustive()
    }
}

/// The way back to the sender of one ask.
#[cfg_attr(feature = "mocks", mockall::automock)]
#[async_trait]
pub trait Reply: Send + Sync {
    /// Sends the ruling. After an error it may be tried again. A late or second one does nothing.
    async fn answer(&self, ruling: &Ruling) -> Result<(), PortError>;

    /// Ends when the sender no longer waits, whether it withdrew the ask or died.
    async fn withdrawn(&self);
}
