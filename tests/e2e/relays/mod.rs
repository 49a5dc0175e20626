//! Asks that are answered on another machine, through real servers.

#[cfg(feature = "nats")]
mod nats;
#[cfg(feature = "ntfy")]
mod phone;
