//! Asks between machines, through a [NATS](https://nats.io) server.
//!
//! The server stores nothing. A sender finds one holder for its ask, and renews the ask with that holder
//! until it is settled, so whatever a lost connection drops is soon said again.
//!
//! ```no_run
//! use sayso_adapters_ui::remote::nats::{Nats, Settings};
//!
//! let mut settings = Settings::new("tls://nats.example.com")?;
//! settings.credentials = Some(std::fs::read_to_string("/run/secrets/nats")?.parse()?);
//! let transport = Nats::connect(&settings, |warning| eprintln!("{warning}"))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod connect;
mod credentials;
mod error;
mod holding;
mod ledger;
mod link;
mod message;
mod outgoing;
mod sending;
mod settings;
mod subjects;
mod transport;

pub use credentials::Credentials;
pub use error::Error;
pub use settings::{Identity, Settings};
pub use transport::Nats;
