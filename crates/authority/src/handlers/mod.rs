//! The three handlers that take a host's events.

mod composer;
mod gate;
mod lifecycle;
mod prep;
mod recorder;

pub(crate) use composer::AskComposer;
pub use gate::PermissionGateHandler;
pub use lifecycle::{SessionLifecycleHandler, Started};
pub use prep::{AgentPrepHandler, Skill};
pub(crate) use recorder::Recorder;
