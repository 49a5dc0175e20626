//! Searches the open folders for files whose verdict differs from their folder's.

use super::openings::Opening;
use super::places::holds;
use super::planner::{Planner, ancestors};
use super::sieve::Bearing;
use super::verdict::Verdict;
use super::{Cause, Exposure, GapKind, Guarding};
use crate::files::{BUILD_OUTPUT, DEPENDENCIES, Entry, Kind, Listed};
use crate::text::path_text;
use crate::text::pattern::has_wildcard;

/// How many folders deep a link's own names are judged.
const LINKED_DEPTH: usize = 3;
const FOLDERS_AT_ONCE: usize = 1024;

/// Whether the search passes over the folder at the relative `path`.
pub fn is_unsearched(path: &str) -> bool {
    let mut above = path_text::names(path_text::parent(path));
    path_text::names(path).any(|name| DEPENDENCIES.contains(&name))
        || above.any(|name| BUILD_OUTPUT.contains(&name))
}

/// One opening's search.
struct Search<'a> {
    opening: &'a Opening,
    all: &'a [Opening],
    /// The folders still to be listed.
    pending: Vec<String>,
}

impl Planner<'_> {
    pub(super) fn search(&mut self, openings: &[Opening]) {
        for opening in openings.iter().filter(|opening| opening.purpose.is_searched()) {
            if self.entry(&opening.path) == Entry::Folder {
                self.walk(Search { opening, all: openings, pending: vec![opening.path.clone()] });
            }
        }
        for path in self.spelled_out() {
            let Some(opening) = openings.iter().rev().find(|opening| holds(&opening.path, &path)) else {
                continue;
            };
            if self.exposure(&path).is_readable() && !self.was_searched(&path, opening) {
                let mut search = Search { opening, all: openings, pending: Vec::new() };
                let is_folder = self.entry(&path) == Entry::Folder;
                self.judge_entry(&path, is_folder, opening);
                search.pending.extend(is_folder.then_some(path));
                self.walk(search);
            }
        }
    }

    /// What exists of the paths that refusals start with. These are judged even where nothing is searched.
    fn spelled_out(&self) -> Vec<String> {
        let resolver = self.resolver;
        let mut paths = Vec::new();
        for named in self.sieve.named.iter().filter(|named| named.bearing != Bearing::Allows) {
            let Some((folder, start)) = named.anchor() else { continue };
            let folder = resolver.resolve(&path_text::join(resolver.platform(), resolver.root(), folder));
            if folder.entry != Entry::Folder || !self.exposure(&folder.path).is_readable() {
                continue;
            }
            if !has_wildcard(&named.pattern) {
                paths.push(path_text::child(&folder.path, start));
            } else if start.is_empty() {
                paths.push(folder.path.clone());
            } else {
                let names = resolver.list(&folder.path);
                let fitting = names.iter().filter(|name| name.starts_with(start));
                paths.extend(fitting.map(|name| path_text::child(&folder.path, name)));
            }
        }
        // The names of processes change faster than a plan can follow.
        paths.retain(|path| {
            !holds("/proc", path) || !matches!(self.entry(path), Entry::Folder | Entry::Link(_))
        });
        paths.retain(|path| self.entry(path) != Entry::Missing && !path.ends_with('/'));
        paths.sort();
        paths.dedup();
        paths
    }

    /// Whether the opening's own search has covered `path`. Git's folders are settled on their own.
    fn was_searched(&self, path: &str, opening: &Opening) -> bool {
        let names = || ancestors(path).take_while(|it| *it != opening.path).map(path_text::file_name);
        let is_skipped = |name: &str| DEPENDENCIES.contains(&name) || BUILD_OUTPUT.contains(&name);
        opening.purpose.is_searched() && (!names().any(is_skipped) || names().any(|name| name == ".git"))
    }

    fn walk(&mut self, mut search: Search<'_>) {
        while !search.pending.is_empty() {
            let folders = search.pending.split_off(search.pending.len().saturating_sub(FOLDERS_AT_ONCE));
            for (folder, contents) in folders.iter().zip(self.probe.contents_of_each(&folders)) {
                let contents = contents.unwrap_or_else(|| self.mask_unlisted(folder));
                self.judge_contents(folder, contents, &mut search);
            }
        }
    }

    pub(super) fn contents_or_mask(&mut self, folder: &str) -> Vec<Listed> {
        self.probe.contents(folder).unwrap_or_else(|| self.mask_unlisted(folder))
    }

    /// Its owner could make the folder readable again, and open what was not judged.
    fn mask_unlisted(&mut self, folder: &str) -> Vec<Listed> {
        self.cap(folder, Exposure::Masked, "a folder that cannot be searched");
        self.unlisted.push(folder.to_owned());
        Vec::new()
    }

    fn judge_contents(&mut self, folder: &str, contents: Vec<Listed>, search: &mut Search<'_>) {
        if contents.iter().any(|listed| matches!(listed.kind, Kind::Unnameable { .. })) {
            self.mask_for_unnameable_secret(folder, search.opening);
        }
        let test = self.sieve.in_folder(folder, self.exposure(folder));
        let is_shallow =
            folder != search.opening.path && BUILD_OUTPUT.contains(&path_text::file_name(folder));
        for listed in contents {
            let name = listed.name.as_str();
            let is_folder = listed.kind == Kind::Folder;
            let stands_out = test.passes(name);
            if matches!(listed.kind, Kind::Unnameable { .. }) {
                self.note_gap(folder, GapKind::Unnameable);
            } else if name == ".git" {
                self.repositories.insert(folder.to_owned());
            } else if is_folder || stands_out || name.starts_with('.') {
                let path = path_text::child(folder, name);
                if search.all.iter().any(|opening| opening.path == path) {
                    continue;
                }
                if self.starts_guarded_name(name) {
                    self.guarding.insert(folder.to_owned());
                }
                if stands_out {
                    self.judge_entry(&path, is_folder, search.opening);
                }
                if listed.kind == Kind::Link && name.starts_with('.') {
                    self.judge_through_link(&path, search.opening, LINKED_DEPTH);
                }
                if is_folder && is_shallow {
                    self.note_gap(folder, GapKind::Unsearched);
                } else if is_folder && DEPENDENCIES.contains(&name) {
                    self.note_gap(&path, GapKind::Unsearched);
                } else if is_folder {
                    search.pending.push(path);
                }
            }
        }
    }

    /// A plan cannot name such a file, so its mask goes on the nearest folder that it can name.
    fn mask_for_unnameable_secret(&mut self, folder: &str, opening: &Opening) {
        let is_refused = |file: &String| {
            self.judge.file(file, opening.ceiling, opening.purpose.counting()).exposure == Exposure::Masked
        };
        if let Some(file) = self.probe.unnameable_files(folder).into_iter().find(is_refused) {
            let cause =
                format!("it holds the secret {file}, whose name is not Unicode. Renaming that cures it");
            self.cap(folder, Exposure::Masked, cause.as_str());
        }
    }

    /// A link such as `.vscode` gives protected names to files that have plain ones.
    fn judge_through_link(&mut self, folder: &str, opening: &Opening, depth: usize) {
        let real = self.resolver.resolve(folder);
        if depth == 0 || real.entry != Entry::Folder || self.exposure(&real.path) != Exposure::Writable {
            return;
        }
        let test = self.sieve.in_folder(folder, Exposure::Writable);
        for listed in self.probe.contents(&real.path).unwrap_or_default() {
            let path = path_text::child(folder, &listed.name);
            let counting = opening.purpose.counting();
            let verdict = match listed.kind {
                _ if !test.passes(&listed.name) => continue,
                Kind::Folder => self.judge.folder(&path, opening.ceiling, counting),
                _ => self.judge.file(&path, opening.ceiling, counting),
            };
            match verdict.cause.filter(|_| verdict.exposure == Exposure::ReadOnly) {
                Some(rule) => self.protect(&path, Cause::Protected(rule)),
                None => self.judge_through_link(&path, opening, depth - 1),
            }
        }
    }

    fn starts_guarded_name(&self, name: &str) -> bool {
        let guarded = &self.judge.policy.workspace().guarded;
        name.starts_with('.') && guarded.iter().any(|guarded| holds(name, guarded))
    }

    fn judge_entry(&mut self, path: &str, is_folder: bool, opening: &Opening) {
        let counting = opening.purpose.counting();
        let verdict = match is_folder {
            true => self.judge.folder(path, opening.ceiling, counting),
            false => self.judge.file(path, opening.ceiling, counting),
        };
        if matches!(self.entry(path), Entry::Link(_)) {
            return self.judge_link(path, &verdict, opening);
        }
        let around = self.exposure(path);
        // Outside a search only refusals are looked for, and the home folder stays hidden.
        let may_rise = opening.purpose.is_searched() && around != Exposure::Hidden;
        let is_protected = verdict.exposure == Exposure::ReadOnly && around == Exposure::Writable;
        if let Some(rule) = verdict.cause.as_ref().filter(|_| is_protected) {
            // Not even a checkout lifts a lock.
            let cause = if verdict.is_locked { rule.as_str().into() } else { Cause::Protected(rule.clone()) };
            self.watch_name(path, Guarding::File, &cause);
            self.set(path, Exposure::ReadOnly, cause);
        } else if verdict.exposure < around
            || (verdict.exposure > around && verdict.exposure.is_readable() && may_rise)
        {
            self.set(path, verdict.exposure, verdict.cause.as_deref().unwrap_or("a rule allows it"));
        }
    }

    /// A link leads to what has its own verdict, so it matters only where its own name is refused.
    fn judge_link(&mut self, link: &str, verdict: &Verdict, opening: &Opening) {
        let counting = opening.purpose.counting();
        let real = self.resolver.resolve(link);
        let (as_written, by_itself) = match real.entry {
            Entry::Folder => (
                self.judge.folder(link, opening.ceiling, counting),
                self.judge.folder(&real.path, opening.ceiling, counting),
            ),
            _ => (verdict.clone(), self.judge.file(&real.path, opening.ceiling, counting)),
        };
        let Some(cause) = as_written.cause.as_deref() else { return };
        if as_written.exposure == Exposure::Masked {
            let is_own_name = by_itself.exposure != Exposure::Masked || by_itself.cause != as_written.cause;
            // A link that seemed to lead nowhere would be passed over in silence.
            let is_dangling = real.exists() && self.exposure(&real.path) == Exposure::Hidden;
            if (is_own_name || is_dangling) && self.exposure(link).is_readable() {
                self.set(link, Exposure::Masked, cause);
            }
        } else {
            self.protect(link, Cause::Protected(cause.to_owned()));
        }
    }
}
