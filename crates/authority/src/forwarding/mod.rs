//! Serving the asks of other sessions.

mod manager;
mod server;

pub(crate) use manager::ForwardingManager;
pub use server::ForwardedRequestServer;
