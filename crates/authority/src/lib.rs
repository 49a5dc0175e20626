//! Live authority for sayso: who is asked, how an ask travels, and what is remembered.
//!
//! The crate does no IO and never spawns. It reaches the world through the traits in [`ports`], and
//! hands every long-running future to its caller. [`Session::assemble`] puts a session together from a
//! [`Description`] and its [`Ports`].

mod ask;
mod assembly;
mod authorizer;
mod book;
mod case;
mod detection;
mod escalator;
mod event;
mod forwarding;
mod grants;
mod handlers;
mod identity;
mod judge;
mod loaded;
mod masking;
pub mod memory;
#[cfg(feature = "mocks")]
mod mocks;
mod opaque;
mod outcome;
pub mod ports;
pub mod protection;
mod released;
mod service;
mod session;
mod settlement;
pub mod transport;
pub mod trust;
pub mod wire;

pub use ask::{Ask, AskSource, AskingPart, Preview, Requester};
pub use assembly::{Description, HostFlow, Interface, Ports, Role};
pub use authorizer::{
    Answer, Authorizer, Decider, DenyingAuthorizer, Lifetime, LocalUserAuthorizer, ParentAuthorizer,
    Remember, Ruling,
};
pub use detection::{Lineage, RegisteredChildDetector, SessionRegistry, SubagentDetection, SubagentDetector};
pub use escalator::{ApprovalEscalator, ApprovalRequester};
pub use event::{Event, Reporter};
pub use forwarding::{
    ForwardedRequestServer, ForwardingManager, GENERAL_INBOX, InboxProcessor, PRIORITY_INBOX,
};
pub use grants::{GrantKeeper, Owner};
pub use handlers::{
    AgentPrepHandler, AskComposer, PermissionGateHandler, SessionLifecycleHandler, Skill, Started,
};
pub use judge::SessionJudge;
pub use loaded::{DialogKeys, LoadedPolicy, Preferences};
pub use outcome::{Outcome, Resolution};
pub use service::{
    AlreadyRegistered, Extensions, InputFormatter, PathExtractor, PermissionService, Registration,
};
pub use session::Session;
pub use settlement::{Evidence, Ground, Settlement};

#[cfg(feature = "mocks")]
pub use {
    detection::{MockRegisteredChildDetector, MockSubagentDetector},
    mocks::{MockApprovalRequester, MockAuthorizer, MockInboxProcessor},
    service::{MockInputFormatter, MockPathExtractor},
};
