//! Protected files. What exists is read-only, and the keeper watches for the names that are still free.

use super::places::holds;
use super::planner::{Planner, ancestors};
use super::{Cause, Exposure, Guarding, Place, Watched, base};
use crate::files::{Entry, Kind, Resolved};
use crate::model::needs::GitUse;
use crate::text::path_text;

const GUARDED: &str = "it would change the policy or its enforcement, so only a person can allow it";
const READ_LIVE: &str = "the running agent or sayso reads its settings from there";

/// sayso reads a project's policy anew for each call.
const POLICY_FOLDERS: [&str; 2] = [".sayso", ".pi/extensions/pi-permission-system"];

impl Planner<'_> {
    pub(super) fn protect_names(&mut self) {
        let root = self.resolver.root();
        self.guarding.insert(root.to_owned());
        let cause = Cause::Protected(GUARDED.to_owned());
        for name in &self.judge.policy.workspace().guarded {
            if name.starts_with('/') {
                self.protect(name, cause.clone());
                continue;
            }
            let first = name.split('/').next().unwrap_or_default();
            for folder in self.guarding.clone() {
                if self.entry(&path_text::child(&folder, first)) != Entry::Missing {
                    self.protect(&path_text::child(&folder, name), cause.clone());
                }
            }
        }
    }

    /// Makes `path` read-only if it exists. If a program makes it, the next plan finds it.
    pub(super) fn protect(&mut self, path: &str, cause: Cause) {
        let real = self.resolver.resolve(path);
        self.protected_links.extend(real.links.iter().cloned());
        let is_in_reach = |path: &str| ancestors(path).any(|it| self.exposure(it) == Exposure::Writable);
        let is_named_by_git = matches!(cause, Cause::GitHooks | Cause::GitRuns);
        let is_listed = (real.exists() || is_named_by_git) && is_in_reach(&real.path);
        if is_listed || real.links.iter().any(|link| is_in_reach(link)) {
            self.watch(&real, if is_named_by_git { Guarding::NamedByGit } else { Guarding::File }, &cause);
        }
        if real.exists() {
            return self.cap(&real.path, Exposure::ReadOnly, cause);
        }
        let nearest = ancestors(&real.path).find(|it| self.entry(it) != Entry::Missing).unwrap_or_default();
        // Every shell and host outside reads its files from there.
        if self.exposure(nearest) == Exposure::Writable && self.is_home(nearest) {
            self.close(nearest, "the home folder takes no new files");
        }
    }

    pub(super) fn watch(&mut self, real: &Resolved, guarding: Guarding, cause: &Cause) {
        let watched =
            Watched { path: real.path.clone(), links: Vec::new(), guarding, why: cause.to_string() };
        self.watched.entry(real.path.clone()).or_insert(watched).links.extend(real.links.iter().cloned());
    }

    /// Watches `path` itself if it exists, even if it is a link.
    pub(super) fn watch_name(&mut self, path: &str, guarding: Guarding, cause: &Cause) {
        if self.entry(path) != Entry::Missing {
            let watched =
                Watched { path: path.to_owned(), links: Vec::new(), guarding, why: cause.to_string() };
            self.watched.insert(path.to_owned(), watched);
        }
    }

    fn is_home(&self, folder: &str) -> bool {
        self.expand("~").is_some_and(|home| self.resolver.resolve(&home).path == folder)
    }

    /// Lets no name be added to `folder`. The folders in it stay as they are.
    fn close(&mut self, folder: &str, cause: &str) -> &mut Place {
        for listed in self.probe.contents(folder).unwrap_or_default() {
            let path = path_text::child(folder, &listed.name);
            if listed.kind == Kind::Folder && !self.places.contains_key(&path) {
                self.set(&path, Exposure::Writable, "the project");
            }
        }
        self.set(folder, Exposure::ReadOnly, cause)
    }

    /// Closes the folders that something outside reads at any moment, so that no change there is ever seen unchecked.
    pub(super) fn close_live_folders(&mut self) {
        if self.needs.only_looks {
            return;
        }
        let host_folder = self.needs.host_folder.as_deref();
        for name in POLICY_FOLDERS.into_iter().chain(host_folder) {
            let real = self.resolver.resolve(&path_text::child(self.resolver.root(), name));
            let needs_stand_in = real.entry == Entry::Missing && Some(name) == host_folder;
            if self.exposure(&real.path) != Exposure::Writable
                || !(real.entry == Entry::Folder || needs_stand_in)
            {
                continue;
            }
            if Some(name) == host_folder {
                self.host_folder = Some(real.path.clone());
            }
            // An editor or the host replaces such a file, and a mount on it would fall off.
            let is_own_file = |place: &Place| {
                path_text::parent(&place.path) == real.path && self.entry(&place.path) == Entry::File
            };
            let held = self.places.values().filter(|it| is_own_file(it) && it.cause.is_protection());
            for path in held.map(|place| place.path.clone()).collect::<Vec<_>>() {
                self.places.remove(&path);
            }
            let is_approved = self.needs.approved_write.iter().any(|path| holds(&real.path, path));
            let takes_changes = self.needs.git == GitUse::Writes || is_approved;
            self.close(&real.path, READ_LIVE).is_draft = takes_changes;
        }
    }

    /// Lifts the mounts that would stop a checkout halfway, or a change that a person has approved.
    ///
    /// The keeper checks those files instead.
    pub(super) fn release(&mut self) {
        let approved = &self.needs.approved_write;
        let changes_checkouts = self.needs.git == GitUse::Writes;
        let is_released = |place: &Place| {
            let is_in_checkout = self.checkouts.iter().any(|it| holds(&it.top, &place.path));
            let is_protection = place.cause.is_protection();
            let is_gits = matches!(place.cause, Cause::GitFolder | Cause::GitWrites | Cause::GitRuns);
            let is_named = approved.iter().any(|path| holds(path, &place.path));
            let holds_named = approved.iter().any(|path| holds(&place.path, path));
            (is_protection && (holds_named || (changes_checkouts && is_in_checkout)))
                || (is_named && (is_protection || is_gits || place.is_draft))
        };
        let released: Vec<String> =
            self.places.values().filter(|place| is_released(place)).map(|place| place.path.clone()).collect();
        for path in released {
            let folder = self.places.get(path_text::parent(&path));
            if self.exposure(path_text::parent(&path)) == Exposure::Writable {
                self.places.remove(&path);
            } else if folder.is_some_and(|folder| folder.is_draft) {
                self.set(&path, Exposure::Writable, "the project");
            }
        }
        // What a link leads to is watched, and so is the link.
        if changes_checkouts {
            self.protected_links.retain(|link| ancestors(link).any(|it| path_text::file_name(it) == ".git"));
        }
        self.protected_links.retain(|link| !approved.iter().any(|path| holds(path, link)));
    }

    /// Opens each file that a rule asks about, and that a person has said yes to.
    pub(super) fn open_approved(&mut self) {
        let reads = self.needs.approved_read.iter().map(|path| (path, Exposure::ReadOnly));
        let writes = self.needs.approved_write.iter().map(|path| (path, Exposure::Writable));
        for (path, wanted) in reads.chain(writes) {
            let real = self.resolver.resolve(path);
            let is_closed = base::NEVER_OPENED.iter().any(|folder| holds(folder, path));
            if real.entry != Entry::File || real.path != *path || is_closed || self.judge.denies(path, wanted)
            {
                continue;
            }
            let is_shown_whole = self.places.get(path).is_none_or(|place| place.replacement.is_none());
            if self.exposure(path) >= wanted && is_shown_whole {
                continue;
            }
            // With no mount on it, it can be replaced and removed too.
            self.places.remove(path);
            let is_in_draft = self.places.get(path_text::parent(path)).is_some_and(|folder| folder.is_draft);
            if self.exposure(path) != wanted && !is_in_draft {
                self.set(path, wanted, "a person has allowed it");
            }
        }
    }

    pub(super) fn hide_secrets(&mut self) {
        for folder in &self.machine.private {
            const CAUSE: &str = "sayso's own files";
            self.protect(folder, CAUSE.into());
            let real = self.resolver.resolve(folder);
            if real.exists() {
                self.cap(&real.path, Exposure::Masked, CAUSE);
            }
        }
        for secret in base::SYSTEM_SECRETS.map(|path| self.resolver.resolve(path)) {
            if secret.exists() {
                self.cap(&secret.path, Exposure::Masked, "a secret of the system");
            }
        }
    }
}
