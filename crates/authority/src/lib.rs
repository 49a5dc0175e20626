//! Live authority for sayso: who is asked, how an ask travels, and what is remembered.
//!
//! The crate does no IO and never spawns. It reaches the world through the traits in [`ports`], and
//! hands every long-running future to its caller. [`Session::assemble`] puts a session together from a
//! [`Description`] and its [`Ports`].

mod assembly;
mod authorizer;
mod book;
mod case;
mod detection;
mod escalator;
mod extensions;
mod family;
mod forwarding;
mod grants;
mod handlers;
mod host;
mod judge;
pub mod memory;
mod opaque;
mod pending;
pub mod ports;
pub mod protection;
mod query;
mod reporter;
mod restrictions;
mod service;
mod session;
mod tools;
pub mod transport;
pub mod trust;
mod vocabulary;
mod waiting;
pub mod wire;

pub use assembly::{Description, Interface, Ports, Role};
pub use authorizer::{DenyingAuthorizer, LocalUserAuthorizer, ParentAuthorizer};
pub use detection::{RegisteredChildDetector, SessionRegistry, SubagentDetection, SubagentDetector};
pub use escalator::ApprovalEscalator;
pub use extensions::{AlreadyRegistered, Registration};
pub use forwarding::ForwardedRequestServer;
pub use handlers::{AgentPrepHandler, PermissionGateHandler, SessionLifecycleHandler, Skill, Started};
pub use host::{HostFlow, HostMode, WorkingFiles};
pub use pending::{Decided, PendingAsk};
pub use ports::{ApprovalRequester, Authorizer, InputFormatter, PathExtractor};
pub use service::PermissionService;
pub use session::Session;
pub use tools::ToolKind;
pub use vocabulary::{
    Answer, Ask, AskSource, AskingPart, CallEnd, CallKey, Decider, DialogKeys, Event, Evidence,
    GENERAL_INBOX, Gating, Ground, Lifetime, Lineage, LoadedPolicy, Outcome, Owner, PRIORITY_INBOX,
    Preferences, Preview, Remember, Requester, Resolution, Ruling, Silence, WhyLeft,
};
#[cfg(feature = "mocks")]
pub use {
    detection::{MockRegisteredChildDetector, MockSubagentDetector},
    ports::{MockApprovalRequester, MockAuthorizer, MockInputFormatter, MockPathExtractor},
};
