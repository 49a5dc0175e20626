//! Git's folders: read-only unless the call runs git, and even then not the files that name programs to run.

use super::places::holds;
use super::planner::{Planner, ancestors};
use super::verdict::Counting;
use super::{Exposure, GapKind, Place, StandIn};
use crate::files::{Entry, Kind};
use crate::model::needs::GitUse;
use crate::text::{Platform, path_text};

const READ_ONLY: &str = "git's folder is read-only unless the call itself runs git to change it";
const GIT_WRITES: &str = "the call runs git";
const RUNS_LATER: &str = "git runs what this says, outside the sandbox too";

/// A repository's folders. They are the same one except in a linked worktree.
struct GitFolders {
    own: String,
    common: String,
}

impl Planner<'_> {
    /// The top of the repository, if the project is only a part of it. Git would take what it cannot see for deleted.
    pub(super) fn surrounding_repository(&self) -> Option<String> {
        let root = self.resolver.root();
        let top = ancestors(root).find(|folder| self.is_repository(folder))?;
        (top != root).then(|| top.to_owned())
    }

    fn is_repository(&self, folder: &str) -> bool {
        let dot_git = path_text::child(folder, ".git");
        match self.entry(&dot_git) {
            Entry::Folder => self.is_git_folder(&dot_git),
            entry => entry != Entry::Missing,
        }
    }

    /// A call that runs git can remove `HEAD`, but not `config`.
    fn is_git_folder(&self, folder: &str) -> bool {
        ["config", "HEAD"].iter().any(|name| self.entry(&path_text::child(folder, name)) != Entry::Missing)
            || self.probe.contents(folder).is_none()
    }

    pub(super) fn protect_repositories(&mut self) {
        let root = self.resolver.root();
        let top = self.surrounding_repository().filter(|top| self.repositories.contains(top));
        let own_top = top.as_deref().unwrap_or(root);
        let project = self.exposure(root);
        if top.is_none() && !self.is_repository(root) && self.needs.git != GitUse::Writes {
            self.protect(&path_text::child(root, ".git"), READ_ONLY, false);
        }
        for folder in self.repositories.clone() {
            let dot_git = path_text::child(&folder, ".git");
            if !self.is_repository(&folder) || !self.exposure(&folder).is_readable() {
                continue;
            }
            let ceiling = if folder == own_top { project } else { self.exposure(&folder) };
            let folders = self.git_folders(&folder);
            if self.resolver.resolve(&dot_git).entry == Entry::File {
                self.protect(&dot_git, RUNS_LATER, false);
            }
            self.protected_links.extend(self.resolver.resolve(&dot_git).links.iter().cloned());
            // Anyone can write a `.git` that names another project's repository, so that one must name it back.
            let Some(folders) = folders.filter(|it| {
                self.exposure(&it.common).is_readable() || (folder == own_top && self.belongs_to(it, &folder))
            }) else {
                continue;
            };
            let is_trusted = holds(&folder, &folders.common) || self.belongs_to(&folders, &folder);
            let ceiling = if is_trusted { ceiling } else { self.exposure(&folders.common).min(ceiling) };
            self.open_git_folder(&folders.common, ceiling);
            if self.needs.git != GitUse::None && self.exposure(&folders.common).is_readable() {
                self.suit_git(&folder, &folders);
            }
        }
    }

    fn git_folders(&self, top: &str) -> Option<GitFolders> {
        let dot_git = self.resolver.resolve(&path_text::child(top, ".git"));
        let own = match dot_git.entry {
            Entry::Folder => dot_git.path.clone(),
            _ => self.named_in(&dot_git.path, "gitdir:", top)?,
        };
        let common =
            self.named_in(&path_text::child(&own, "commondir"), "", &own).filter(|it| holds(it, &own));
        Some(GitFolders { common: common.unwrap_or_else(|| own.clone()), own })
    }

    /// The real path on the first line of `file` that starts with `label`. It may be relative to `folder`.
    fn named_in(&self, file: &str, label: &str, folder: &str) -> Option<String> {
        let text = self.probe.small_text(file)?;
        let path = text.lines().find_map(|line| line.trim().strip_prefix(label))?.trim();
        let real = self.resolver.resolve(&path_text::join(Platform::Linux, folder, path));
        real.exists().then(|| real.path.clone())
    }

    /// Whether the repository itself says that `top` is its worktree or submodule.
    fn belongs_to(&self, folders: &GitFolders, top: &str) -> bool {
        let own = &folders.own;
        self.named_in(&path_text::child(own, "gitdir"), "", own) == Some(path_text::child(top, ".git"))
            || self.named_in(&path_text::child(own, "config"), "worktree =", own).as_deref() == Some(top)
    }

    fn open_git_folder(&mut self, folder: &str, ceiling: Exposure) {
        // A submodule's lies in its parent's, which has been settled.
        if ancestors(folder).any(|it| self.places.get(it).is_some_and(is_settled_git_folder)) {
            return;
        }
        let verdict = self.judge.folder(folder, Exposure::Writable, Counting::NamedOrLocked);
        if let Some(cause) = verdict.cause.as_deref().filter(|_| verdict.exposure == Exposure::Masked) {
            return self.cap(folder, Exposure::Masked, cause, None);
        }
        self.note_gap(folder, GapKind::GitFolder);
        // A rule against writing there is meant for the agent's hands and not for git's, unless it is locked.
        if self.needs.git == GitUse::Writes && ceiling == Exposure::Writable && !verdict.is_locked {
            self.set(folder, Exposure::Writable, GIT_WRITES);
            self.protect_git_files(folder);
        } else {
            self.set(folder, Exposure::ReadOnly, READ_ONLY);
        }
        self.judge_git_files(folder);
    }

    /// Applies the rules that refuse reading, and the locked ones, to what lies at the top of git's folder.
    fn judge_git_files(&mut self, folder: &str) {
        let test = self.sieve.in_folder(folder, self.exposure(folder));
        let has_locks =
            self.judge.policy.rules().iter().any(|rule| rule.is_floor() && rule.pattern.contains(".git"));
        let ceiling = if has_locks { self.exposure(folder) } else { Exposure::ReadOnly };
        for listed in self.probe.contents(folder).unwrap_or_default() {
            let path = path_text::child(folder, &listed.name);
            let verdict = match listed.kind {
                _ if !test.passes(&listed.name) => continue,
                Kind::Folder => self.judge.folder(&path, ceiling, Counting::Named),
                Kind::File => self.judge.file(&path, ceiling, Counting::Named),
                _ => continue,
            };
            let binds = verdict.exposure == Exposure::Masked || verdict.is_locked;
            if let Some(cause) = verdict.cause.filter(|_| binds) {
                self.cap(&path, verdict.exposure, &cause, None);
            }
        }
    }

    fn protect_git_files(&mut self, folder: &str) {
        let mut pending = vec![folder.to_owned()];
        while let Some(folder) = pending.pop() {
            if !self.is_git_folder(&folder) {
                // A submodule's name can hold slashes.
                pending.extend(self.subfolders(&folder));
                continue;
            }
            if self.contents_or_mask(&folder).is_empty() {
                continue;
            }
            self.protect(&path_text::child(&folder, "hooks"), RUNS_LATER, false);
            self.protect_file(&folder, "config", "");
            self.protect_file(&folder, "config.worktree", "");
            // Git takes its config from whatever folder this names.
            self.protect_file(&folder, "commondir", ".\n");
            for worktree in self.subfolders(&path_text::child(&folder, "worktrees")) {
                if self.contents_or_mask(&worktree).is_empty() {
                    continue;
                }
                self.protect_file(&worktree, "config.worktree", "");
                self.protect_file(&worktree, "commondir", "../..\n");
                self.protect_file(&worktree, "gitdir", "");
            }
            pending.extend(self.subfolders(&path_text::child(&folder, "modules")));
        }
    }

    fn protect_file(&mut self, folder: &str, name: &str, harmless_text: &str) {
        let real = self.resolver.resolve(&path_text::child(folder, name));
        self.protected_links.extend(real.links.iter().cloned());
        self.cap(&real.path, Exposure::ReadOnly, RUNS_LATER, Some(StandIn::File(harmless_text.to_owned())));
    }

    fn subfolders(&mut self, folder: &str) -> Vec<String> {
        let contents = self.contents_or_mask(folder);
        let folders = contents.iter().filter(|listed| listed.kind == Kind::Folder);
        folders.map(|listed| path_text::child(folder, &listed.name)).collect()
    }

    /// Keeps masks and stand-ins out of git's way: it fails on a file that it cannot read.
    fn suit_git(&mut self, top: &str, folders: &GitFolders) {
        let index = path_text::child(&folders.own, "index");
        let is_in_the_way = |place: &&Place| {
            let is_free = place.stand_in.is_some() && self.entry(&place.path) == Entry::Missing;
            (is_free || !place.exposure.is_readable()) && !holds(&folders.common, &place.path)
        };
        let in_the_way: Vec<Place> = self.places.values().filter(is_in_the_way).cloned().collect();
        let mut ignored = String::new();
        for place in in_the_way {
            let Some(relative) = path_text::below(Platform::Linux, &place.path, top) else { continue };
            ignored += &ignore_line(relative);
            if self.entry(&place.path) == Entry::File && self.probe.is_in_index(&place.path, &index) {
                self.set(&place.path, Exposure::ReadOnly, &place.cause);
                self.note_gap(&place.path, GapKind::Tracked);
            }
        }
        let exclude = path_text::child(&folders.common, "info/exclude");
        let is_plain = self.resolver.resolve(&exclude).links.is_empty();
        let has_folder = self.entry(path_text::parent(&exclude)) == Entry::Folder;
        if !ignored.is_empty() && is_plain && has_folder && self.exposure(&exclude).is_readable() {
            let earlier = self.places.get(&exclude).and_then(|place| place.replacement.clone());
            let own = earlier.or_else(|| self.probe.small_text(&exclude)).unwrap_or_default();
            let place = self.set(&exclude, Exposure::ReadOnly, "it tells git to pass over the masked files");
            place.stand_in = Some(StandIn::File(String::new()));
            place.replacement = Some(format!("{own}\n{ignored}"));
        }
    }
}

fn is_settled_git_folder(place: &Place) -> bool {
    place.cause == READ_ONLY || place.cause == GIT_WRITES
}

/// The line of an ignore file that matches `relative` alone.
fn ignore_line(relative: &str) -> String {
    let mut line = String::from("/");
    for char in relative.chars() {
        match char {
            '\n' => line.push('?'),
            '*' | '?' | '[' | '\\' | ' ' => line.extend(['\\', char]),
            _ => line.push(char),
        }
    }
    line + "\n"
}
