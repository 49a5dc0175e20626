//! Serving the asks of other sessions.

mod manager;
mod server;

pub use manager::{ForwardingManager, InboxProcessor};
pub use server::ForwardedRequestServer;

/// The address of the inbox that takes the asks which nobody else can answer.
pub const GENERAL_INBOX: &str = "sayso-inbox";
/// The address of an inbox that comes before a host's own prompt.
pub const PRIORITY_INBOX: &str = "sayso-inbox-all";
