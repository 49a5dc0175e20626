//! Git's folders: read-only unless the call runs git, and even then not the files that name programs to run.

use std::collections::BTreeSet;

use super::git_config::Owner;
use super::git_settings::GitSetting;
use super::places::holds;
use super::planner::{Planner, ancestors};
use super::verdict::Counting;
use super::walk::is_unsearched;
use super::{Cause, Checkout, Exposure, GapKind, Guarding, Place};
use crate::files::{Entry, GitFolders, Kind};
use crate::model::needs::GitUse;
use crate::text::path_text;

impl Planner<'_> {
    /// The top of the repository, if the project is only a part of it. Git would take what it cannot see for deleted.
    pub(super) fn surrounding_repository(&self) -> Option<String> {
        let root = self.resolver.root();
        let top = ancestors(root).find(|folder| self.is_repository(folder))?;
        (top != root).then(|| top.to_owned())
    }

    /// How much of that the call needs. A checkout changes all of it, or would leave the rest stale.
    pub(super) fn surrounding_ceiling(&self) -> Exposure {
        let project = self.judge.folder(self.resolver.root(), Exposure::Writable, Counting::All).exposure;
        if self.needs.git == GitUse::Writes { project.max(Exposure::ReadOnly) } else { Exposure::ReadOnly }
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
        let user_settings = self.show_user_settings();
        self.follow_settings(&user_settings, own_top, Owner::User);
        let mut pending: Vec<String> = self.repositories.iter().rev().cloned().collect();
        while let Some(folder) = pending.pop() {
            if self.is_repository(&folder) && self.exposure(&folder).is_readable() {
                let owner = if folder == own_top { Owner::User } else { Owner::Nested };
                self.protect_repository(&folder, owner, &user_settings);
                let submodules = self.submodules(&folder).into_iter();
                pending.extend(submodules.filter(|submodule| self.repositories.insert(submodule.clone())));
            }
        }
        if self.needs.git == GitUse::Writes && !self.is_repository(own_top) {
            self.suit_new_repository(own_top, &user_settings);
        }
    }

    /// The submodules that lie where no search goes, as in `vendor`.
    fn submodules(&self, top: &str) -> Vec<String> {
        let text = self.probe.small_text(&path_text::child(top, ".gitmodules"));
        let settings =
            text.and_then(|text| self.machine.git_syntax.as_ref()?.settings(&text)).unwrap_or_default();
        let paths = settings.iter().filter(|it| it.is("submodule.*.path") && is_unsearched(&it.value));
        let real = paths.map(|it| self.resolver.resolve(&path_text::child(top, &it.value)).path.clone());
        real.filter(|submodule| holds(top, submodule)).collect()
    }

    fn protect_repository(&mut self, top: &str, owner: Owner, user_settings: &[GitSetting]) {
        let dot_git = path_text::child(top, ".git");
        let ceiling = self.exposure(if owner == Owner::User { self.resolver.root() } else { top });
        let folders = self.resolver.git_folders(top);
        let is_reached = folders.as_ref().is_some_and(|it| self.exposure(&it.common).is_readable());
        self.protect_pointer(&dot_git, owner, is_reached);
        // No confined call can leave a pointer to a hidden folder behind, so the project's own is the user's.
        let Some(folders) = folders.filter(|it| is_reached || (owner == Owner::User && self.is_whole(it)))
        else {
            return;
        };
        let is_own = owner == Owner::User || holds(top, &folders.common);
        let ceiling = if is_own { ceiling } else { self.exposure(&folders.common).min(ceiling) };
        self.links.extend(self.resolver.resolve(&dot_git).links.iter().cloned());
        self.open_git_folder(&folders.common, ceiling);
        if !self.exposure(&folders.common).is_readable() {
            return;
        }
        let own_settings = self.protect_git_files(&folders.common, owner);
        self.open_packs(&folders.common, &own_settings, ceiling);
        self.follow_settings(user_settings, top, Owner::Nested);
        self.follow_settings(&own_settings, top, owner);
        self.note_remotes(&[user_settings, &own_settings].concat(), top);
        if self.needs.git != GitUse::None {
            self.suit_git(top, &folders);
        }
        self.checkouts.push(Checkout {
            top: top.to_owned(),
            git_folder: folders.own,
            common: folders.common,
        });
    }

    /// A `.git` that is a file or a link. One that leads to a folder within reach is checked by that folder's files.
    fn protect_pointer(&mut self, dot_git: &str, owner: Owner, is_reached: bool) {
        let real = self.resolver.resolve(dot_git);
        if self.entry(dot_git) == Entry::Folder {
            return;
        }
        if !is_reached {
            self.watch_name(dot_git, Guarding::GitPointer, &Cause::GitRuns);
        }
        // Git removes that of a worktree or a submodule.
        if owner == Owner::User || self.needs.git != GitUse::Writes {
            self.protected_links.extend(real.links.iter().cloned());
            if real.entry == Entry::File {
                self.cap(&real.path, Exposure::ReadOnly, Cause::GitRuns);
            }
        }
    }

    /// Whether it is a repository, and not any folder that has a file named `config`, such as `~/.ssh`.
    fn is_whole(&self, folders: &GitFolders) -> bool {
        let has = |name: &&str| self.entry(&path_text::child(&folders.common, name)) != Entry::Missing;
        ["HEAD", "objects", "refs"].iter().all(has)
    }

    fn open_git_folder(&mut self, folder: &str, ceiling: Exposure) {
        // A submodule's lies in its parent's, which has been settled.
        let is_settled = |place: &Place| matches!(place.cause, Cause::GitFolder | Cause::GitWrites);
        if ancestors(folder).any(|it| self.places.get(it).is_some_and(is_settled)) {
            return;
        }
        let verdict = self.judge.folder(folder, Exposure::Writable, Counting::NamedOrLocked);
        if let Some(cause) = verdict.cause.as_deref().filter(|_| verdict.exposure == Exposure::Masked) {
            return self.cap(folder, Exposure::Masked, cause);
        }
        self.note_gap(folder, GapKind::GitFolder);
        // A rule against writing there is meant for the agent's hands and not for git's, unless it is locked.
        let may_write = ceiling == Exposure::Writable && !verdict.is_locked;
        let is_approved = self.needs.approved_write.iter().any(|path| holds(folder, path));
        if may_write && (self.needs.git == GitUse::Writes || is_approved) {
            self.set(folder, Exposure::Writable, Cause::GitWrites);
        } else {
            self.set(folder, Exposure::ReadOnly, Cause::GitFolder);
            self.open_large_files(folder, may_write);
        }
        self.judge_git_files(folder);
    }

    /// The filter of git LFS stores each changed file that git looks at.
    fn open_large_files(&mut self, folder: &str, may_write: bool) {
        let store = path_text::child(folder, "lfs");
        if self.entry(&store) == Entry::Folder {
            let has_git = may_write && self.needs.git != GitUse::None;
            match has_git {
                true => self.set(&store, Exposure::Writable, Cause::GitWrites),
                false => self.set(&store, Exposure::ReadOnly, Cause::GitFolder),
            };
        }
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
                self.cap(&path, verdict.exposure, cause.as_str());
            }
        }
    }

    /// Protects the config and hooks in `folder` and in its submodules' folders, and returns its own settings.
    fn protect_git_files(&mut self, folder: &str, owner: Owner) -> Vec<GitSetting> {
        if let Some(settings) = self.settings_by_folder.get(folder) {
            return settings.clone();
        }
        if self.contents_or_mask(folder).is_empty() {
            return Vec::new();
        }
        let hooks = path_text::child(folder, "hooks");
        if self.entry(&hooks) == Entry::Folder {
            self.watch_name(&hooks, Guarding::GitHooks, &Cause::GitRuns);
            self.cap(&hooks, Exposure::ReadOnly, Cause::GitRuns);
        } else if self.entry(&hooks) != Entry::Missing {
            self.watch_name(&hooks, Guarding::GitPointer, &Cause::GitRuns);
            self.protect(&hooks, Cause::GitHooks);
        }
        self.follow_linked_hooks(&hooks, owner);
        // Git takes its config, or its objects, from whatever folder these name.
        for name in ["commondir", "objects/info/alternates"] {
            self.watch_name(&path_text::child(folder, name), Guarding::GitPointer, &Cause::GitRuns);
        }
        let mut settings = self.protect_config(folder, &["config", "config.worktree"], owner);
        for worktree in self.subfolders(&path_text::child(folder, "worktrees")) {
            settings.extend(self.protect_config(&worktree, &["config", "config.worktree"], owner));
            self.show_worktree(&worktree);
            let pointer = path_text::child(&worktree, "commondir");
            if self.resolver.path_named_in(&pointer, "", &worktree).as_deref() != Some(folder) {
                self.watch_name(&pointer, Guarding::GitPointer, &Cause::GitRuns);
            }
        }
        self.settings_by_folder.insert(folder.to_owned(), settings.clone());
        let mut pending = self.subfolders(&path_text::child(folder, "modules"));
        while let Some(module) = pending.pop() {
            if self.is_git_folder(&module) {
                self.protect_git_files(&module, Owner::Nested);
            } else {
                // A submodule's name can hold slashes.
                pending.extend(self.subfolders(&module));
            }
        }
        settings
    }

    /// Git prunes a worktree whose `.git` it cannot see, and with it that worktree's index.
    fn show_worktree(&mut self, git_folder: &str) {
        let named = self.resolver.path_named_in(&path_text::child(git_folder, "gitdir"), "", git_folder);
        let Some(file) = named.filter(|_| self.needs.git != GitUse::None) else { return };
        let points_back = path_text::file_name(&file) == ".git"
            && self.resolver.path_named_in(&file, "gitdir: ", path_text::parent(&file)).as_deref()
                == Some(git_folder);
        if points_back && !self.exposure(&file).is_readable() {
            self.set(&file, Exposure::ReadOnly, "it tells git that this worktree still exists");
        }
    }

    /// A partial clone fetches what it lacks, even for a command that only looks.
    fn open_packs(&mut self, folder: &str, settings: &[GitSetting], ceiling: Exposure) {
        let packs = path_text::child(folder, "objects/pack");
        let is_partial =
            settings.iter().any(|it| it.is("remote.*.promisor") || it.is("extensions.partialclone"));
        let is_only_git = self.needs.git == GitUse::Reads && self.needs.only_looks;
        let is_plain = self.resolver.resolve(&packs).links.is_empty() && self.entry(&packs) == Entry::Folder;
        if is_partial && is_only_git && is_plain && ceiling == Exposure::Writable {
            self.set(&packs, Exposure::Writable, Cause::GitWrites);
        }
    }

    fn protect_config(&mut self, folder: &str, names: &[&str], owner: Owner) -> Vec<GitSetting> {
        self.git_folders.insert(folder.to_owned());
        for steps in ["rebase-merge/git-rebase-todo", "sequencer/todo"] {
            self.watch_name(&path_text::child(folder, steps), Guarding::GitSteps, &Cause::GitRuns);
        }
        let mut seen = BTreeSet::new();
        let mut settings = Vec::new();
        for file in names.iter().map(|name| path_text::child(folder, name)) {
            if matches!(self.entry(&file), Entry::Link(_)) {
                self.watch_name(&file, Guarding::GitPointer, &Cause::GitRuns);
            }
            settings.extend(self.show_settings(&file, owner, &mut seen));
        }
        settings
    }

    /// Git follows a link among them, and nothing here would.
    fn subfolders(&mut self, folder: &str) -> Vec<String> {
        let mut folders = Vec::new();
        if matches!(self.entry(folder), Entry::Link(_)) {
            self.watch_name(folder, Guarding::GitPointer, &Cause::GitRuns);
            return folders;
        }
        for listed in self.contents_or_mask(folder) {
            let path = path_text::child(folder, &listed.name);
            match listed.kind {
                Kind::Folder => folders.push(path),
                Kind::Link => self.watch_name(&path, Guarding::GitPointer, &Cause::GitRuns),
                _ => {}
            }
        }
        folders
    }
}
