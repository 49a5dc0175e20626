//! All that a new way between sessions needs.
//!
//! An address is the id of the session that serves it, [`GENERAL_INBOX`](crate::GENERAL_INBOX) or
//! [`PRIORITY_INBOX`](crate::PRIORITY_INBOX). It may hold any character. An adapter that leaves the process
//! sends the forms in [`wire`](crate::wire). [`contract::check`] tests an adapter.

pub mod contract;

pub use crate::ports::{Deliveries, Delivery, Reply, Transport};
#[cfg(feature = "mocks")]
pub use crate::ports::{MockReply, MockTransport};
