//! Who can approve, as the server's own answers show.

use std::fmt;

use serde_json::json;

use super::client::{Caller, Client};
use super::{Error, Settings};

/// Posted as a button would post a ticket, to see that it can.
pub(super) const PROBE: &str = "sayso-probe";

/// Who can read the asks, and so approve them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Audience {
    /// Accounts that the server lets read the topic. The relay's is not one.
    Readers,
    /// Anyone who knows the topic's name.
    Anyone,
}

impl fmt::Display for Audience {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Readers => {
                "Who can approve: the accounts that may read the topic, and whoever runs the server. \
                 This machine's token cannot."
            }
            Self::Anyone => {
                "Who can approve: ANYONE who knows the topic's name, an agent on this machine included, \
                 and whoever runs the server."
            }
        })
    }
}

/// Finds out who can approve. It fails if that is more than `settings` accept, or if no answer could come.
pub fn check_access(settings: &Settings) -> Result<Audience, Error> {
    let client = Client::new(settings)?;
    let can_read_asks = |caller| match client.check_read(caller, &settings.topic) {
        Ok(()) => Ok(true),
        Err(Error::Forbidden { .. }) => Ok(false),
        Err(error) => Err(error),
    };
    let audience = if can_read_asks(Caller::Anyone)? { Audience::Anyone } else { Audience::Readers };
    if audience == Audience::Anyone && !settings.accept_open_topic {
        return Err(Error::OpenTopic);
    }
    if audience == Audience::Readers && can_read_asks(Caller::Relay)? {
        return Err(Error::TokenCanApprove);
    }
    let answers = settings.answers_topic();
    client.check_read(Caller::Relay, &answers)?;
    client.publish(Caller::Anyone, &answers, json!({ "message": PROBE }))?;
    Ok(audience)
}

/// Sends a notification that asks nothing.
pub fn send_test(settings: &Settings) -> Result<(), Error> {
    let message = json!({
        "title": "sayso is set up",
        "message": "Asks will appear here while `sayso relay ntfy` runs.",
    });
    Client::new(settings)?.publish(Caller::Relay, &settings.topic, message)
}
