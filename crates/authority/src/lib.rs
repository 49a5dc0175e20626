//! Live authority for sayso: who is asked, how an ask travels, and what is remembered.
//!
//! The crate does no IO and never spawns. It reaches the world through the traits in [`ports`], and
//! hands every long-running future to its caller. The `sayso` crate wires the parts into a [`Session`].

mod ask;
mod authorizer;
mod detection;
mod escalator;
mod event;
mod forwarding;
mod grants;
mod handlers;
mod identity;
mod judge;
mod loaded;
pub mod memory;
mod outcome;
pub mod ports;
pub mod protection;
mod service;
mod session;
mod sync;
pub mod trust;

pub use ask::{Ask, AskSource, AskingPart, Preview, Requester};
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

#[cfg(feature = "mocks")]
pub use {
    authorizer::MockAuthorizer,
    detection::{MockRegisteredChildDetector, MockSubagentDetector},
    escalator::MockApprovalRequester,
    forwarding::MockInboxProcessor,
};
