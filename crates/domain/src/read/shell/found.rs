//! The accesses that one command has been found to make.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::model::access::{Access, CommandAccess, Span, Standing, Target};
use crate::model::limits::{MAX_NESTING, MAX_RESPELT_BYTES, MAX_RESPELT_WORDS};

/// Most commands have fewer accesses than this, which are quicker to compare than to hash.
const UNHASHED: usize = 16;

/// Appends to the accesses of a call, each only once.
pub(super) struct FoundAccesses<'a> {
    accesses: &'a mut Vec<Access>,
    /// The index of this command's first access.
    first: usize,
    index_by_hash: FxHashMap<u64, usize>,
    /// The commands such as `true`, which need a rule only if nothing else does.
    inert: Vec<usize>,
    /// The wrappers that need no rule of their own, but run under an assignment that changes what runs.
    altered_wrappers: FxHashSet<usize>,
    needs_rule: bool,
}

impl<'a> FoundAccesses<'a> {
    pub(super) fn new(accesses: &'a mut Vec<Access>) -> Self {
        Self {
            first: accesses.len(),
            accesses,
            index_by_hash: FxHashMap::default(),
            inert: Vec::new(),
            altered_wrappers: FxHashSet::default(),
            needs_rule: false,
        }
    }

    /// Records an access once, however often a loop or a function leads to it, and returns its index.
    pub(super) fn add(&mut self, target: Target, span: Span) -> usize {
        self.needs_rule |= match &target {
            Target::Command(command) => command.standing != Standing::Incidental,
            Target::Unreadable { .. } => true,
            _ => false,
        };
        let access = Access::new(target, Some(span));
        let mut early = self.accesses.iter().enumerate().skip(self.first).take(UNHASHED);
        if let Some((at, _)) = early.find(|(_, known)| known.span == access.span && **known == access) {
            return at;
        }
        if self.accesses.len() < self.first + UNHASHED {
            self.accesses.push(access);
            return self.accesses.len() - 1;
        }
        let known = self.index_by_hash.entry(FxBuildHasher.hash_one(&access)).or_insert(usize::MAX);
        if self.accesses.get(*known) != Some(&access) {
            *known = self.accesses.len();
            self.accesses.push(access);
        }
        *known
    }

    pub(super) fn mark_inert(&mut self, index: usize) {
        self.inert.push(index);
    }

    pub(super) fn mark_wrapper(&mut self, index: usize) {
        let is_altered = |it: &CommandAccess| it.standing == Standing::Incidental && !it.hazards.is_empty();
        if self.command(index).is_some_and(is_altered) {
            self.altered_wrappers.insert(index);
        }
    }

    fn command(&self, index: usize) -> Option<&CommandAccess> {
        match &self.accesses.get(index)?.target {
            Target::Command(command) => Some(command),
            _ => None,
        }
    }

    fn require_rule(&mut self, index: usize) {
        if let Some(Access { target: Target::Command(command), .. }) = self.accesses.get_mut(index) {
            command.standing = Standing::Ordinary;
        }
    }

    /// In `PATH=./bin timeout 1 true`, no command that needs a rule has the assignment, so the wrapper needs one.
    fn require_rules_of_altered_wrappers(&mut self) {
        let mut unanswered = std::mem::take(&mut self.altered_wrappers);
        let commands = (self.first..self.accesses.len()).filter_map(|at| self.command(at));
        for command in commands.filter(|command| command.standing != Standing::Incidental) {
            let has_all_of =
                |wrapper: &CommandAccess| wrapper.hazards.iter().all(|it| command.hazards.contains(it));
            let indices = std::iter::successors(command.wrapper, |&at| self.command(at)?.wrapper);
            for at in indices.take(MAX_NESTING).filter(|&at| self.command(at).is_some_and(has_all_of)) {
                unanswered.remove(&at);
            }
        }
        unanswered.into_iter().for_each(|at| self.require_rule(at));
    }

    /// What it costs the judge to spell each wrapper of `command` again.
    pub(super) fn wrapping_cost(&self, command: &CommandAccess) -> usize {
        let wrappers = command.wrappers(self.accesses);
        let words = wrappers.flat_map(|wrapper| wrapper.words.iter().take(MAX_RESPELT_WORDS));
        words.map(|word| 4 + word.written.len().min(MAX_RESPELT_BYTES) / 64).sum()
    }

    /// Sees to it that every command meets some rule, even one that is empty or wholly inert.
    pub(super) fn finish(mut self, whole: Span) {
        if !self.altered_wrappers.is_empty() {
            self.require_rules_of_altered_wrappers();
        }
        if self.needs_rule {
            return;
        }
        if self.inert.is_empty() {
            self.add(Target::Command(CommandAccess::default()), whole);
        }
        std::mem::take(&mut self.inert).into_iter().for_each(|at| self.require_rule(at));
    }
}
