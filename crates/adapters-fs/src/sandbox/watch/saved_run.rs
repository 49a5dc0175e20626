//! A run as a keeper's journal holds it.

use std::path::Path;
use std::time::SystemTime;

use sayso_domain::mask_secrets;
use serde::{Deserialize, Serialize};

use crate::sandbox::layout::{Mount, Shows};
use crate::sandbox::run::Run;
use crate::sandbox::{JobSource, RunRequest};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SavedRun {
    pub request: RunRequest,
    /// Each mount, and whether the run can write there.
    mounts: Vec<(String, bool)>,
    pub host_folder: Option<String>,
    pub started: SystemTime,
}

impl SavedRun {
    /// It holds neither the command nor a secret variable.
    pub(super) fn of(run: &Run) -> Self {
        let mut request =
            RunRequest { program: Vec::new(), needs: run.terms.needs.clone(), ..run.request.clone() };
        request.variables.retain(|name, value| {
            let assignment = format!("{name}={value}");
            mask_secrets(&assignment) == assignment
                && run.terms.layout.variables.iter().all(|(it, _)| it != name)
        });
        let layout = run.layout.lock();
        let mounts = layout.mounts.iter().map(|mount| (mount.path.clone(), mount.shows == Shows::Writable));
        Self {
            request,
            mounts: mounts.collect(),
            host_folder: run.terms.host_folder.clone(),
            started: run.started,
        }
    }

    pub(super) fn can_write(&self, path: &Path) -> bool {
        let deepest = self.mounts.iter().rfind(|(mount, _)| path.starts_with(mount));
        deepest.is_some_and(|(_, is_writable)| *is_writable)
    }

    /// As much of the run as its last check needs.
    pub(super) fn revive(self, source: &dyn JobSource) -> Option<Run> {
        let job = source.job(&self.request).ok()?;
        let mut terms = (job.plan)().ok()?;
        let mount = |(path, is_writable)| Mount {
            path,
            shows: if is_writable { Shows::Writable } else { Shows::ReadOnly },
        };
        terms.layout.mounts = self.mounts.into_iter().map(mount).collect();
        Some(Run::new(self.request, job, terms).ok()?.bygone(self.started))
    }
}
