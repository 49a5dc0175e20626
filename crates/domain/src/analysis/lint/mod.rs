//! Rules that do not do what they seem to.

mod cancelled;
mod misses;
mod mistakes;
mod order;
mod unlifted;
mod weakened;

use rustc_hash::FxHashMap;

use super::once_trusted;
use crate::files::PathProbe;
use crate::model::diagnostic::{Diagnostic, Severity};
use crate::model::rule::{Action, Rule};
use crate::model::workspace::Workspace;
use crate::policy::Policy;
use crate::rules::ruleset::Ruleset;

/// The kinds of problem that [`lint`] finds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum LintKind {
    /// The rule can never win, so removing it changes no decision.
    Dead,
    /// A later rule takes all that the rule spells out. It still counts for other spellings, or through links.
    Overridden,
    /// A catch-all cancels a deny.
    CancelledDeny,
    /// A `bash` pattern spans several commands.
    SpansCommands,
    /// A folder is named without `/*`.
    BareFolder,
    /// An allow on `path` was meant for `external_directory`.
    PathForExternal,
    /// An allow lets an interpreter or a shell run any code.
    InterpreterAllowed,
    /// The fallback allows every command.
    OpenShell,
    /// A surface is likely misspelt.
    MisspeltSurface,
    /// A later, broader rule lets through a call that a deny names.
    WeakenedDeny,
    /// A pattern is written in a syntax that is not ours, and matches nothing of what it seems to.
    DeadPattern,
    /// A deny names a command without ` *`, so any argument passes it.
    BareCommand,
    /// A deny on a file tool is passed by an allowed command, as by a redirect.
    ToolOnly,
    /// An allow on `effect` lets any code run, or lets grave damage be done unasked.
    EffectAllowed,
    /// An allow does not lift the lock, or the rule on an effect, that it seems to.
    Unlifted,
}

impl LintKind {
    /// The name used in reports.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Dead => "dead-rule",
            Self::Overridden => "overridden-rule",
            Self::CancelledDeny => "cancelled-deny",
            Self::SpansCommands => "spans-commands",
            Self::BareFolder => "bare-folder",
            Self::PathForExternal => "path-for-external",
            Self::InterpreterAllowed => "interpreter-allowed",
            Self::OpenShell => "open-shell",
            Self::MisspeltSurface => "misspelt-surface",
            Self::WeakenedDeny => "weakened-deny",
            Self::DeadPattern => "dead-pattern",
            Self::BareCommand => "bare-command",
            Self::ToolOnly => "tool-only",
            Self::EffectAllowed => "effect-allowed",
            Self::Unlifted => "unlifted",
        }
    }
}

/// One problem.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lint {
    /// Its kind.
    pub kind: LintKind,
    /// What is wrong, where, and the fix.
    pub diagnostic: Diagnostic,
    /// The rule that loses to a later one of its file, if that is the problem.
    loser: Option<Rule>,
}

impl Lint {
    fn new(kind: LintKind, rule: &Rule, message: String, fix: impl Into<String>) -> Self {
        Self {
            kind,
            diagnostic: Diagnostic::new(Severity::Warning, message, rule.source.clone()).with_fix(fix),
            loser: None,
        }
    }

    fn lost_by(self, rule: &Rule) -> Self {
        Self { loser: Some(rule.clone()), ..self }
    }
}

/// The problems of `policy`, file by file. `probe` tells which patterns name folders.
///
/// ```
/// use sayso_domain::analysis::{LintKind, lint};
/// use sayso_domain::{Action, NoFiles, Policy, Rule, Ruleset, Workspace};
///
/// let rules = Ruleset::from_iter([
///     Rule::new("bash", "git status", Action::Allow),
///     Rule::new("bash", "git *", Action::Ask),
/// ]);
/// let policy = Policy::compose(vec![rules.into()], Workspace::new("/project"));
/// assert_eq!(lint(&policy, &NoFiles)[0].kind, LintKind::Dead);
/// ```
pub fn lint(policy: &Policy, probe: &dyn PathProbe) -> Vec<Lint> {
    // An untrusted file is linted for the day on which it is trusted.
    let mut trusted = once_trusted(policy);
    if trusted.is_yolo() {
        trusted = trusted.with_yolo(false);
    }

    let mut lints = Vec::new();
    for scope in policy.scopes() {
        let start = lints.len();
        // While a file is invalid, its rules are not all known and the allows act as asks.
        if policy.is_valid() {
            lints.extend(order::check(scope, policy.workspace()));
        }
        lints.extend(mistakes::check(scope, &trusted, probe, Audience::Author));
        lints[start..].sort_by_key(|lint| lint.diagnostic.source.as_ref().map(|source| source.line));
    }
    add_weakenings(&mut lints, weakened::check(&trusted, probe));
    lints.extend(unshown_cancellations(&trusted, &lints));
    lints.extend(misses::passed_by_commands(&trusted, probe));
    lints.extend(unlifted::check(&trusted, probe));
    lints.extend(mistakes::open_shell(policy));
    lints
}

/// Within one file the same fault has been found from the order alone, and only lacks its example.
fn add_weakenings(lints: &mut Vec<Lint>, weakenings: Vec<weakened::Weakening>) {
    let name = |rule: &Rule| format!("{rule}{}", place(rule));
    let by_loser = lints.iter().enumerate().filter_map(|(at, lint)| Some((name(lint.loser.as_ref()?), at)));
    let by_loser: FxHashMap<String, usize> = by_loser.collect();
    for weakening in weakenings {
        match weakening.own_deny.and_then(|deny| by_loser.get(&name(&deny))) {
            Some(&at) => lints[at].diagnostic.message += &format!(": {}", weakening.evidence),
            None => lints.push(weakening.lint),
        }
    }
}

/// The asks and denies of `policy` that do not hold as they seem to, which its user must be told of.
///
/// They are a part of what [`lint`] finds. An untrusted scope weakens nothing, so it is not said to.
pub fn lost_refusals(policy: &Policy, probe: &dyn PathProbe) -> Vec<Diagnostic> {
    const MOST_TOLD: usize = 20;
    let without_yolo = policy.is_yolo().then(|| policy.with_yolo(false));
    let rules = without_yolo.as_ref().unwrap_or(policy);
    let mut lints: Vec<Lint> = weakened::check(rules, probe).into_iter().map(|found| found.lint).collect();
    lints.extend(unshown_cancellations(rules, &lints));
    for scope in policy.scopes() {
        lints.extend(mistakes::check(scope, rules, probe, Audience::User));
    }
    lints.extend(misses::passed_by_commands(policy, probe));

    let untold = lints.len().saturating_sub(MOST_TOLD);
    let mut told: Vec<Diagnostic> = lints.into_iter().take(MOST_TOLD).map(|lint| lint.diagnostic).collect();
    if untold > 0 {
        let more = Diagnostic::new(Severity::Warning, format!("{untold} more rules may not hold"), None);
        told.push(more.with_fix("run `sayso lint`"));
    }
    told
}

/// Who is told.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Audience {
    /// Whoever asks for a lint hears of every mistake.
    Author,
    /// Whoever starts a session hears only of refusals that are lost.
    User,
}

/// The catch-alls that cancel a deny although no call was found to show it.
fn unshown_cancellations(policy: &Policy, known: &[Lint]) -> Vec<Lint> {
    let is_known = |cancelled: &Diagnostic| {
        let rule = cancelled.message.split(" cancels ").next().unwrap_or_default();
        let is_same = |it: &Diagnostic| it.source == cancelled.source && it.message.starts_with(rule);
        known.iter().any(|lint| lint.kind == LintKind::CancelledDeny && is_same(&lint.diagnostic))
    };
    let unknown = policy.cancelled_denies().into_iter().filter(|cancelled| !is_known(cancelled));
    unknown.map(|diagnostic| Lint { kind: LintKind::CancelledDeny, diagnostic, loser: None }).collect()
}

/// How many rules one check may try with calls. A try takes longer the more rules there are.
fn most_tried(policy: &Policy) -> usize {
    const MOST_WORK: usize = 1_000_000;
    let rules: usize = policy.scopes().iter().map(|scope| scope.rules.len()).sum();
    (MOST_WORK / rules.max(1)).clamp(20, 1000)
}

/// A policy that allows all but what `rule` refuses, in the same place as `policy`.
fn alone(rule: &Rule, policy: &Policy) -> Policy {
    let at = policy.workspace();
    let mut workspace = Workspace::new(&at.root).with_home(&at.home);
    workspace.cwd.clone_from(&at.cwd);
    workspace.platform = at.platform;
    Policy::compose(vec![Ruleset::from_iter([Rule::fallback(Action::Allow), rule.clone()]).into()], workspace)
}

fn place(rule: &Rule) -> String {
    rule.source.as_ref().map(|source| format!(" ({source})")).unwrap_or_default()
}
