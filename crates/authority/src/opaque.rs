//! `Debug` for the types that hold ports or futures, so that a program's own types can derive it around them.

use std::fmt;

use crate::memory::MemoryMailbox;
use crate::{
    AgentPrepHandler, ApprovalEscalator, AskComposer, Extensions, ForwardedRequestServer, ForwardingManager,
    GrantKeeper, LocalUserAuthorizer, ParentAuthorizer, PermissionGateHandler, PermissionService,
    Registration, Reporter, SessionJudge, SessionLifecycleHandler, SessionRegistry, Started,
    SubagentDetection,
};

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
    AskComposer,
    Extensions,
    ForwardedRequestServer,
    ForwardingManager,
    GrantKeeper,
    LocalUserAuthorizer,
    MemoryMailbox,
    ParentAuthorizer,
    PermissionGateHandler,
    PermissionService,
    Registration,
    Reporter,
    SessionJudge,
    SessionLifecycleHandler,
    SessionRegistry,
    Started,
    SubagentDetection,
);
