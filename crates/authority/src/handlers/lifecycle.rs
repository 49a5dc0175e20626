//! Start, reload and shutdown.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use sayso_domain::Diagnostic;

use super::recorder::Recorder;
use crate::detection::{RegisteredChildDetector, SessionRegistry};
use crate::forwarding::ForwardingManager;
use crate::reporter::Reporter;
use crate::service::PermissionService;

/// What starting a session yields.
#[must_use = "children are served only while `serving` is driven"]
#[non_exhaustive]
pub struct Started {
    /// What the user should be told about the policy.
    pub notices: Vec<Diagnostic>,
    /// Answers the asks of subagents until shutdown. It ends at once if there is a `failure`.
    pub serving: BoxFuture<'static, ()>,
    /// Why the session is not serving although it should be.
    pub failure: Option<String>,
}

/// Takes a host's session events.
pub struct SessionLifecycleHandler {
    pub(crate) service: PermissionService,
    pub(crate) registry: Arc<SessionRegistry>,
    pub(crate) children: Arc<dyn RegisteredChildDetector>,
    pub(crate) manager: ForwardingManager,
    pub(crate) recorder: Recorder,
    pub(crate) reporter: Arc<Reporter>,
}

impl SessionLifecycleHandler {
    /// Publishes the service, unless this is a registered child, and starts serving.
    pub fn start(&self) -> Started {
        let session = self.reporter.session();
        if !self.children.is_registered_child(session) {
            self.registry.publish(session, self.service.clone());
        }
        let notices = self.reload();
        self.prepare_snapshots();
        let started = self.manager.start();
        let failure =
            started.as_ref().err().map(|error| format!("subagents' asks cannot be served: {error}"));
        failure.iter().for_each(|failure| self.reporter.warn(failure));
        Started { notices, serving: started.unwrap_or_else(|_| std::future::ready(()).boxed()), failure }
    }

    /// Starts the project's first snapshot, if undo is on. [`start`](Self::start) does this too.
    pub fn prepare_snapshots(&self) {
        self.recorder.prepare(&self.service.policy());
    }

    /// Reads the policy again, and returns what the user should be told about it.
    pub fn reload(&self) -> Vec<Diagnostic> {
        self.service.policy().notices()
    }

    /// Stops serving, and keeps the session's grants for when it goes on.
    pub fn suspend(&self) {
        self.manager.stop();
        self.registry.unpublish(self.reporter.session());
    }

    /// Stops serving, refuses the calls that still wait, and ends the session's grants and its yolo.
    ///
    /// If the grant store is busy, they are removed in the background.
    pub fn shutdown(&self) {
        self.end().now_or_never();
    }

    /// As [`shutdown`](Self::shutdown), with a future that ends once the grants are gone. Await it before
    /// exiting.
    pub fn end(&self) -> BoxFuture<'static, ()> {
        let judge = self.service.judge();
        self.suspend();
        self.registry.unregister_child(self.reporter.session());
        judge.book().close();
        judge.set_yolo(None);
        let (recorder, loaded) = (self.recorder.clone(), self.service.policy());
        let closing = async move { recorder.close(&loaded).await };
        futures::future::join(judge.grants().end_session(), closing).map(drop).boxed()
    }
}
