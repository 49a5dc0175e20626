//! A mount falls off when a process outside replaces or deletes the file under it, as editors and git do.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::events::Fall;
use super::{Checked, Watch};
use crate::sandbox::layout::{Mount, Shows};
use crate::sandbox::run::Run;

impl Watch {
    /// Restores each mount that has fallen off, or ends the processes that it held.
    pub(super) fn mend(&self, checked: &mut Checked) {
        let mut fallen: BTreeMap<String, Vec<Arc<Run>>> = BTreeMap::new();
        for run in self.runs().into_iter().filter(|run| !run.is_harmless()) {
            for path in self.mend_run(checked, &run) {
                fallen.entry(path).or_default().push(Arc::clone(&run));
            }
        }
        // Only now, with the mounts back, do the events show all that happened without them.
        for (path, runs) in fallen {
            let fall = self.events.fall_of(Path::new(&path));
            let is_off = |run: &Arc<Run>| run.cell.get().is_some_and(|it| !self.kernel.is_mounted(it, &path));
            let is_restored = !runs.iter().any(is_off);
            if fall == Fall::Saving && !is_restored {
                continue;
            }
            self.events.forget(Path::new(&path));
            if fall == Fall::Deleted || (fall == Fall::Saved && !is_restored) {
                checked.baseline.note_deletion(&path);
            }
            if !is_restored || ![Fall::Saved, Fall::Saving].contains(&fall) {
                runs.iter().for_each(|run| run.lapsed.lock().extend([path.clone()]));
            }
        }
    }

    /// Returns the paths of the read-only mounts that are newly found off.
    fn mend_run(&self, checked: &mut Checked, run: &Run) -> Vec<String> {
        let Some(cell) = run.cell.get() else { return Vec::new() };
        let is_off = |mount: &&Mount| !self.kernel.is_mounted(cell, &mount.path);
        let off: Vec<Mount> = run.layout.lock().fragile().filter(is_off).cloned().collect();
        if off.iter().any(|mount| Some(&mount.path) == run.terms.host_folder.as_ref()) {
            self.hold_host_folder(checked, run);
        }
        let (held, lost): (Vec<Mount>, Vec<Mount>) =
            off.into_iter().partition(|mount| matches!(mount.shows, Shows::ReadOnly | Shows::DraftFile(..)));
        // A secret can be opened now.
        if let Some(mount) = lost.iter().find(|mount| exists(&mount.path)) {
            self.stop(run, &format!("{} was replaced from outside. Start it again", mount.path));
        }
        let is_new = |path: &String| !run.lapsed.lock().contains(path);
        let newly_off: Vec<String> = held.iter().map(|mount| mount.path.clone()).filter(is_new).collect();
        let present: Vec<Mount> = held.into_iter().filter(|mount| exists(&mount.path)).collect();
        if let Some(first) = present.first()
            && (!self.events.are_available() || self.kernel.mount(cell, &present).is_err())
        {
            self.stop(run, &format!("{} was replaced from outside. Start it again", first.path));
            return Vec::new();
        }
        newly_off
    }

    /// A check has seen what happened while these mounts were off.
    pub(super) fn forget_lapses(&self) {
        for run in self.runs() {
            let Some(cell) = run.cell.get() else { continue };
            run.lapsed.lock().retain(|path| {
                let is_restored = self.kernel.is_mounted(cell, path);
                if is_restored {
                    self.events.forget(Path::new(path));
                }
                !is_restored
            });
        }
    }
}

fn exists(path: &str) -> bool {
    std::fs::symlink_metadata(path).is_ok()
}
