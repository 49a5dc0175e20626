//! Which server and topic the relay uses, and what the user has agreed to.

use serde::{Deserialize, Serialize};
use ureq::http::Uri;

use super::Error;
use super::random::random_name;

const ANSWERS_SUFFIX: &str = "-answers";
/// ntfy's limit on a topic's name.
const LONGEST_TOPIC: usize = 64;

/// What `sayso relay ntfy --setup` saves. It has no `Debug`, since it holds a token.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The server's URL, which the phone must be able to reach too.
    pub server: String,
    /// The topic of the asks.
    pub topic: String,
    /// The access token of an account that can publish asks and cannot read them.
    #[serde(default)]
    pub token: Option<String>,
    /// Whether a topic that anyone can read is accepted.
    #[serde(default)]
    pub accept_open_topic: bool,
    /// Whether guarded and locked asks leave the machine too.
    #[serde(default)]
    pub include_guarded: bool,
}

impl Settings {
    /// Settings with no token. Without a `topic`, one is made that cannot be guessed.
    pub fn new(server: &str, topic: Option<&str>) -> Result<Self, Error> {
        let topic = match topic {
            Some(topic) => topic.to_owned(),
            None => format!("sayso-{}", random_name()?),
        };
        Ok(Self {
            server: server.trim_end_matches('/').to_owned(),
            topic,
            token: None,
            accept_open_topic: false,
            include_guarded: false,
        })
    }

    pub(super) fn answers_topic(&self) -> String {
        format!("{}{ANSWERS_SUFFIX}", self.topic)
    }

    pub(super) fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.server.trim_end_matches('/'))
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        let server: Uri = self.server.parse().map_err(|_| Error::BadServer)?;
        if !matches!(server.scheme_str(), Some("http" | "https")) || self.server.contains(['@', '?', '#']) {
            return Err(Error::BadServer);
        }
        if !is_plain(&self.topic) || self.answers_topic().len() > LONGEST_TOPIC {
            return Err(Error::BadTopic);
        }
        if self.token.as_deref().is_some_and(|token| !is_plain(token)) {
            return Err(Error::BadToken);
        }
        Ok(())
    }
}

fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}
