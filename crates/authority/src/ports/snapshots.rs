//! Where the state of a project is kept, so that a call can be undone.

use std::sync::Arc;

use async_trait::async_trait;
use sayso_domain::changes::Intent;

use super::PortError;
use crate::vocabulary::{CallKey, LoadedPolicy};

/// Records what each call changes in the project that its policy is for.
#[cfg_attr(feature = "mocks", mockall::automock)]
#[async_trait]
pub trait Snapshots: Send + Sync {
    /// Starts the first snapshot, so that the first call need not wait for it. It returns soon.
    fn prepare(&self, policy: Arc<LoadedPolicy>);

    /// Takes the snapshot before a call. An error says why the call could not be undone.
    async fn begin(&self, policy: Arc<LoadedPolicy>, call: CallKey, intent: Intent) -> Result<(), PortError>;

    /// Takes the snapshot after a call. It returns a line for each loss of work that the session has not heard of.
    async fn end(&self, policy: Arc<LoadedPolicy>, call: CallKey) -> Result<Vec<String>, PortError>;

    /// Forgets a call that did not run.
    async fn cancel(&self, policy: Arc<LoadedPolicy>, call: CallKey) -> Result<(), PortError>;

    /// Closes the session's latest call, if its end was never reported. Otherwise it looks at no file.
    async fn close(&self, policy: Arc<LoadedPolicy>, session: String) -> Result<(), PortError>;
}
