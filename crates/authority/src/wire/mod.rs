//! The versioned form in which asks, rulings and grants leave a process.
//!
//! Each type here can be serialised with serde, and converts to and from the type that it is named after.
//! Within a version, fields are only added. `docs/architecture/stores.md` lists them.
//!
//! ```
//! use sayso_authority::{Ruling, wire};
//!
//! let ruling = Ruling::deny("not on a Friday").by_person("ada");
//! let bytes = wire::encode_ruling(&ruling)?;
//! assert_eq!(wire::decode_ruling(&bytes)?, ruling);
//! # Ok::<(), wire::WireError>(())
//! ```

mod ask;
#[cfg(feature = "serde")]
mod direct;
mod grant;
mod ruling;

use sayso_domain::limits::MAX_PAYLOAD_BYTES;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use ask::WireAsk;
pub use grant::WireGrant;
pub use ruling::WireRuling;

use crate::vocabulary::{Ask, Ruling};

/// The version that this release writes and reads.
pub const VERSION: u32 = 1;

/// Why a message could not be written or read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WireError {
    /// It is larger than any message may be.
    #[error("the message is over the limit of {} MiB", MAX_PAYLOAD_BYTES >> 20)]
    TooLarge,
    /// It is not JSON of the right shape and version.
    #[error("the message is not valid: {0}")]
    Invalid(#[from] serde_json::Error),
    /// It is an ask that says too little to be answered.
    #[error("the ask has no id or no session")]
    Unnamed,
}

/// `ask` as JSON.
pub fn encode_ask(ask: &Ask) -> Result<Vec<u8>, WireError> {
    encode(&WireAsk::from(ask))
}

/// The ask in `bytes`. One with an access that this release does not know has none, and so goes to a person.
pub fn decode_ask(bytes: &[u8]) -> Result<Ask, WireError> {
    let ask = Ask::from(decode::<WireAsk>(bytes)?);
    if ask.id.is_empty() || ask.requester.session.is_empty() { Err(WireError::Unnamed) } else { Ok(ask) }
}

/// `ruling` as JSON.
pub fn encode_ruling(ruling: &Ruling) -> Result<Vec<u8>, WireError> {
    encode(&WireRuling::from(ruling))
}

/// The ruling in `bytes`.
pub fn decode_ruling(bytes: &[u8]) -> Result<Ruling, WireError> {
    decode::<WireRuling>(bytes).map(Ruling::from)
}

fn encode(message: &impl Serialize) -> Result<Vec<u8>, WireError> {
    let bytes = serde_json::to_vec(message)?;
    if bytes.len() > MAX_PAYLOAD_BYTES { Err(WireError::TooLarge) } else { Ok(bytes) }
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, WireError> {
    if bytes.len() > MAX_PAYLOAD_BYTES {
        return Err(WireError::TooLarge);
    }
    Ok(serde_json::from_slice(bytes)?)
}

/// A `version` field, which only reads as [`VERSION`].
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
struct Version;

#[derive(Debug, thiserror::Error)]
#[error("its version is {0}, and this release reads version {VERSION}")]
struct OtherVersion(u32);

impl TryFrom<u32> for Version {
    type Error = OtherVersion;

    fn try_from(version: u32) -> Result<Self, OtherVersion> {
        if version == VERSION { Ok(Self) } else { Err(OtherVersion(version)) }
    }
}

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        VERSION
    }
}

/// Declares the words for an enum's variants. `Unknown` stands for a word or a variant of a later release.
macro_rules! words {
    ($wire:ident for $real:ident in $case:literal: $($variant:ident),+) => {
        #[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = $case)]
        enum $wire {
            $($variant,)+
            #[serde(other)]
            Unknown,
        }

        impl From<$real> for $wire {
            fn from(real: $real) -> Self {
                $(if real == $real::$variant {
                    return Self::$variant;
                })+
                Self::Unknown
            }
        }

        impl $wire {
            fn known(self) -> Option<$real> {
                match self {
                    $(Self::$variant => Some($real::$variant),)+
                    Self::Unknown => None,
                }
            }
        }
    };
}
use words;
