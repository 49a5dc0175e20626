//! What senders and holders say: a line of JSON, and after some an ask or a ruling in the wire form.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Half of what a server takes by default, which leaves room for the first line.
pub(super) const LARGEST_SETTLEMENT: usize = 512 * 1024;
const LONGEST_HEAD: usize = 4096;

/// From a sender to a holder.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(super) enum Request {
    Find,
    /// The ask follows.
    Offer,
    Renew(Claim),
    /// The sender no longer waits.
    End(Claim),
}

/// From a holder to a sender.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(super) enum Response {
    Found {
        holder: String,
    },
    Held,
    /// The holder does not have the ask, which is to be offered again.
    Unknown,
    /// The holder has let go of the ask, which is to be offered to another.
    Released,
    Refused {
        digest: String,
        reason: String,
    },
    /// The ruling follows. It is sent `again` for as long as the ask is renewed.
    Settled {
        digest: String,
        again: bool,
    },
}

/// Names one ask of one sender. An answer holds the digest, and so counts only for the text that was shown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Claim {
    pub id: String,
    pub digest: String,
}

impl Claim {
    pub(super) fn new(id: &str, sender: &str, encoded_ask: &[u8]) -> Self {
        let digest = hmac_sha256::Hash::hash(&[sender.as_bytes(), b"\n", encoded_ask].concat());
        Self { id: id.to_owned(), digest: hex::encode(digest) }
    }
}

/// A first line, with whatever follows it.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Message<Head> {
    pub head: Head,
    pub body: Vec<u8>,
}

/// Why a message was dropped. It quotes nothing of the message.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unreadable {
    #[error("it is too large")]
    TooLarge,
    #[error("it is malformed")]
    Malformed,
}

impl<Head> From<Head> for Message<Head> {
    fn from(head: Head) -> Self {
        Self { head, body: Vec::new() }
    }
}

impl<Head: Serialize + DeserializeOwned> Message<Head> {
    pub(super) fn encode(&self) -> serde_json::Result<Vec<u8>> {
        let mut bytes = serde_json::to_vec(&self.head)?;
        bytes.push(b'\n');
        bytes.extend(&self.body);
        Ok(bytes)
    }

    pub(super) fn decode(bytes: &[u8], largest_body: usize) -> Result<Self, Unreadable> {
        let mut pieces = bytes.splitn(2, |byte| *byte == b'\n');
        let head = pieces.next().unwrap_or_default();
        let body = pieces.next().unwrap_or_default();
        if head.len() > LONGEST_HEAD || body.len() > largest_body {
            return Err(Unreadable::TooLarge);
        }
        let head = serde_json::from_slice(head).map_err(|_| Unreadable::Malformed)?;
        Ok(Self { head, body: body.to_vec() })
    }
}
