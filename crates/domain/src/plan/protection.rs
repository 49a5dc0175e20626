//! Protects names whether or not they exist: what the guard covers, and sayso's own folders.

use super::planner::{Planner, ancestors};
use super::sieve::Bearing;
use super::verdict::Counting;
use super::{Exposure, StandIn, base};
use crate::files::{Entry, Kind};
use crate::rules::scope::readings::innermost_choice;
use crate::text::path_text;
use crate::text::pattern::has_wildcard;

const GUARDED: &str = "it would change the policy or its enforcement, so only a person can allow it";

/// Git fails on a folder of this name, and runs nothing that the file says.
const MODULES_FILE: &str = ".gitmodules";

impl Planner<'_> {
    pub(super) fn protect_names(&mut self) {
        let root = self.resolver.root();
        self.guarding.insert(root.to_owned());
        for name in &self.judge.policy.workspace().guarded {
            if name.starts_with('/') {
                self.protect(name, GUARDED, true);
                continue;
            }
            let first = name.split('/').next().unwrap_or_default();
            for folder in self.guarding.clone() {
                if folder == root || self.entry(&path_text::child(&folder, first)) != Entry::Missing {
                    self.protect(&path_text::child(&folder, name), GUARDED, true);
                }
            }
        }
        // A pattern with braces is followed by its alternatives, which are the names that were meant.
        let refusals = self.sieve.named.iter().filter(|named| named.bearing != Bearing::Allows);
        for named in refusals.filter(|named| innermost_choice(&named.pattern).is_none()) {
            self.protect_free_name(&named.pattern);
        }
    }

    /// Protects the one name that a refusal spells out, such as `*/.mcp.json` or `deploy/*`, if it is free.
    fn protect_free_name(&mut self, pattern: &str) {
        let folder = pattern.trim_end_matches('*').strip_suffix('/');
        let spelled = folder.unwrap_or(pattern);
        let name = spelled.trim_start_matches('*');
        let is_anchored = name.len() == spelled.len();
        let name = if is_anchored { name } else { name.trim_start_matches('/') };
        // A stand-in is a folder, which must not show in a listing under a name that the project never had.
        if has_wildcard(name) || !(is_anchored || name.starts_with('.')) || name == MODULES_FILE {
            return;
        }
        let path = path_text::join(self.resolver.platform(), self.resolver.root(), name);
        let real = self.resolver.resolve(&path);
        if self.exposure(path_text::parent(&real.path)) != Exposure::Writable || ancestors(&path).any(is_git)
        {
            return;
        }
        // The search has judged what is there, exceptions and all. An empty folder may be another call's stand-in.
        if real.entry == Entry::Folder && !self.resolver.list(&real.path).is_empty() {
            return;
        }
        let verdict = match folder {
            Some(_) => self.judge.folder(&path, Exposure::Writable, Counting::NamedOrLocked),
            None => self.judge.file(&path, Exposure::Writable, Counting::NamedOrLocked),
        };
        // A secret that does not exist cannot leak, and tools that look for `.env` fail on a folder.
        let is_worth_it = verdict.exposure == Exposure::ReadOnly || is_anchored;
        if let Some(cause) = verdict.cause.filter(|_| is_worth_it) {
            self.protect(&path, &cause, folder.is_none());
        }
    }

    /// Makes `path` read-only, and keeps anything else from taking its name.
    ///
    /// With `spares_name`, its name is not given to a stand-in if closing its folder will do: a host must still be
    /// able to save its settings while a confined server runs.
    pub(super) fn protect(&mut self, path: &str, cause: &str, spares_name: bool) {
        let real = self.resolver.resolve(path);
        self.protected_links.extend(real.links.iter().cloned());
        if self.exposure(&real.path) != Exposure::Writable && !self.places.contains_key(&real.path) {
            return;
        }
        let missing = ancestors(&real.path).take_while(|it| self.entry(it) == Entry::Missing).last();
        let Some(missing) = missing else {
            // An empty folder may be the stand-in of another call, which ends at any time.
            let stand_in = (real.entry == Entry::Folder).then_some(StandIn::Folder);
            return self.cap(&real.path, Exposure::ReadOnly, cause, stand_in);
        };
        let folder = path_text::parent(missing);
        if self.entry(folder) != Entry::Folder {
            self.cap(folder, Exposure::ReadOnly, cause, None);
        } else if self.is_home(folder) {
            // A folder named `.bashrc` would break every shell outside.
            self.close(folder, "the home folder takes no new files");
        } else if spares_name && is_settings_file(missing) && !self.places.contains_key(folder) {
            self.close(folder, cause);
        } else {
            self.cap(missing, Exposure::ReadOnly, cause, Some(StandIn::Folder));
        }
    }

    fn is_home(&self, folder: &str) -> bool {
        self.expand("~").is_some_and(|home| self.resolver.resolve(&home).path == folder)
    }

    /// Lets no name be added to `folder`. The folders in it stay as they are.
    fn close(&mut self, folder: &str, cause: &str) {
        for listed in self.probe.contents(folder).unwrap_or_default() {
            let path = path_text::child(folder, &listed.name);
            if listed.kind == Kind::Folder && !self.places.contains_key(&path) {
                self.set(&path, Exposure::Writable, "the project");
            }
        }
        self.set(folder, Exposure::ReadOnly, cause).stand_in = Some(StandIn::Folder);
    }

    pub(super) fn hide_secrets(&mut self) {
        for folder in &self.machine.private {
            const CAUSE: &str = "sayso's own files";
            self.protect(folder, CAUSE, false);
            let real = self.resolver.resolve(folder);
            if real.exists() || self.places.contains_key(&real.path) {
                self.cap(&real.path, Exposure::Masked, CAUSE, None);
            }
        }
        for secret in base::SYSTEM_SECRETS.map(|path| self.resolver.resolve(path)) {
            if secret.exists() {
                self.cap(&secret.path, Exposure::Masked, "a secret of the system", None);
            }
        }
    }
}

/// Such as `.claude/settings.json`. A stand-in is in nobody's way where a folder belongs.
fn is_settings_file(path: &str) -> bool {
    let has_extension = path_text::file_name(path).trim_start_matches('.').contains('.');
    has_extension && path_text::file_name(path_text::parent(path)).starts_with('.')
}

fn is_git(path: &str) -> bool {
    path_text::file_name(path) == ".git"
}
