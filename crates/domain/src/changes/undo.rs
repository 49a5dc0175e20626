//! What undoing some changes would do, and what it has to leave.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::git::{GitPath, GitRole, branch_of, removed_outside_worktrees};
use super::halves::Missing;
use super::path::TreePath;
use super::state::{Content, Gap, PathChange, State};

/// The project as it is now.
pub trait Present {
    /// What is at `path`, if the latest scan could tell.
    fn state(&self, path: &TreePath) -> Option<State>;

    /// What `folder` holds.
    fn children(&self, folder: &TreePath) -> Vec<TreePath>;

    /// Whether `index`, a version of the index of the git folder `folder`, holds `content`.
    fn is_staged(&self, folder: &TreePath, index: &Content, content: &Content) -> bool;
}

/// One path that an undo puts back.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    /// The path.
    pub path: TreePath,
    /// What is there now. The step is taken only while that holds.
    pub from: State,
    /// What it becomes.
    pub to: State,
    /// The git folder, if the step is a part of its checkout. Such steps are taken together or not at all.
    pub checkout: Option<TreePath>,
}

/// A path that an undo does not put back.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Left {
    /// The path.
    pub path: TreePath,
    /// Why not.
    pub obstacle: Obstacle,
}

/// What keeps a path from being put back.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Obstacle {
    /// It is no longer as the call left it.
    ChangedSince,
    /// No copy was kept of what it was.
    NotKept(Gap),
    /// No copy can be kept of what it is now, so replacing it could not be undone.
    WouldLose(Gap),
    /// It is a folder that holds something which stays.
    NotEmpty,
    /// The folder that held it is gone, or has become a file or a link.
    NoFolder,
    /// There has been a commit, a switch or new staging since.
    CheckoutMoved,
    /// It is a repository that the call made.
    NewRepository,
    /// It may be all that is left of something which cannot be put back.
    OnlyCopy,
    /// The system or git refused.
    Failed(String),
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ChangedSince => f.write_str("it has changed since"),
            Self::NotKept(gap) => write!(f, "no copy was kept, because {}", gap.description()),
            Self::WouldLose(gap) => {
                write!(
                    f,
                    "no copy can be kept of what is there now ({}), so move it away first",
                    gap.description()
                )
            }
            Self::OnlyCopy => f.write_str("it may be the only copy of something that could not be put back"),
            Self::NotEmpty => f.write_str("it holds something that stays"),
            Self::NoFolder => f.write_str("its folder is gone, or is no longer a folder"),
            Self::CheckoutMoved => f.write_str("there has been a commit, a switch or new staging since"),
            Self::NewRepository => f.write_str("it is a new repository, and undo deletes none"),
            Self::Failed(why) => f.write_str(&crate::text::printable(why)),
        }
    }
}

/// What an undo will do.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct UndoPlan {
    /// What it puts back, with each folder before what it holds.
    pub steps: Vec<Step>,
    /// What it leaves.
    pub left: Vec<Left>,
}

impl UndoPlan {
    /// The plan that reverses `changes`, which come oldest first. If `only` names paths, it keeps to those.
    pub fn new(changes: &[PathChange], only: &[TreePath], present: &dyn Present) -> Self {
        let mut chains: BTreeMap<&TreePath, Vec<&PathChange>> = BTreeMap::new();
        for change in changes {
            chains.entry(&change.path).or_default().push(change);
        }
        let mut planner = Planner { present, steps: BTreeMap::new(), left: BTreeMap::new() };
        let mut moved = BTreeSet::new();
        for (path, chain) in &chains {
            let (step, obstacle) = rewind(path, chain, present);
            if obstacle.is_some() {
                moved.insert(*path);
            }
            let is_chosen = only.is_empty() || only.iter().any(|chosen| chosen.holds(path));
            let makes_room = step.as_ref().is_some_and(|step| step.to.is_folder() && !step.from.is_folder())
                && only.iter().any(|chosen| path.holds(chosen));
            if (is_chosen || makes_room) && !chain.iter().all(|change| change.is_context()) {
                planner.steps.extend(step.map(|step| (step.path.clone(), step)));
                planner.left.extend(obstacle.map(|obstacle| ((*path).clone(), obstacle)));
            }
        }
        planner.spare_new_repositories();
        planner.hold_checkouts_together(&chains, &moved);
        planner.leave_files_of_blocked_switches(&chains);
        // Each path that is left may block another.
        loop {
            planner.spare_folders_in_use();
            planner.drop_what_has_no_folder();
            if !planner.spare_only_copies(&chains) {
                break;
            }
        }
        for worktree in
            removed_outside_worktrees(changes).into_iter().filter(|it| planner.steps.contains_key(it))
        {
            planner.left.insert(worktree, Obstacle::NotKept(Gap::Outside));
        }
        Self {
            steps: planner.steps.into_values().collect(),
            left: planner.left.into_iter().map(|(path, obstacle)| Left { path, obstacle }).collect(),
        }
    }

    /// Whether all is as it was already.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.left.is_empty()
    }
}

/// Follows one path's changes backwards for as long as each finds the path as it left it.
fn rewind(path: &TreePath, chain: &[&PathChange], present: &dyn Present) -> (Option<Step>, Option<Obstacle>) {
    let Some(now) = present.state(path) else { return (None, Some(Obstacle::WouldLose(Gap::Unreadable))) };
    let role = GitPath::of(path).map(|git| git.role);
    let mut target = &now;
    let mut obstacle = None;
    for change in chain.iter().rev() {
        // Git may have made an object or a log anew, and a stash may have moved in the list.
        let is_back = *target == change.before
            || (matches!(role, Some(GitRole::Archive | GitRole::Stash))
                && change.after == State::Absent
                && *target != State::Absent);
        // What could not be copied blocks the way until a person moves it away.
        let is_cleared = *target == State::Absent && change.after.gap().is_some();
        match change.before.gap() {
            _ if is_back => continue,
            _ if *target != change.after && !is_cleared => obstacle = Some(Obstacle::ChangedSince),
            Some(gap) => obstacle = Some(Obstacle::NotKept(gap)),
            None => target = &change.before,
        }
        if obstacle.is_some() {
            break;
        }
    }
    match now.gap() {
        _ if *target == now => (None, obstacle),
        Some(gap) => (None, Some(Obstacle::WouldLose(gap))),
        None => {
            let to = target.clone();
            (Some(Step { path: path.clone(), from: now, to, checkout: None }), obstacle)
        }
    }
}

struct Planner<'a> {
    present: &'a dyn Present,
    steps: BTreeMap<TreePath, Step>,
    left: BTreeMap<TreePath, Obstacle>,
}

impl Planner<'_> {
    fn leave(&mut self, path: &TreePath, obstacle: Obstacle) {
        self.steps.remove(path);
        self.left.insert(path.clone(), obstacle);
    }

    /// Its objects must stay, and without the rest they would be of no use.
    fn spare_new_repositories(&mut self) {
        let is_new = |step: &&Step| step.to == State::Absent && matches!(step.from, State::Reference(_));
        let heads = self.steps.values().filter(is_new).filter_map(|step| GitPath::of(&step.path));
        let folders: Vec<TreePath> = heads.filter(|git| git.inner == b"HEAD").map(|git| git.folder).collect();
        for folder in folders {
            self.steps.retain(|path, _| !folder.holds(path));
            self.left.retain(|path, _| !folder.holds(path));
            self.leave(&folder, Obstacle::NewRepository);
        }
    }

    /// `HEAD`, its branch and the index go back only if none of them has `moved` since.
    fn hold_checkouts_together(
        &mut self,
        chains: &BTreeMap<&TreePath, Vec<&PathChange>>,
        moved: &BTreeSet<&TreePath>,
    ) {
        let mut repositories: BTreeMap<TreePath, Vec<(&TreePath, GitRole)>> = BTreeMap::new();
        for path in chains.keys() {
            if let Some(git) = GitPath::of(path).filter(|git| git.role != GitRole::Archive) {
                repositories.entry(git.folder).or_default().push((path, git.role));
            }
        }
        for (folder, paths) in repositories {
            let head = folder.child(b"HEAD");
            let heads = [self.present.state(&head), self.steps.get(&head).map(|step| step.to.clone())];
            let branches: Vec<_> = heads.iter().flatten().filter_map(|it| branch_of(&folder, it)).collect();
            // If `HEAD` cannot be read, any branch may be the one that is checked out.
            let is_head_unknown = heads[0].as_ref().is_none_or(|head| head.gap().is_some());
            let all_branches = folder.child(b"refs/heads");
            let is_member = |(path, role): &(&TreePath, GitRole)| {
                *role == GitRole::Checkout
                    || branches.contains(path)
                    || (is_head_unknown && all_branches.holds(path))
            };
            let members: Vec<&TreePath> = paths.into_iter().filter(is_member).map(|(path, _)| path).collect();
            // Without `HEAD` among the paths, the branch was checked out only after the call.
            let has_moved = is_head_unknown
                || !chains.contains_key(&head)
                || members.iter().any(|path| moved.contains(path));
            for path in members {
                match self.steps.get_mut(path) {
                    Some(_) if has_moved => self.leave(path, Obstacle::CheckoutMoved),
                    Some(step) => step.checkout = Some(folder.clone()),
                    None => {}
                }
            }
        }
    }

    /// If a switch of branches stays, so do the files that it only exchanged for those of the other branch.
    fn leave_files_of_blocked_switches(&mut self, chains: &BTreeMap<&TreePath, Vec<&PathChange>>) {
        let heads = self.left.keys().filter_map(GitPath::of).filter(|git| git.inner == b"HEAD");
        for folder in heads.map(|git| git.folder).collect::<Vec<_>>() {
            let Some(index) = chains.get(&folder.child(b"index")) else { continue };
            let is_committed = |state: &State, index: Option<&Content>| match state.content() {
                Some(content) => index.is_some_and(|index| self.present.is_staged(&folder, index, content)),
                None => *state == State::Absent,
            };
            let old = index.first().and_then(|change| change.before.content());
            let new = index.last().and_then(|change| change.after.content());
            let is_switched = |step: &&Step| {
                GitPath::of(&step.path).is_none()
                    && is_committed(&step.to, old)
                    && is_committed(&step.from, new)
            };
            let switched: Vec<TreePath> =
                self.steps.values().filter(is_switched).map(|it| it.path.clone()).collect();
            switched.iter().for_each(|path| self.leave(path, Obstacle::CheckoutMoved));
        }
    }

    /// It says whether it left anything.
    fn spare_only_copies(&mut self, chains: &BTreeMap<&TreePath, Vec<&PathChange>>) -> bool {
        let missing = Missing::of(self.left.keys(), chains);
        let copies = self.steps.values().filter(|step| missing.may_be_in(&step.path, &step.from, &step.to));
        let copies: Vec<TreePath> = copies.map(|step| step.path.clone()).collect();
        copies.iter().for_each(|path| self.leave(path, Obstacle::OnlyCopy));
        !copies.is_empty()
    }

    /// A skipped folder comes back empty if a file in it was covered.
    fn remake_skipped(&mut self, folder: &TreePath) {
        if self.left.get(folder) == Some(&Obstacle::NotKept(Gap::Generated))
            && self.present.state(folder) == Some(State::Absent)
            && self.will_be_folder(&folder.parent())
        {
            let to = State::Folder { mode: 0o755 };
            self.steps.insert(
                folder.clone(),
                Step { path: folder.clone(), from: State::Absent, to, checkout: None },
            );
        }
    }

    fn will_be_folder(&self, path: &TreePath) -> bool {
        match self.steps.get(path) {
            Some(step) => step.to.is_folder(),
            None => path.is_top() || self.present.state(path).is_some_and(|state| state.is_folder()),
        }
    }

    fn spare_folders_in_use(&mut self) {
        let removed = self.steps.values().rev().filter(|step| step.from.is_folder() && !step.to.is_folder());
        for folder in removed.map(|step| step.path.clone()).collect::<Vec<_>>() {
            let goes = |path: &TreePath| self.steps.get(path).is_some_and(|step| step.to == State::Absent);
            if !self.present.children(&folder).iter().all(goes) {
                self.leave(&folder, Obstacle::NotEmpty);
            }
        }
    }

    fn drop_what_has_no_folder(&mut self) {
        let made = self.steps.values().filter(|step| step.from == State::Absent);
        for path in made.map(|step| step.path.clone()).collect::<Vec<_>>() {
            let folder = match GitPath::of(&path) {
                Some(git) if git.is_ref() => git.folder,
                _ => path.parent(),
            };
            self.remake_skipped(&folder);
            if !self.will_be_folder(&folder) {
                self.leave(&path, Obstacle::NoFolder);
            }
        }
    }
}
