//! The work that a call destroyed without saying so, and the line that tells of it.

use std::collections::{HashMap, HashSet};
use std::fmt;

use super::git::{GitPath, GitRole, removed_outside_worktrees};
use super::history::Call;
use super::path::TreePath;
use super::state::{Content, Gap, PathChange, State, Verb};
use crate::text::printable;

/// An ignored file that ends so is a tool's product, and nobody's work.
const PRODUCTS: [&str; 16] = [
    ".a",
    ".aux",
    ".class",
    ".coverage",
    ".d",
    ".dylib",
    ".gcda",
    ".log",
    ".o",
    ".obj",
    ".pid",
    ".pyc",
    ".so",
    ".swp",
    ".tmp",
    ".tsbuildinfo",
];

const MOST_NAMES: usize = 3;

/// What it takes to tell lost work from harmless change.
pub trait Evidence {
    /// Whether git still has `content`.
    fn is_in_git(&self, content: &Content) -> bool;

    /// Whether the repository with the git folder `folder` still has the commit that is named so.
    fn has_commit(&self, folder: &TreePath, name: &[u8]) -> bool;

    /// Whether git ignores `file`.
    fn is_ignored(&self, file: &TreePath) -> bool;

    /// The bytes of `content`, if the store has a copy.
    fn bytes(&self, content: &Content) -> Option<Vec<u8>>;
}

/// What a person and a model should hear of one change.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Loss {
    id: u64,
    call: String,
    deleted: Vec<String>,
    overwritten: Vec<String>,
    not_kept: Vec<(String, Gap)>,
}

impl Loss {
    /// What the change `id` destroyed, unless that is nothing or only what its call `named`.
    pub fn of(
        id: u64,
        call: &Call,
        named: &[TreePath],
        changes: &[PathChange],
        evidence: &dyn Evidence,
    ) -> Option<Self> {
        let mut loss = Self { id, call: call.text.clone(), ..Self::default() };
        let still_there: HashSet<&Content> = changes.iter().filter_map(|it| it.after.content()).collect();
        let marks: HashSet<u64> = changes.iter().filter_map(|change| mark_of(&change.after)).collect();
        let is_named = |path: &TreePath| named.iter().any(|named| !named.is_top() && named.holds(path));
        let mut gone_repositories = Vec::new();
        let has_role =
            |change: &PathChange, role| GitPath::of(&change.path).is_some_and(|git| git.role == role);
        let has_stashed = changes.iter().any(|it| it.verb() == Verb::Added && has_role(it, GitRole::Stash));
        let has_lost_objects =
            changes.iter().any(|it| has_role(it, GitRole::Archive) && it.before.content().is_some());
        let worktrees = removed_outside_worktrees(changes);
        loss.not_kept
            .extend(worktrees.iter().filter_map(GitPath::of).map(|it| (it.description(), Gap::Outside)));
        for change in changes.iter().filter(|change| change.verb() != Verb::Added && !change.is_context()) {
            let PathChange { path, before, after } = change;
            let is_deleted = change.verb() == Verb::Deleted;
            if let Some(git) = GitPath::of(path) {
                let is_said = match git.role {
                    GitRole::Stash => call.text.contains("stash"),
                    _ => call.text.contains(&*String::from_utf8_lossy(path.name())),
                };
                let is_history_gone = || match before {
                    State::Reference(old) => {
                        !old.starts_with(b"ref: ") && !evidence.has_commit(&git.folder, old)
                    }
                    _ => false,
                };
                match git.role {
                    // Packing objects anew deletes the old packs too, and loses nothing.
                    GitRole::Archive if gone_repositories.contains(&git.folder) => {
                        loss.not_kept.extend(before.gap().map(|gap| (path.to_string(), gap)));
                    }
                    GitRole::Reference if !is_deleted && has_lost_objects && is_history_gone() => {
                        loss.overwritten.push(git.description());
                    }
                    _ if !is_deleted || is_named(path) || gone_repositories.contains(&git.folder) => {}
                    GitRole::Checkout if git.inner == b"HEAD" => {
                        loss.deleted.push(git.folder.to_string());
                        gone_repositories.push(git.folder);
                    }
                    GitRole::Reference | GitRole::Stash if !is_said => loss.deleted.push(git.description()),
                    _ => {}
                }
                continue;
            }
            match before {
                State::Uncovered { gap: Gap::Generated | Gap::Special, .. } => {}
                // It has only been moved.
                State::Uncovered { mark, .. } if *mark != 0 && marks.contains(mark) => {}
                // A live database changes during every call.
                State::Uncovered { gap: Gap::Large, .. }
                    if !is_deleted && !is_named(path) && evidence.is_ignored(path) => {}
                State::Uncovered { gap, .. } if is_deleted || *gap == Gap::Large || !is_named(path) => {
                    loss.not_kept.push((path.to_string(), *gap));
                }
                State::File { content, .. } if is_named(path) || still_there.contains(content) => {}
                State::File { .. } if has_stashed && !is_deleted => {}
                State::File { content, .. } if is_work_lost(path, content, after, evidence) => {
                    let list = if is_deleted { &mut loss.deleted } else { &mut loss.overwritten };
                    list.push(path.to_string());
                }
                _ => {}
            }
        }
        let is_nothing = loss.deleted.is_empty() && loss.overwritten.is_empty() && loss.not_kept.is_empty();
        (!is_nothing).then_some(loss)
    }

    /// The same for a call whose end was not reported. A person may have been editing since, so that is left out.
    pub fn without_overwriting(self) -> Option<Self> {
        let is_nothing = self.deleted.is_empty() && self.not_kept.is_empty();
        (!is_nothing).then_some(Self { overwritten: Vec::new(), ..self })
    }
}

fn mark_of(state: &State) -> Option<u64> {
    if let State::Uncovered { mark, .. } = state { Some(*mark) } else { None }
}

fn is_work_lost(file: &TreePath, content: &Content, after: &State, evidence: &dyn Evidence) -> bool {
    if content.size == 0 || evidence.is_in_git(content) {
        return false;
    }
    match after.content() {
        // Git has the new content of a file that it tracks in spite of a rule to ignore it.
        Some(new) if evidence.is_ignored(file) && !evidence.is_in_git(new) => false,
        Some(new) => match evidence.bytes(content).zip(evidence.bytes(new)) {
            Some((old, new)) => !keeps_every_word(&old, &new),
            None => true,
        },
        None => {
            !(PRODUCTS.iter().any(|end| file.name().ends_with(end.as_bytes())) && evidence.is_ignored(file))
        }
    }
}

/// A formatter, or a program that only adds, loses no word.
fn keeps_every_word(old: &[u8], new: &[u8]) -> bool {
    fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
    }
    const LONGEST_COMPARED: usize = 1 << 20;
    if old.len() > LONGEST_COMPARED {
        return new.starts_with(old);
    }
    let mut missing: HashMap<&[u8], usize> = HashMap::new();
    words(old).for_each(|word| *missing.entry(word).or_default() += 1);
    for word in words(new) {
        missing.entry(word).and_modify(|count| *count = count.saturating_sub(1));
    }
    missing.values().all(|count| *count == 0)
}

fn some_of(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = names.len().saturating_sub(MOST_NAMES);
    let shown: Vec<String> = names.take(MOST_NAMES).map(|name| format!("`{name:.120}`")).collect();
    if more == 0 { shown.join(", ") } else { format!("{} and {more} more", shown.join(", ")) }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let call = format!("`{:.80}`", printable(&self.call));
        let deeds: Vec<String> = [("deleted", &self.deleted), ("overwrote", &self.overwritten)]
            .into_iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(verb, names)| format!("{verb} {}", some_of(names.iter().cloned())))
            .collect();
        let mut sentences = Vec::new();
        if !deeds.is_empty() {
            sentences.push(format!(
                "{call} {}. To bring that work back, run: sayso undo {}",
                deeds.join(" and "),
                self.id
            ));
        }
        if let Some((_, gap)) = self.not_kept.first() {
            let names = some_of(self.not_kept.iter().map(|(name, _)| name.clone()));
            let why = gap.description();
            sentences.insert(0, format!("CANNOT BE UNDONE: {call} deleted or changed {names} ({why})."));
        }
        f.write_str(&sentences.join(" "))
    }
}
