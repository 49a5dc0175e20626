//! The narrow grants to offer for an ask.

use super::Policy;
use crate::judge::Spellings;
use crate::model::access::{
    Argument, CommandAccess, NamedAccess, PathAccess, Reach, Shape, Standing, Target, UNKNOWN,
};
use crate::model::assessment::Assessment;
use crate::model::decision::{Decision, Finding};
use crate::model::effect::{EffectKind, EffectSet};
use crate::model::grant::Grant;
use crate::model::rule::Action;
use crate::model::surface;
use crate::programs::Risk;
use crate::text::path_text;
use crate::text::pattern::{has_wildcard, pattern_covers, patterns_overlap};

impl Policy {
    /// The narrow grants that would settle `decision`'s asks. There are none if no grant could.
    pub fn suggest_grants(&self, decision: &Decision) -> Vec<Grant> {
        let needs_person = !self.is_valid() || decision.is_guarded() || decision.is_locked();
        if decision.action() != Action::Ask || needs_person {
            return Vec::new();
        }
        let mut seen = rustc_hash::FxHashSet::default();
        decision
            .deciding()
            .filter_map(|finding| grant_for(self, decision, finding))
            .filter(|grant| seen.insert(grant.clone()))
            .collect()
    }
}

fn grant_for(policy: &Policy, decision: &Decision, finding: &Finding) -> Option<Grant> {
    let named_ask = finding.rule().is_some_and(|rule| !rule.is_catch_all());
    match &finding.access.target {
        Target::Command(command) => {
            Some(command_grant(policy, command, &decision.assessment_of(finding), finding))
        }
        Target::Path(path) => Some(path_grant(policy, &finding.surface, path, named_ask)),
        Target::Named(named) => named_grant(named),
        Target::Unreadable { text, .. } => Some(Grant::exact(surface::UNREADABLE, text)),
        Target::Refused { .. } => None,
    }
}

fn command_grant(
    policy: &Policy,
    command: &CommandAccess,
    assessment: &Assessment,
    finding: &Finding,
) -> Grant {
    let asking = finding.rule().filter(|_| finding.effect.is_none());
    // What a launcher runs meets the rules on effects as if it stood alone.
    let is_launched = command.standing == Standing::Incidental && finding.effect.is_some();
    let alone = is_launched.then(|| CommandAccess { standing: Standing::Ordinary, ..command.clone() });
    let command = alone.as_ref().unwrap_or(command);
    // An ask on `sed -i *` is not answered with all of `sed *`.
    let is_within_ask = |pattern: &String| asking.is_none_or(|rule| pattern_covers(&rule.pattern, pattern));
    // What the table only half knows is approved as it stands, and no more.
    let has_likes = assessment.is_complete() || assessment.at_most().is_empty();
    let pattern = launcher_pattern(command, assessment)
        .or_else(|| command_pattern(&Spellings::new(command, policy.workspace().platform)))
        .filter(|_| has_likes);
    let grant = match pattern
        .filter(is_within_ask)
        .filter(|pattern| !covers_refusal(policy, surface::BASH, pattern, Action::Deny))
    {
        Some(pattern) => Grant::new(surface::BASH, pattern),
        None => Grant::exact(surface::BASH, command.text()),
    };
    grant.with_effects(assessment.at_most())
}

/// A launcher and the tool that it runs, with any arguments, if that tool only builds.
pub(crate) fn launcher_pattern(command: &CommandAccess, assessment: &Assessment) -> Option<String> {
    let start = command.words.get(..=assessment.launched?)?;
    let only_builds = assessment.is_complete() && assessment.effects == EffectSet::of(EffectKind::Build);
    let words: Vec<&str> = start.iter().map(|word| word.value.as_str()).collect();
    let is_plain = command.hazards.is_empty() && start.iter().all(is_plain_word);
    (only_builds && is_plain).then(|| format!("{} *", words.join(" ")))
}

/// Whether a pattern that holds the word means just that word.
fn is_plain_word(word: &Argument) -> bool {
    word.shape == Shape::Literal
        && !word.value.is_empty()
        && !has_wildcard(&word.value)
        && !word.value.contains([' ', '=', '\n'])
        && path_text::climbs(&word.value) == 0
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
    let plain = kept.iter().all(|&at| is_plain_word(&command.words[at]));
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
            && !path_text::file_name(&path.resolved).contains('.'));
    let folder = if searched { &path.resolved } else { path_text::parent(&path.resolved) };
    let holds = |folder: &str, path: &str| path_text::below(workspace.platform, path, folder).is_some();
    let is_too_wide = |folder: &str| folder.matches('/').count() <= 1 || holds(folder, &workspace.home);
    // Whoever reads one file of a neighbouring checkout goes on to read others.
    let is_neighbour = |top: &&str| !is_too_wide(top) && !holds(top, &workspace.root);
    let folder = path.checkout.as_deref().filter(is_neighbour).unwrap_or(folder);
    if named_ask || is_too_wide(folder) || has_wildcard(folder) || folder.contains(UNKNOWN) {
        return Grant::exact(surface, &path.resolved);
    }
    Grant::new(surface, path_text::child(folder, "*"))
}

fn named_grant(named: &NamedAccess) -> Option<Grant> {
    let name = if named.surface == surface::WEBFETCH { named.names.last() } else { named.names.first() }?;
    Some(if name == "*" { Grant::new(&named.surface, "*") } else { Grant::exact(&named.surface, name) })
}
