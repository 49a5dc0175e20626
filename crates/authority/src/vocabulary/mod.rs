//! The values that every other module speaks of. Nothing here calls a port.

mod answer;
mod ask;
mod event;
mod gating;
pub(crate) mod identity;
mod lineage;
mod loaded;
pub(crate) mod masking;
mod outcome;
mod owner;
mod ruling;

pub use answer::{Answer, Lifetime, Remember};
pub use ask::{Ask, AskSource, AskingPart, Preview, Requester};
pub use event::Event;
pub use gating::{CallEnd, CallKey, Gating, Silence, WhyLeft};
pub use lineage::{GENERAL_INBOX, Lineage, PRIORITY_INBOX};
pub use loaded::{DialogKeys, LoadedPolicy, Preferences};
pub use outcome::{Outcome, Resolution};
pub use owner::Owner;
pub use ruling::{Decider, Evidence, Ground, Ruling};
