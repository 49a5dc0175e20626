//! The narrow grants to offer for an ask.

use crate::access::{CommandAccess, NamedAccess, PathAccess, Reach, Shape, Standing, Target, UNKNOWN};
use crate::decision::{Decision, Finding};
use crate::grant::Grant;
use crate::judge::Spellings;
use crate::path::text;
use crate::pattern::{has_wildcard, pattern_covers, patterns_overlap};
use crate::policy::Policy;
use crate::programs::Risk;
use crate::rule::{Action, Rule};
use crate::surface;

pub(crate) fn suggest(policy: &Policy, decision: &Decision) -> Vec<Grant> {
    if decision.action() != Action::Ask || decision.is_guarded() || decision.is_locked() {
        return Vec::new();
    }
    let mut seen = rustc_hash::FxHashSet::default();
    decision
        .deciding()
        .filter_map(|finding| grant_for(policy, finding))
        .filter(|grant| seen.insert(grant.clone()))
        .collect()
}

pub(crate) fn grant_for(policy: &Policy, finding: &Finding) -> Option<Grant> {
    let named_ask = finding.rule().is_some_and(|rule| !rule.is_catch_all());
    match &finding.access.target {
        Target::Command(command) => Some(command_grant(policy, command, finding.rule())),
        Target::Path(path) => Some(path_grant(policy, &finding.surface, path, named_ask)),
        Target::Named(named) => named_grant(named),
        Target::Unreadable { text, .. } => Some(Grant::exact(surface::UNREADABLE, text)),
        Target::Refused { .. } => None,
    }
}

fn command_grant(policy: &Policy, command: &CommandAccess, asking: Option<&Rule>) -> Grant {
    // An ask on `sed -i *` is not answered with all of `sed *`.
    let is_within_ask = |pattern: &String| asking.is_none_or(|rule| pattern_covers(&rule.pattern, pattern));
    let pattern = command_pattern(&Spellings::new(command, policy.workspace().platform));
    match pattern
        .filter(is_within_ask)
        .filter(|pattern| !covers_refusal(policy, surface::BASH, pattern, Action::Deny))
    {
        Some(pattern) => Grant::new(surface::BASH, pattern),
        None => Grant::exact(surface::BASH, command.text()),
    }
}

/// The program and its subcommand with any arguments, unless that would be too much to allow.
pub(crate) fn command_pattern(spellings: &Spellings<'_>) -> Option<String> {
    let (command, invocation) = (spellings.command, spellings.invocation());
    let mut rows = [invocation.root, invocation.known].into_iter().flatten();
    let risky = rows.any(|known| known.program.risk != Risk::None || known.program.is_wrapper());
    if risky || command.standing != Standing::Ordinary || !command.hazards.is_empty() {
        return None;
    }
    let mut kept: Vec<usize> = std::iter::once(0).chain(invocation.subcommands()).collect();
    // For a program that the table lacks, a first word that reads like a verb is kept as its subcommand.
    let is_verb = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_lowercase())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
    };
    if invocation.root.is_none()
        && command.words.get(1).is_some_and(|word| word.absolute.is_none() && is_verb(&word.value))
    {
        kept.push(1);
    }
    let harmless = spellings.harmless_words();
    let contiguous = (0..*kept.last()?).all(|at| kept.contains(&at) || harmless.contains(&at));
    let words: Vec<&str> = kept
        .iter()
        .map(|&at| command.words.get(at).map(|word| word.value.as_str()))
        .collect::<Option<_>>()?;
    let plain = kept.iter().zip(&words).all(|(&at, word)| {
        command.words[at].shape == Shape::Literal
            && !word.is_empty()
            && !has_wildcard(word)
            && !word.contains([' ', '=', '\n'])
            && text::climbs(word) == 0
    });
    (contiguous && plain && !invocation.lacks_subcommand()).then(|| format!("{} *", words.join(" ")))
}

/// Whether `pattern` could match something that a rule names with `action` or a stricter one.
pub(crate) fn covers_refusal(policy: &Policy, surface: &str, pattern: &str, action: Action) -> bool {
    let mut rules = policy.scopes().iter().flat_map(|scope| scope.rules.iter());
    rules.any(|rule| {
        rule.action >= action
            && !rule.is_catch_all()
            && surface::applies(&rule.surface, surface)
            && patterns_overlap(&rule.pattern, pattern)
    })
}

fn path_grant(policy: &Policy, surface: &str, path: &PathAccess, named_ask: bool) -> Grant {
    let workspace = policy.workspace();
    let searched = path.reach == Reach::Contents
        || (path.reach == Reach::Tree
            && !path.direction.writes()
            && !text::file_name(&path.resolved).contains('.'));
    let folder = if searched { &path.resolved } else { text::parent(&path.resolved) };
    let too_wide = folder.matches('/').count() <= 1
        || text::below(workspace.platform, &workspace.home, folder).is_some();
    if named_ask || too_wide || has_wildcard(folder) || folder.contains(UNKNOWN) {
        return Grant::exact(surface, &path.resolved);
    }
    Grant::new(surface, text::child(folder, "*"))
}

fn named_grant(named: &NamedAccess) -> Option<Grant> {
    let name = if named.surface == surface::WEBFETCH { named.names.last() } else { named.names.first() }?;
    Some(if name == "*" { Grant::new(&named.surface, "*") } else { Grant::exact(&named.surface, name) })
}
