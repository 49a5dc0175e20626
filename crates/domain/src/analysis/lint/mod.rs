//! Rules that do not do what they seem to.

mod mistakes;
mod order;

use crate::diagnostic::{Diagnostic, Severity};
use crate::path::PathProbe;
use crate::policy::Policy;
use crate::rule::Rule;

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
}

impl Lint {
    fn new(kind: LintKind, rule: &Rule, message: String, fix: impl Into<String>) -> Self {
        Self {
            kind,
            diagnostic: Diagnostic::new(Severity::Warning, message, rule.source.clone()).with_fix(fix),
        }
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
    let mut lints = Vec::new();
    for scope in policy.scopes() {
        let start = lints.len();
        // While a file is invalid, its rules are not all known and the allows act as asks.
        if policy.is_valid() {
            lints.extend(order::check(scope, policy.workspace()));
        }
        lints.extend(mistakes::check(scope, policy, probe));
        lints[start..].sort_by_key(|lint| lint.diagnostic.source.as_ref().map(|source| source.line));
    }
    // An untrusted file is linted for the day on which it is trusted.
    let trusted = policy.scopes().iter().map(crate::Scope::as_trusted);
    let cancelled = Policy::compose(trusted.collect(), policy.workspace().clone()).cancelled_denies();
    lints.extend(cancelled.into_iter().map(|diagnostic| Lint { kind: LintKind::CancelledDeny, diagnostic }));
    lints.extend(mistakes::open_shell(policy));
    lints
}
