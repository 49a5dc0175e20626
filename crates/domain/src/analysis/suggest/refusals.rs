//! What the user has refused, which no suggestion may cover.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use super::candidate::Candidate;
use crate::judge::Spellings;
use crate::model::access::{Target, UNKNOWN};
use crate::model::decision::Finding;
use crate::model::surface;
use crate::model::workspace::Workspace;
use crate::text::pattern::{expand_home, literal_prefix, patterns_overlap};

const MOST_IN_FULL: usize = 30_000;

/// As they grow many they are cut shorter, and so rule out more.
#[derive(Default)]
pub(super) struct Refusals {
    /// By the text that every match starts with.
    by_start: BTreeMap<String, BTreeSet<Refusal>>,
    count: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Refusal {
    surface: String,
    pattern: String,
}

impl Refusals {
    pub(super) fn add(&mut self, finding: &Finding, workspace: &Workspace) {
        let texts: Vec<String> = match &finding.access.target {
            Target::Command(command) => {
                let spellings = Spellings::new(command, workspace.platform);
                let rest = command.words.iter().skip(1).map(|word| word.value.as_str());
                let bare = [&*spellings.name].into_iter().chain(rest).collect::<Vec<_>>().join(" ");
                spellings.exact.into_iter().map(|spelling| spelling.text).chain([bare]).collect()
            }
            // An allow of `dir/*` covers some uses of `dir`.
            Target::Path(path) => {
                let spellings = [&path.resolved].into_iter().chain(&path.relative);
                spellings.flat_map(|it| [it.clone(), format!("{it}/")]).collect()
            }
            Target::Named(named) => named.names.clone(),
            _ => Vec::new(),
        };
        let longest = [200, 24, 8, 2].get(self.count / MOST_IN_FULL).copied().unwrap_or(0);
        for text in texts {
            let ending = if text.chars().nth(longest).is_some() { "*" } else { "" };
            let pattern = format!("{text:.longest$}{ending}").replace(UNKNOWN, "*");
            let alike = self.by_start.entry(literal_prefix(&pattern).to_owned()).or_default();
            self.count += usize::from(alike.insert(Refusal { surface: finding.surface.clone(), pattern }));
        }
    }

    pub(super) fn rule_out(&self, candidate: &Candidate, workspace: &Workspace) -> bool {
        let pattern =
            expand_home(&candidate.pattern, &workspace.home).unwrap_or_else(|| candidate.pattern.clone());
        let start = literal_prefix(&pattern);
        let shorter = start.char_indices().filter_map(|(end, _)| self.by_start.get(&start[..end]));
        let onward = self.by_start.range::<str, _>((Bound::Included(start), Bound::Unbounded));
        let longer = onward.take_while(|(other, _)| other.starts_with(start)).map(|(_, alike)| alike);
        shorter.chain(longer).flatten().any(|refused| {
            surface::applies(&candidate.surface, &refused.surface)
                && patterns_overlap(&pattern, &refused.pattern)
        })
    }
}
