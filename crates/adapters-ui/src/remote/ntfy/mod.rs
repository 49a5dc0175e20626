//! Asks on a phone, through an [ntfy](https://ntfy.sh) server.
//!
//! An ask is published on one topic. Each of its buttons posts a ticket to a second topic, which the
//! relay follows. So whoever can read the first topic can answer, and nobody else.

mod answers;
mod audience;
mod client;
mod error;
mod notice;
mod phone;
mod random;
mod settings;
mod shared;
mod tickets;

pub use audience::{Audience, check_access, send_test};
pub use error::Error;
pub use phone::Phone;
pub use settings::Settings;
