//! Adds to a call the refused files that its searches would open.

use std::collections::VecDeque;

use super::git::is_unchanged;
use super::omission::Omitted;
use super::suspects::Suspects;
use super::walk::{Suspect, Unfinished, Walk};
use super::{GitSearch, Meets, Search};
use crate::files::{GitFiles, Resolver, Usage, locate};
use crate::model::access::{Access, Certainty, Direction, Reach, Target};
use crate::model::decision::{Decision, Finding};
use crate::model::limits::{MAX_SEARCHED, OVER_MAX_SEARCHED};
use crate::model::rule::{Action, Rule};
use crate::model::settings::Settings;
use crate::model::surface;
use crate::text::path_text;

/// One deny settles the call. A few more let the advice cover them all at once.
const MOST_DENIED: usize = 8;
const MOST_ASKED: usize = 100;
const OVER_MOST_ASKED: &str = "a search that meets more than 100 files which rules ask about";

/// What it takes to look into the searches of one call.
pub(crate) struct Inspection<'a> {
    pub resolver: &'a Resolver<'a>,
    pub settings: &'a Settings,
    /// Judges one access by itself, without grants.
    pub judge: &'a dyn Fn(Access) -> Decision,
    /// Whether git will find something else in place of this file of the working tree.
    pub is_hidden_from_git: &'a dyn Fn(&str) -> bool,
}

/// A file, or a folder that stands for all the files in it.
struct Refused {
    access: Access,
    /// The asks and denies that it meets.
    findings: Vec<Finding>,
    /// From the start of the search.
    below: String,
    is_folder: bool,
}

impl Refused {
    fn is_denied(&self) -> bool {
        self.findings.iter().any(|finding| finding.action == Action::Deny)
    }

    fn meets(&self, other: &Finding) -> bool {
        self.findings.iter().any(|own| own.basis == other.basis && own.surface == other.surface)
    }

    fn holds(&self, below: &str) -> bool {
        self.is_folder && below.strip_prefix(&self.below).is_some_and(|rest| rest.starts_with('/'))
    }
}

/// What one start of a search has met.
#[derive(Default)]
struct Met {
    refused: Vec<Refused>,
    /// Whether a rule on paths refuses the start itself along with its files.
    includes_start: bool,
    has_more: bool,
}

impl Inspection<'_> {
    pub(crate) fn add_refused_files(
        &self,
        searches: &[Search],
        suspects: &Suspects,
        accesses: &mut Vec<Access>,
    ) {
        let suspects = suspects.through_links(self.resolver);
        if suspects.is_empty() {
            return;
        }
        let mut steps_left = MAX_SEARCHED;
        let mut pending = VecDeque::from(searches.to_vec());
        while let Some(search) = pending.pop_front() {
            if let Some(git) = &search.git {
                self.add_git_files(&search, git, &suspects, accesses);
                continue;
            }
            let mut found = Vec::new();
            let mut yielded_folders = Vec::new();
            for start in &search.starts {
                let Some(mut walk) = Walk::new(&search, start, &suspects, self.resolver) else { continue };
                walk.run(&mut steps_left);
                let met = self.meet(&search, start, &walk.found);
                if let Some(why) = doubt(&walk, &met) {
                    add_new(accesses, self.unreadable(&search, start, why));
                }
                if met.includes_start {
                    add_new(accesses, self.judged(&search, start, "", true).access);
                }
                let from_cwd = |one: Refused| Refused { below: walk.relative_path(&one.below), ..one };
                found.extend(met.refused.into_iter().map(from_cwd));
                yielded_folders.append(&mut walk.yielded_folders);
            }
            advise(&search, &mut found);
            found.into_iter().for_each(|refused| add_new(accesses, refused.access));
            if let Some(filter) = search.then {
                pending.push_back(Search { starts: yielded_folders, filter, then: None, ..search });
            }
        }
    }

    fn add_git_files(
        &self,
        search: &Search,
        git: &GitSearch,
        suspects: &Suspects,
        accesses: &mut Vec<Access>,
    ) {
        let answer = git.ask(&search.cwd, suspects, self.resolver);
        let folder = self.resolver.resolve(&search.cwd);
        let mut found: Vec<Refused> = Vec::new();
        let mut is_unfinished = answer.is_unfinished;
        for (path, is_sure) in answer.files {
            let mut file = self.judged(search, &path, "", false);
            // The folder that the command runs in has met the boundary and the catch-alls for all its files.
            file.findings.retain(|it| it.surface == surface::PATH_READ);
            if file.findings.is_empty() || (git.meets == Meets::Changed && is_unchanged(&path, self.resolver))
            {
                continue;
            }
            let is_from_working_tree =
                git.meets == Meets::Changed || git.question.files == GitFiles::Untracked;
            let is_locked = file.findings.iter().any(|it| it.rule().is_some_and(Rule::is_floor));
            if is_from_working_tree && !is_locked && (self.is_hidden_from_git)(&path) {
                continue;
            }
            if found.len() >= MOST_ASKED && !file.is_denied() {
                is_unfinished = true;
                continue;
            }
            if let Target::Path(located) = &mut file.access.target {
                located.certainty = if is_sure { Certainty::IfNamed } else { Certainty::Possible };
            }
            let below = path_text::below(self.resolver.platform(), &path, &folder.path).unwrap_or(&path);
            found.push(Refused { below: below.to_owned(), ..file });
            if found.iter().filter(|refused| refused.is_denied()).count() >= MOST_DENIED {
                break;
            }
        }
        advise(search, &mut found);
        found.into_iter().for_each(|refused| add_new(accesses, refused.access));
        if is_unfinished {
            let usage = Usage::new(Direction::Read, Reach::Entry);
            let (mut unknown, _) = locate(self.resolver, self.settings, &search.cwd, "./\0", usage);
            unknown.computed_by = Some(format!("what git holds in {}", folder.path));
            add_new(accesses, Access::new(Target::Path(unknown), search.span));
        }
    }

    fn unreadable(&self, search: &Search, start: &str, why: &str) -> Access {
        let platform = self.resolver.platform();
        let text = path_text::fold_dots(platform, &path_text::join(platform, &search.cwd, start));
        Access::new(Target::Unreadable { text, why: why.to_owned() }, search.span)
    }

    fn meet(&self, search: &Search, start: &str, suspects: &[Suspect]) -> Met {
        let mut met = Met::default();
        if suspects.is_empty() {
            return met;
        }
        let whole = self.judged(search, start, "", true);
        for suspect in suspects {
            let around = || met.refused.iter().filter(|folder| folder.holds(&suspect.below));
            if around().any(Refused::is_denied) {
                continue;
            }
            let mut file = self.judged(search, start, &suspect.below, suspect.is_folder);
            let is_by_path = |finding: &Finding| finding.surface == surface::PATH_READ;
            met.includes_start |= file.findings.iter().any(|it| is_by_path(it) && whole.meets(it));
            file.findings.retain(|it| !whole.meets(it) && !around().any(|folder| folder.meets(it)));
            if file.findings.is_empty() {
                continue;
            }
            if met.refused.len() >= MOST_ASKED && !file.is_denied() {
                met.has_more = true;
                continue;
            }
            met.refused.push(self.outermost(search, start, file));
            if met.refused.iter().filter(|refused| refused.is_denied()).count() >= MOST_DENIED {
                break;
            }
        }
        met
    }

    /// The highest folder that the same rules refuse whole, or else the file.
    fn outermost(&self, search: &Search, start: &str, file: Refused) -> Refused {
        let ends = file.below.match_indices('/').map(|(end, _)| end);
        let mut folders = ends.map(|end| self.judged(search, start, &file.below[..end], true));
        let outermost = folders.find(|folder| file.findings.iter().all(|finding| folder.meets(finding)));
        outermost.unwrap_or(file)
    }

    fn judged(&self, search: &Search, start: &str, below: &str, is_folder: bool) -> Refused {
        let path = if below.is_empty() { start.to_owned() } else { path_text::child(start, below) };
        let usage = Usage::new(Direction::Read, if is_folder { Reach::Tree } else { Reach::Entry });
        let (mut located, _) = locate(self.resolver, self.settings, &search.cwd, &path, usage);
        located.tool.clone_from(&search.tool);
        let access = Access::new(Target::Path(located), search.span);
        let decision = (self.judge)(access.clone());
        let findings = decision.findings().iter().filter(|it| it.action != Action::Allow).cloned().collect();
        Refused { access, findings, below: below.to_owned(), is_folder }
    }
}

/// Why there may be refused files besides those that were met.
fn doubt(walk: &Walk<'_>, met: &Met) -> Option<&'static str> {
    match walk.unfinished {
        Some(Unfinished::TooLarge) => Some(OVER_MAX_SEARCHED),
        Some(Unfinished::UnknownEntry) => Some("a search through a name that cannot be resolved"),
        None => met.has_more.then_some(OVER_MOST_ASKED),
    }
}

/// Puts the denied files first, and tells with the very first how to leave them all out.
fn advise(search: &Search, found: &mut [Refused]) {
    found.sort_by_key(|refused| !refused.is_denied());
    let omitted: Vec<Omitted<'_>> = found
        .iter()
        .take(2 * MOST_DENIED)
        .map(|refused| Omitted { path: &refused.below, is_folder: refused.is_folder })
        .collect();
    let advice = search.filter.omission.advice(&omitted);
    if let Some(Refused { access: Access { target: Target::Path(first), .. }, .. }) = found.first_mut() {
        first.omission = advice;
    }
}

/// The readings of one command can lead to the same file.
fn add_new(accesses: &mut Vec<Access>, access: Access) {
    const RECENT: usize = 4 * MOST_ASKED;
    let is_same = |known: &Access| match (&known.target, &access.target) {
        (Target::Path(known), Target::Path(new)) => {
            known.resolved == new.resolved
                && known.written == new.written
                && known.direction == new.direction
                && known.reach == new.reach
                && known.certainty == new.certainty
                && known.tool == new.tool
        }
        (known, new) => known == new,
    };
    if !accesses.iter().rev().take(RECENT).any(is_same) {
        accesses.push(access);
    }
}
