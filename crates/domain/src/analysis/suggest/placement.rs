//! Where a new allow goes in its file, and whether every ask and deny still holds once it is there.

use super::candidate::Candidate;
use crate::analysis::{counts_on, instance, is_option};
use crate::files::PathProbe;
use crate::model::access::Access;
use crate::model::decision::Finding;
use crate::model::rule::{Action, Rule};
use crate::model::surface;
use crate::model::workspace::Workspace;
use crate::policy::Policy;
use crate::rules::ruleset::Ruleset;
use crate::text::path_text;
use crate::text::pattern::{expand_home, has_wildcard, pattern_matches, patterns_overlap};

/// A candidate that is safe to add.
#[derive(Debug)]
pub(super) struct Placed {
    /// The allow, and then its exceptions.
    pub rules: Vec<Rule>,
    /// The pattern that they go in front of.
    pub before: Option<String>,
    /// The asks and denies that stay after them, and may still win.
    rivals: Vec<Rule>,
}

impl Placed {
    /// Whether it would allow what `finding` asks about.
    pub(super) fn settles(&self, finding: &Finding, at: &Workspace, probe: &dyn PathProbe) -> bool {
        let rules: Ruleset = self.rules.iter().chain(&self.rivals).cloned().collect();
        let workspace = Workspace { platform: at.platform, ..Workspace::new(&at.root).with_home(&at.home) };
        let trial = Policy::compose(vec![rules.into()], workspace);
        // A command refers to its wrapper by position, which only holds among all of the call's accesses.
        let mut alone = Access::clone(&finding.access);
        if let crate::Target::Command(command) = &mut alone.target {
            command.wrapper = None;
        }
        let judged = trial.judge(&[alone.into()], probe, &[]);
        let mut concerned = judged
            .findings()
            .iter()
            .filter(|it| it.surface == finding.surface || it.surface == surface::UNREADABLE)
            .peekable();
        concerned.peek().is_some() && concerned.all(|it| it.action == Action::Allow)
    }
}

/// The policy's rules in the order in which they count, and the run of them that is the edited file's.
pub(super) struct Layout {
    rules: Vec<Rule>,
    own: std::ops::Range<usize>,
    home: String,
}

impl Layout {
    pub(super) fn new(policy: &Policy, scope: usize) -> Self {
        let end: usize = policy.scopes().iter().take(scope + 1).map(|it| it.ordered_rules().len()).sum();
        let start = end - policy.scopes().get(scope).map_or(0, |edited| edited.own_rules().len());
        let rules = policy.rules().iter().cloned().collect();
        Self { rules, own: start..end, home: policy.workspace().home.clone() }
    }

    /// After the surface's catch-all and ahead of its asks and denies, which therefore still win.
    fn position(&self, surface: &str) -> (usize, Option<String>) {
        let same: Vec<usize> = self.own.clone().filter(|&at| self.rules[at].surface == surface).collect();
        let after_catch_all = same.rsplit(|&at| self.rules[at].is_catch_all()).next().unwrap_or_default();
        if let Some(&at) = after_catch_all.iter().find(|&&at| self.rules[at].action != Action::Allow) {
            return (at, Some(self.rules[at].pattern.clone()));
        }
        let directional = self.own.clone().find(|&at| surface::family(&self.rules[at].surface).is_some());
        let end = directional.filter(|_| surface::family(surface).is_none()).unwrap_or(self.own.end);
        (same.last().map_or(end, |last| last + 1), None)
    }

    pub(super) fn place(&self, candidate: &Candidate) -> Option<Placed> {
        let Candidate { surface, pattern } = candidate;
        let (position, before) = self.position(surface);
        let expanded = |pattern: &str| expand_home(pattern, &self.home).unwrap_or_else(|| pattern.to_owned());
        let wanted = expanded(pattern);
        let mut rivals = Vec::new();
        for (at, rule) in self.rules.iter().enumerate() {
            if rule.action == Action::Allow || !counts_on(rule, surface) {
                continue;
            }
            if rule.is_catch_all() {
                // A later one would cancel the allow.
                if at >= position {
                    return None;
                }
                continue;
            }
            let refused = expanded(&rule.pattern);
            if !may_meet(surface, &wanted, &refused) {
                continue;
            }
            if at < position || (rule.action == Action::Deny && aims_within(surface, &wanted, &refused)) {
                return None;
            }
            rivals.push(rule.clone());
        }
        let needed =
            candidate.exceptions().iter().filter(|ask| !rivals.iter().any(|rival| rival.pattern == **ask));
        let asks = needed.map(|ask| Rule::new(surface, *ask, Action::Ask));
        let rules: Vec<Rule> = [Rule::new(surface, pattern, Action::Allow)].into_iter().chain(asks).collect();
        let is_written = |new: &Rule| {
            self.rules[self.own.clone()]
                .iter()
                .any(|old| old.surface == new.surface && old.pattern == new.pattern)
        };
        // An exception is wider than its allow, and must not take over from an earlier rule.
        let overrides = |ask: &Rule| {
            let mut earlier =
                self.rules[..position].iter().filter(|old| counts_on(old, surface) && !old.is_catch_all());
            earlier.any(|old| may_meet(surface, &ask.pattern, &old.pattern))
        };
        (!rules.iter().any(is_written) && !rules.iter().skip(1).any(overrides)).then_some(Placed {
            rules,
            before,
            rivals,
        })
    }
}

/// A command pattern's words without its options and its program's folder, as loose matching sees them.
fn loosened(pattern: &str) -> String {
    let mut words = pattern.split(' ').skip_while(|word| word.contains('='));
    let program = path_text::file_name(words.next().unwrap_or("*"));
    let fixed = words.take_while(|word| !is_option(word));
    let start = [program].into_iter().chain(fixed).collect::<Vec<_>>().join(" ");
    if start.ends_with('*') { start } else { format!("{start} *") }
}

/// Whether one call could match both. If unsure, yes.
fn may_meet(surface: &str, allowed: &str, refused: &str) -> bool {
    match surface {
        _ if patterns_overlap(allowed, refused) => true,
        surface::BASH => patterns_overlap(&loosened(allowed), &loosened(refused)),
        // These know a call by several names, but an exact name is asked about only if no named rule wins.
        textual if surface::is_textual(textual) => false,
        // A relative pattern and an absolute one can name the same file.
        _ => allowed.starts_with('/') != refused.starts_with('/') && !refused.starts_with('*'),
    }
}

/// Whether the deny is about a part of what the allow names, as `git push -f *` is to `git push *`.
fn aims_within(surface: &str, allowed: &str, denied: &str) -> bool {
    match surface {
        surface::BASH if has_wildcard(allowed) => {
            let example = instance(loosened(denied).trim_end_matches(" *"));
            pattern_matches(allowed, &instance(denied)) || pattern_matches(&loosened(allowed), &example)
        }
        _ => pattern_matches(allowed, &instance(denied)),
    }
}
