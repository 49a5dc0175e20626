//! `Debug` for the types that hold ports or futures, so that a program's own types can derive it around them.

use std::fmt;

use crate::authorizer::{LocalUserAuthorizer, ParentAuthorizer};
use crate::detection::{SessionRegistry, SubagentDetection};
use crate::escalator::ApprovalEscalator;
use crate::extensions::Registration;
use crate::forwarding::ForwardedRequestServer;
use crate::handlers::{AgentPrepHandler, PermissionGateHandler, SessionLifecycleHandler, Started};
use crate::memory::MemoryMailbox;
use crate::service::PermissionService;

macro_rules! opaque_debug {
    ($($type:ty),+ $(,)?) => {$(
        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($type)).finish_non_exhaustive()
            }
        }
    )+};
}

opaque_debug!(
    AgentPrepHandler,
    ApprovalEscalator,
    ForwardedRequestServer,
    LocalUserAuthorizer,
    MemoryMailbox,
    ParentAuthorizer,
    PermissionGateHandler,
    PermissionService,
    Registration,
    SessionLifecycleHandler,
    SessionRegistry,
    Started,
    SubagentDetection,
);
