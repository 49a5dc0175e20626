//! What the policy lets a program do with one path.

use super::Exposure;
use crate::files::{PathProbe, Resolver};
use crate::model::access::Target;
use crate::model::call::ToolCall;
use crate::model::decision::Finding;
use crate::model::rule::Action;
use crate::model::surface;
use crate::policy::Policy;
use crate::text::path_text;

/// No rule names a file so, and its verdict is therefore that of its folder.
const ANY_NAME: &str = "\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}";

/// Which refusals count. One that names something always does, and so does the guard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Counting {
    /// Catch-alls and the fallback too.
    All,
    /// A catch-all only if it is locked.
    NamedOrLocked,
    /// No catch-all, since nothing runs without the system's files.
    Named,
}

#[derive(Debug, Clone)]
pub(super) struct Verdict {
    /// Masked, read-only or writable.
    pub exposure: Exposure,
    /// The refusal that makes it less than writable.
    pub cause: Option<String>,
    /// Whether that refusal is locked.
    pub is_locked: bool,
    /// Whether a refusal was left out of the count.
    pub is_lenient: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub policy: &'a Policy,
    pub probe: &'a dyn PathProbe,
    /// The policy's own, which all the verdicts of a plan share.
    pub resolver: &'a Resolver<'a>,
}

impl Judge<'_> {
    /// The verdict on whatever in `folder` no rule names.
    pub(super) fn folder(&self, folder: &str, ceiling: Exposure, counting: Counting) -> Verdict {
        self.file(&path_text::child(folder, ANY_NAME), ceiling, counting)
    }

    /// The verdict on `file`, which is at most `ceiling`.
    pub(super) fn file(&self, file: &str, ceiling: Exposure, counting: Counting) -> Verdict {
        let mut verdict = Verdict { exposure: ceiling, cause: None, is_locked: false, is_lenient: false };
        let call = |tool: &str| ToolCall::new(tool, serde_json::json!({ "path": file })).with_path(file);
        self.lower(&mut verdict, &[call("read")], Exposure::Masked, counting);
        if verdict.exposure == Exposure::Writable {
            self.lower(&mut verdict, &[call("write"), call("edit")], Exposure::ReadOnly, counting);
        }
        verdict
    }

    /// Whether a rule denies what `wanted` would let a program do with `file`. No answer lifts that.
    pub(super) fn denies(&self, file: &str, wanted: Exposure) -> bool {
        let tool = if wanted == Exposure::Writable { "edit" } else { "read" };
        let call = ToolCall::new(tool, serde_json::json!({ "path": file })).with_path(file);
        let decision = self.policy.decide_with(&[call], self.resolver, &[]);
        decision.findings().iter().any(|finding| finding.action == Action::Deny && binds_programs(finding))
    }

    fn lower(&self, verdict: &mut Verdict, calls: &[ToolCall], lowered: Exposure, counting: Counting) {
        let decision = self.policy.decide_with(calls, self.resolver, &[]);
        let refusals = || decision.findings().iter().filter(|finding| binds_programs(finding));
        let counted = refusals().filter(|finding| counts(finding, counting));
        match counted.max_by_key(|finding| (is_locked(finding), finding.action)) {
            Some(finding) => {
                verdict.exposure = lowered;
                verdict.cause = Some(finding.explanation());
                verdict.is_locked = is_locked(finding);
            }
            None => verdict.is_lenient |= refusals().next().is_some(),
        }
    }
}

/// Whether the finding refuses a file to programs. That a file tool asks before every use says nothing of them.
fn binds_programs(finding: &Finding) -> bool {
    match (&finding.access.target, finding.rule()) {
        _ if finding.action == Action::Allow => false,
        (Target::Path(_), Some(_)) if surface::is_path_family(&finding.surface) => true,
        (Target::Path(_), Some(rule)) => {
            !rule.is_catch_all() || (rule.action == Action::Deny && !rule.is_fallback())
        }
        (Target::Named(_), _) => false,
        _ => true,
    }
}

fn counts(finding: &Finding, counting: Counting) -> bool {
    let names_something = finding.rule().is_none_or(|rule| !rule.is_catch_all());
    match counting {
        Counting::All => true,
        Counting::NamedOrLocked => names_something || is_locked(finding),
        Counting::Named => names_something,
    }
}

fn is_locked(finding: &Finding) -> bool {
    finding.rule().is_some_and(crate::model::rule::Rule::is_floor)
}
