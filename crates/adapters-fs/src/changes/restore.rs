//! Takes the steps of an undo. Each one is atomic, and is taken only if its path is still as the plan found it.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, ErrorKind};

use sayso_domain::changes::{Gap, GitPath, GitRole, Left, Obstacle, State, Step, TreePath};

use super::error::StoreError;
use super::git::GitRestorer;
use super::look::look;
use super::objects::{Objects, identity};
use super::project::Project;
use super::staging::Staging;
use super::tree::Tree;
use crate::folder::{Folder, Stamp};

/// What the owner needs in order to fill or empty a folder.
const OPEN_TO_OWNER: u32 = 0o700;

pub(super) struct Restorer<'a> {
    project: &'a Project,
    objects: &'a mut Objects,
    tree: &'a Tree,
    staging: &'a Staging,
    /// For each path, the name in the staging folder of what it becomes.
    staged: HashMap<&'a TreePath, Vec<u8>>,
    left: BTreeMap<TreePath, Obstacle>,
}

fn failed(error: io::Error) -> Obstacle {
    match error.kind() {
        ErrorKind::NotADirectory => Obstacle::NoFolder,
        ErrorKind::AlreadyExists | ErrorKind::NotFound => Obstacle::ChangedSince,
        ErrorKind::DirectoryNotEmpty => Obstacle::NotEmpty,
        _ => Obstacle::Failed(error.to_string()),
    }
}

/// The mode that `step` sets, if it changes nothing else.
fn only_mode(step: &Step) -> Option<u32> {
    match (&step.from, &step.to) {
        (State::Folder { .. }, State::Folder { mode }) => Some(*mode),
        (State::File { content: old, .. }, State::File { mode, content }) if old == content => Some(*mode),
        _ => None,
    }
}

fn git_ref(step: &Step) -> Option<GitPath<'_>> {
    GitPath::of(&step.path).filter(GitPath::is_ref)
}

/// The ref whose log `step` puts back, if it does.
fn logged_ref(step: &Step) -> Option<TreePath> {
    let git = GitPath::of(&step.path).filter(|_| step.to.content().is_some())?;
    Some(git.folder.child(git.inner.strip_prefix(b"logs/")?))
}

impl<'a> Restorer<'a> {
    pub(super) fn new(
        project: &'a Project,
        objects: &'a mut Objects,
        tree: &'a Tree,
        staging: &'a Staging,
    ) -> Self {
        Self { project, objects, tree, staging, staged: HashMap::new(), left: BTreeMap::new() }
    }

    /// Makes all that the steps need, and sees that the store has all that they displace.
    ///
    /// It touches nothing in the project, so a damaged store or a full disk leaves that as it is.
    pub(super) fn prepare(&mut self, steps: &'a [Step], progress: &dyn Fn()) -> Result<(), StoreError> {
        for step in steps {
            if git_ref(step).is_none() && only_mode(step).is_none() {
                self.stage(step).map_err(|cause| StoreError::Restoring { path: step.path.clone(), cause })?;
            }
            progress();
        }
        Ok(self.objects.sync(steps.iter().filter_map(|step| step.from.content()))?)
    }

    fn stage(&mut self, step: &'a Step) -> io::Result<()> {
        let is_kept = step.from.content().is_none_or(|content| match content.is_shared {
            true => self.objects.has_shared(content),
            false => self.objects.read(&content.digest).is_ok(),
        });
        // Looking at the file keeps it anew.
        if !is_kept && let Err(obstacle) = self.check(step, false) {
            self.left.insert(step.path.clone(), obstacle);
        }
        let (folder, name) = (&self.staging.folder, self.staging.new_name());
        match &step.to {
            State::File { content, .. } if content.is_shared && !self.objects.has_shared(content) => {
                self.left.insert(step.path.clone(), Obstacle::NotKept(Gap::Large));
            }
            State::File { mode, content } => {
                self.objects.write_out(content, folder, &name)?;
                folder.set_mode(&name, *mode)?;
            }
            State::Folder { mode } => {
                folder.make_folder(&name)?;
                folder.set_mode(&name, mode | OPEN_TO_OWNER)?;
            }
            State::Link(target) => folder.make_link(&name, target)?,
            State::Reference(text) => drop(folder.write(&name, &[text, &b"\n"[..]].concat())?),
            State::Absent | State::Uncovered { .. } => return Ok(()),
        }
        self.staged.insert(&step.path, name);
        Ok(())
    }

    /// Takes the steps, and returns those that it had to leave.
    pub(super) fn apply(mut self, steps: &'a [Step], progress: &dyn Fn()) -> Vec<Left> {
        let mut files = Vec::new();
        let mut repositories: BTreeMap<TreePath, Vec<&Step>> = BTreeMap::new();
        let mut logs = Vec::new();
        for step in steps {
            if let Some(logged) = logged_ref(step) {
                logs.push((step, logged));
                continue;
            }
            match step.checkout.clone().or_else(|| Some(git_ref(step)?.folder)) {
                Some(folder) => repositories.entry(folder).or_default().push(step),
                None => files.push(step),
            }
        }
        self.apply_to_files(&files, progress);
        // A ref needs its objects, which are among the files.
        for (folder, steps) in repositories {
            match self.project.git_folder(&folder).and_then(|git| GitRestorer::new(git, self.staging)) {
                Ok(git) => self.apply_to_repository(&git, &steps),
                Err(error) => self.leave_all(&steps, &failed(error)),
            }
            steps.iter().for_each(|_| progress());
        }
        // The log of a branch that could not come back would name commits that are gone.
        for (step, logged) in logs {
            self.attempt(step, |this| this.left.get(&logged).cloned().map_or_else(|| this.take(step), Err));
            progress();
        }
        self.left.into_iter().map(|(path, obstacle)| Left { path, obstacle }).collect()
    }

    fn leave_all(&mut self, steps: &[&Step], obstacle: &Obstacle) {
        self.left.extend(steps.iter().map(|step| (step.path.clone(), obstacle.clone())));
    }

    fn attempt(&mut self, step: &Step, action: impl FnOnce(&mut Self) -> Result<(), Obstacle>) {
        if !self.left.contains_key(&step.path)
            && let Err(obstacle) = action(self)
        {
            self.left.insert(step.path.clone(), obstacle);
        }
    }

    fn apply_to_files(&mut self, steps: &[&Step], progress: &dyn Fn()) {
        let is_closed = |state: &State| matches!(state, State::Folder { mode } if !mode & OPEN_TO_OWNER != 0);
        for step in steps.iter().filter(|step| is_closed(&step.from)) {
            self.attempt(step, |this| this.set_folder_mode(step, &step.from, OPEN_TO_OWNER));
        }
        let removals = steps.iter().rev().filter(|step| step.to == State::Absent);
        for step in removals.chain(steps.iter().filter(|step| step.to != State::Absent)) {
            self.attempt(step, |this| this.take(step));
            progress();
        }
        for step in steps.iter().rev() {
            let is_left = self.left.contains_key(&step.path);
            if !is_left && is_closed(&step.to) {
                self.attempt(step, |this| this.set_folder_mode(step, &step.to, 0));
            } else if is_left && is_closed(&step.from) {
                // The step is reported already.
                self.set_folder_mode(step, &step.from, 0).ok();
            }
        }
    }

    fn set_folder_mode(&self, step: &Step, state: &State, extra: u32) -> Result<(), Obstacle> {
        let folder = self.project.folder(&step.path.parent()).map_err(failed)?;
        match (state, folder.stamp(step.path.name()).map_err(failed)?) {
            (State::Folder { mode }, Some(stamp)) if stamp.kind().is_dir() => {
                folder.set_mode(step.path.name(), mode | extra).map_err(failed)
            }
            _ => Err(Obstacle::ChangedSince),
        }
    }

    /// Opens the folder of a path that is still as its step needs it, and gives the path's stamp.
    fn check(&mut self, step: &Step, trusts_stamp: bool) -> Result<(Folder, Option<Stamp>), Obstacle> {
        let folder = self.project.folder(&step.path.parent()).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Obstacle::NoFolder,
            _ => failed(error),
        })?;
        let entry = self.tree.entry(&step.path);
        let mut stamp = folder.stamp(step.path.name()).map_err(failed)?;
        let is_as_needed = match &mut stamp {
            None => step.from == State::Absent,
            Some(stamp) if stamp.kind().is_dir() => step.from.is_folder(),
            Some(stamp) if trusts_stamp && entry.is_some_and(|it| it.is_settled && it.stamp == *stamp) => {
                true
            }
            // What has become another file is not read, since the policy has not been asked about it.
            Some(stamp) if entry.is_none_or(|entry| identity(&entry.stamp) != identity(stamp)) => false,
            Some(stamp) => {
                look(self.project, self.objects, (&folder, &step.path), stamp, entry).map_err(failed)?
                    == step.from
            }
        };
        if is_as_needed { Ok((folder, stamp)) } else { Err(Obstacle::ChangedSince) }
    }

    fn take(&mut self, step: &Step) -> Result<(), Obstacle> {
        let (folder, stamp) = self.check(step, true)?;
        let name = step.path.name();
        if let Some(mode) = only_mode(step) {
            let extra = if step.to.is_folder() { OPEN_TO_OWNER } else { 0 };
            return folder.set_mode(name, mode | extra).map_err(failed);
        }
        let staging = &self.staging.folder;
        let work = || match (self.staged.get(&step.path), stamp) {
            (None, _) => folder.remove(name, step.from.is_folder()),
            (Some(staged), None) => staging.rename_to_free(staged, &folder, name),
            (Some(staged), Some(stamp)) => replace(staging, staged, &folder, step, &stamp),
        };
        folder.while_writable(work).flatten().map_err(failed)
    }

    fn apply_to_repository(&mut self, git: &GitRestorer<'_>, steps: &[&Step]) {
        let (checkout, mut others): (Vec<&Step>, Vec<&Step>) =
            steps.iter().partition(|it| it.checkout.is_some());
        others.sort_by_key(|step| (step.to != State::Absent, GitRestorer::stash_order(step)));
        for (step, path) in others.iter().filter_map(|step| Some((step, git_ref(step)?))) {
            self.attempt(step, |_| match path.role {
                GitRole::Stash => git.set_stash(step),
                _ => git.set_ref(path.inner, &step.to, &git.lock_ref(path.inner, step)?),
            });
        }
        if !checkout.is_empty()
            && let Err(obstacle) = self.apply_to_checkout(git, &checkout)
        {
            self.leave_all(&checkout, &obstacle);
        }
    }

    /// Checks every part under git's locks before it changes any.
    fn apply_to_checkout(&mut self, git: &GitRestorer<'_>, steps: &[&Step]) -> Result<(), Obstacle> {
        let _lock = git.lock_checkout()?;
        let mut branches = Vec::new();
        let mut files = Vec::new();
        for step in steps {
            if let Some(obstacle) = self.left.get(&step.path) {
                return Err(obstacle.clone());
            }
            if let Some(path) = git_ref(step) {
                branches.push((path.inner, &step.to, git.lock_ref(path.inner, step)?));
                continue;
            }
            if step.from != State::Absent {
                self.check(step, true)?;
            }
            git.check_target(&step.to)?;
            if let Some(content) =
                step.to.content().filter(|it| step.path.name() == b"index" && !it.is_shared)
            {
                git.check_index(&self.objects.read(&content.digest).map_err(failed)?)?;
            }
            files.push(*step);
        }
        // `HEAD` never names a branch that is not there.
        let (deleted, set): (Vec<_>, Vec<_>) = branches.iter().partition(|(_, to, _)| **to == State::Absent);
        set.iter().try_for_each(|(inner, to, lock)| git.set_ref(inner, to, lock))?;
        self.apply_to_files(&files, &|| {});
        deleted.iter().try_for_each(|(inner, to, lock)| git.set_ref(inner, to, lock))
    }
}

/// Puts `staged` in the place of what has `stamp`. If that changes in the last moment, it is put back.
fn replace(staging: &Folder, staged: &[u8], folder: &Folder, step: &Step, stamp: &Stamp) -> io::Result<()> {
    let name = step.path.name();
    let is_folder = stamp.kind().is_dir();
    if is_folder && !folder.child(name)?.names()?.is_empty() {
        return Err(ErrorKind::DirectoryNotEmpty.into());
    }
    if !staging.exchange(staged, folder, name)? {
        if is_folder || step.to.is_folder() {
            folder.remove(name, is_folder)?;
        }
        return staging.rename(staged, folder, name);
    }
    let is_unchanged = match is_folder {
        true => staging.remove(staged, true).is_ok(),
        false => staging.stamp(staged)?.is_some_and(|displaced| identity(&displaced) == identity(stamp)),
    };
    if is_unchanged {
        return Ok(());
    }
    staging.exchange(staged, folder, name)?;
    Err(ErrorKind::AlreadyExists.into())
}
