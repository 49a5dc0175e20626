//! Finds the few rules that could cover a pattern, however many rules there are.
//!
//! A rule covers a pattern only if each run of its literal text occurs in that pattern. So each rule is filed
//! under the rarest short run that it has, and a pattern is looked up by all of its own.

use rustc_hash::FxHashMap;

use super::counts_on;
use crate::model::rule::Rule;
use crate::model::surface;
use crate::text::pattern::{expand_home, has_wildcard, pattern_covers};

const LONGEST_KEY: usize = 8;

/// A rule, and its pattern with the home folder expanded.
pub(super) struct Entry<'r> {
    pub rule: &'r Rule,
    pub pattern: String,
}

impl<'r> Entry<'r> {
    pub(super) fn new(rule: &'r Rule, home: &str) -> Self {
        Self { rule, pattern: expand_home(&rule.pattern, home).unwrap_or_else(|| rule.pattern.clone()) }
    }

    pub(super) fn covers(&self, pattern: &str) -> bool {
        self.rule.is_catch_all() || pattern_covers(&self.pattern, pattern)
    }

    /// Whether both are consulted for some access.
    pub(super) fn shares_surface(&self, other: &Self) -> bool {
        let meets = |surface: &&str| counts_on(self.rule, surface) && counts_on(other.rule, surface);
        let named = [self.rule.surface.as_str(), other.rule.surface.as_str()];
        self.rule.surface == other.rule.surface || named.iter().chain(&surface::DIRECTIONAL).any(meets)
    }
}

pub(super) struct CoverIndex<'e> {
    entries: &'e [Entry<'e>],
    /// By a surface's group and a run of text.
    filed: FxHashMap<(&'e str, &'e [u8]), Vec<usize>>,
    /// Which lengths the keys have.
    lengths: Vec<usize>,
}

impl<'e> CoverIndex<'e> {
    pub(super) fn new(entries: &'e [Entry<'e>]) -> Self {
        let mut counts: FxHashMap<&[u8], u32> = FxHashMap::default();
        for key in entries.iter().flat_map(|entry| keys(&entry.pattern)) {
            *counts.entry(key).or_default() += 1;
        }
        let mut filed: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (at, entry) in entries.iter().enumerate().filter(|(_, entry)| !entry.rule.is_fallback()) {
            let rarest = keys(&entry.pattern).min_by_key(|key| (counts.get(key), LONGEST_KEY - key.len()));
            filed.entry((group(&entry.rule.surface), rarest.unwrap_or_default())).or_default().push(at);
        }
        let mut lengths: Vec<usize> = filed.keys().map(|(_, key)| key.len()).collect();
        lengths.sort_unstable();
        lengths.dedup();
        Self { entries, filed, lengths }
    }

    /// The positions, in order, of the entries from `start` on that cover `pattern` and may count on `surface`.
    pub(super) fn covering(&self, surface: &str, pattern: &str, start: usize) -> Vec<usize> {
        let mut found = Vec::new();
        for &length in &self.lengths {
            let last_start = if length == 0 { 0 } else { pattern.len() };
            for key in (0..=last_start).map_while(|at| pattern.as_bytes().get(at..at + length)) {
                for filed in [group(surface), "*"].into_iter().filter_map(|it| self.filed.get(&(it, key))) {
                    found.extend(&filed[filed.partition_point(|&at| at < start)..]);
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found.retain(|&at: &usize| self.entries[at].covers(pattern));
        found
    }
}

/// The same for all surfaces that one access can meet together.
pub(super) fn group(name: &str) -> &str {
    if has_wildcard(name) { "*" } else { surface::family(name).unwrap_or(name) }
}

fn keys(pattern: &str) -> impl Iterator<Item = &[u8]> {
    let runs = pattern.strip_suffix(" *").unwrap_or(pattern).split(['*', '?']).filter(|run| !run.is_empty());
    runs.flat_map(|run| run.as_bytes().windows(run.len().min(LONGEST_KEY)))
}
