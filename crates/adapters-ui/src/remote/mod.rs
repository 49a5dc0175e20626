//! Answering from elsewhere, through a server that the user runs or rents.

#[cfg(feature = "nats")]
pub mod nats;
#[cfg(feature = "ntfy")]
pub mod ntfy;
