//! Has a snapshot taken before and after each call that may write.

use std::sync::Arc;

use sayso_domain::changes::Intent;
use sayso_domain::{Decision, ToolCall, printable, surface};

use crate::ports::{PortError, Snapshots};
use crate::reporter::Reporter;
use crate::vocabulary::{CallEnd, CallKey, LoadedPolicy};

/// Why a call that may write could not be undone.
pub(super) struct Unrecorded {
    pub why: String,
    /// Whether its text does not show what it does.
    pub runs_code: bool,
}

#[derive(Clone)]
pub(crate) struct Recorder {
    pub(crate) snapshots: Option<Arc<dyn Snapshots>>,
    pub(crate) reporter: Arc<Reporter>,
}

impl Recorder {
    fn snapshots(&self, loaded: &LoadedPolicy) -> Option<&dyn Snapshots> {
        self.snapshots.as_deref().filter(|_| loaded.policy.settings().keeps_changes())
    }

    fn key(&self, call: &ToolCall) -> CallKey {
        CallKey::new(self.reporter.session(), call)
    }

    pub(super) fn prepare(&self, loaded: &Arc<LoadedPolicy>) {
        if let Some(snapshots) = self.snapshots(loaded) {
            snapshots.prepare(Arc::clone(loaded));
        }
    }

    /// Notes that `calls`, of which there is at least one, may now run.
    pub(super) async fn begin(
        &self,
        loaded: &Arc<LoadedPolicy>,
        calls: &[ToolCall],
        decision: &Decision,
        awaits_answer: bool,
    ) -> Result<(), Unrecorded> {
        // A connection is made by a call that is still running.
        let Some(snapshots) = self.snapshots(loaded).filter(|_| calls[0].tool != surface::NETWORK) else {
            return Ok(());
        };
        let Some(mut intent) = Intent::of(calls, decision, &loaded.policy) else {
            self.close(loaded).await;
            return Ok(());
        };
        intent.awaits_answer = awaits_answer;
        let runs_code = intent.runs_code;
        let begun = snapshots.begin(Arc::clone(loaded), self.key(&calls[0]), intent).await;
        begun.map_err(|error| Unrecorded { why: format!("this call cannot be undone: {error}"), runs_code })
    }

    /// Whether `calls` throw away files of the project, and a snapshot would keep those.
    pub(super) async fn could_undo_discarding(
        &self,
        loaded: &Arc<LoadedPolicy>,
        calls: &[ToolCall],
        decision: &Decision,
    ) -> bool {
        let Some(snapshots) = self.snapshots(loaded) else { return false };
        let Some(intent) = Intent::of(calls, decision, &loaded.policy).filter(|it| it.discards_files) else {
            return false;
        };
        // What a person edits while the prompt is open is not the call's work.
        let key = self.key(&calls[0]);
        let begun = snapshots.begin(Arc::clone(loaded), key.clone(), intent).await;
        snapshots.cancel(Arc::clone(loaded), key).await.and(begun).is_ok()
    }

    /// What the person and the model should hear, now that `call` has ended.
    pub(super) async fn end(
        &self,
        loaded: &Arc<LoadedPolicy>,
        call: &ToolCall,
        end: &CallEnd,
    ) -> Option<String> {
        let (snapshots, policy, key) = (self.snapshots(loaded)?, Arc::clone(loaded), self.key(call));
        if matches!(end, CallEnd::Refused(_)) {
            self.warn_of(snapshots.cancel(policy, key).await);
            return None;
        }
        let lines = snapshots.end(policy, key).await.unwrap_or_else(|error| {
            vec![format!("What this call changed is not recorded yet, so it cannot be undone: {error}")]
        });
        (!lines.is_empty()).then(|| printable(&lines.join(" | ")).into_owned())
    }

    pub(super) async fn close(&self, loaded: &Arc<LoadedPolicy>) {
        if let Some(snapshots) = self.snapshots(loaded) {
            self.warn_of(snapshots.close(Arc::clone(loaded), self.reporter.session().to_owned()).await);
        }
    }

    fn warn_of(&self, result: Result<(), PortError>) {
        if let Err(error) = result {
            self.reporter.warn(&format!("the record of changes was not brought up to date: {error}"));
        }
    }
}
