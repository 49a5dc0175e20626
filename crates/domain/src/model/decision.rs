//! A verdict with its evidence.

use std::fmt;
use std::sync::Arc;

use super::access::{Access, Direction, NamedAccess, PathAccess, Target};
use super::assessment::{Assessment, Host};
use super::effect::{EffectKind, EffectSet};
use super::extra::Extra;
use super::grant::Grant;
use super::needs::Needs;
use super::reasons::{NO_RULE, reasons_in_one_line};
use super::rule::{Action, Origin, Rule};
use super::surface;

/// The verdict on a call, with a finding for each of its parts.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Decision {
    accesses: Vec<Arc<Access>>,
    /// What each access does, in the same order. Only that of a command says anything.
    assessments: Vec<Assessment>,
    findings: Vec<Finding>,
    action: Action,
    confinement: Option<Box<Needs>>,
}

/// The verdict on one access on one surface.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What was judged.
    pub access: Arc<Access>,
    /// The surface that it was judged on.
    pub surface: String,
    /// The verdict.
    pub action: Action,
    /// What gave the verdict.
    pub basis: Basis,
    /// On the surface `effect`: the effect that was judged.
    pub effect: Option<EffectKind>,
    /// Whether it also tells the person that the call runs outside the sandbox.
    pub(crate) runs_outside: bool,
}

/// What gave a verdict.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Basis {
    /// A rule.
    Rule(Arc<Rule>),
    /// A grant, which lifted an ask.
    Grant(Grant),
    /// The access needs no rule.
    Exempt,
    /// The file is one that the host itself needs, and is free to read.
    Infrastructure,
    /// The policy's guard on itself.
    Guard,
    /// Bad input, or a limit.
    Refusal,
    /// The sandbox. It has lifted an ask, or it asks about code for which it would open more, or cannot start.
    Confined,
}

impl Decision {
    /// A call with no finding at all is asked about, never allowed.
    pub(crate) fn new(
        accesses: Vec<Arc<Access>>,
        assessments: Vec<Assessment>,
        findings: Vec<Finding>,
    ) -> Self {
        let action = findings.iter().map(|finding| finding.action).max().unwrap_or(Action::Ask);
        Self { accesses, assessments, findings, action, confinement: None }
    }

    /// The same, with each ask that is not marked in `stays` answered by the sandbox, and with its `warning`.
    pub(crate) fn answered_by_sandbox(mut self, stays: &[bool], warning: Option<Finding>) -> Self {
        for (finding, stays) in self.findings.iter_mut().zip(stays) {
            if finding.action == Action::Ask && !stays {
                finding.action = Action::Allow;
                finding.basis = Basis::Confined;
            }
        }
        self.findings.extend(warning);
        Self::new(self.accesses, self.assessments, self.findings)
    }

    /// The same, if the call may run only inside a sandbox that meets `needs`.
    pub(crate) fn confined(self, needs: Needs) -> Self {
        Self { confinement: Some(Box::new(needs)), ..self }
    }

    /// The same for a call that also does what `other` judges.
    pub(crate) fn and(mut self, other: Self) -> Self {
        if other.findings.is_empty() {
            return self;
        }
        // They come first, since a summary shows only the first few.
        self.findings.splice(..0, other.findings);
        self.accesses.extend(other.accesses);
        self.assessments.extend(other.assessments);
        Self::new(self.accesses, self.assessments, self.findings)
    }

    /// The same, with its needs changed if it runs confined.
    pub(crate) fn with_needs(mut self, change: impl FnOnce(&mut Needs)) -> Self {
        if let Some(needs) = &mut self.confinement {
            change(needs);
        }
        self
    }

    /// The same, with an ask that only a person can answer: whether `code` may run outside the sandbox.
    pub(crate) fn leaving_sandbox(mut self, code: String) -> Self {
        let request = NamedAccess::new(surface::LEAVING_SANDBOX, vec![code]);
        let access = Arc::new(Access::new(Target::Named(request), None));
        // It comes first, since a summary shows only the first few.
        self.findings.insert(0, Finding::new(&access, surface::LEAVING_SANDBOX, Action::Ask, Basis::Guard));
        self.accesses.push(access);
        self.assessments.push(Assessment::default());
        Self::new(self.accesses, self.assessments, self.findings)
    }

    /// The same, with a prompt that says that the call runs outside the sandbox.
    pub(crate) fn said_to_run_outside(mut self) -> Self {
        if let Some(finding) = self.findings.iter_mut().find(|finding| finding.action == Action::Ask) {
            finding.runs_outside = true;
        }
        self
    }

    /// If the call may run only inside the sandbox, at once or after a yes: what it needs beyond the default plan.
    ///
    /// Only [`Policy::decide_confined`](crate::Policy::decide_confined) gives such a decision.
    pub fn confinement(&self) -> Option<&Needs> {
        self.confinement.as_deref()
    }

    /// The denial of a call that could not be read.
    pub fn refusal(why: impl Into<String>) -> Self {
        let access = Arc::new(Access::new(Target::Refused { why: why.into() }, None));
        Self::new(
            vec![Arc::clone(&access)],
            vec![Assessment::default()],
            vec![Finding::new(&access, "input", Action::Deny, Basis::Refusal)],
        )
    }

    /// The strictest of the findings' verdicts.
    pub fn action(&self) -> Action {
        self.action
    }

    /// Everything that the call would do.
    pub fn accesses(&self) -> &[Arc<Access>] {
        &self.accesses
    }

    pub(crate) fn assessments(&self) -> &[Assessment] {
        &self.assessments
    }

    /// Each access, with what it does if it is a command.
    pub(crate) fn assessed(&self) -> impl Iterator<Item = (&Arc<Access>, &Assessment)> {
        self.accesses.iter().zip(&self.assessments)
    }

    /// What the command behind one of its findings does.
    pub(crate) fn assessment_of(&self, finding: &Finding) -> Assessment {
        let own = self.assessed().find(|(access, _)| Arc::ptr_eq(access, &finding.access));
        own.map_or_else(Assessment::unknown, |(_, assessment)| assessment.clone())
    }

    /// Every finding.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The findings whose verdict is the call's.
    pub fn deciding(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.action == self.action)
    }

    /// Why the call could not be read, if it could not.
    pub fn error(&self) -> Option<&str> {
        self.accesses.iter().find_map(|access| match &access.target {
            Target::Refused { why } => Some(why.as_str()),
            _ => None,
        })
    }

    /// Whether the guard asks, so that only a person can answer, and only once.
    pub fn is_guarded(&self) -> bool {
        self.action == Action::Ask && self.deciding().any(|finding| finding.basis == Basis::Guard)
    }

    /// Whether a locked rule gives the verdict. A locked ask can be answered only by a person, once.
    pub fn is_locked(&self) -> bool {
        self.deciding().any(|finding| finding.rule().is_some_and(Rule::is_floor))
    }

    /// Whether a deferring rule leaves the call to a host that has a permission flow of its own.
    ///
    /// Where there is no such flow, [`action`](Self::action) holds. One deferring part defers a whole allow,
    /// and an ask defers only if no part insists on it.
    pub fn defers(&self) -> bool {
        match self.action {
            Action::Allow => self.confinement.is_none() && self.deciding().any(Finding::defers),
            Action::Ask => {
                self.deciding().any(Finding::defers) && self.deciding().all(Finding::yields_to_host)
            }
            Action::Deny => false,
        }
    }

    /// The effects that rules on the surface `effect` were asked about.
    pub fn effects(&self) -> EffectSet {
        self.findings.iter().filter_map(|finding| finding.effect).collect()
    }

    /// What its commands do, as far as the program table and the settings say.
    ///
    /// Unlike [`effects`](Self::effects), this does not depend on any rule.
    pub fn known_effects(&self) -> EffectSet {
        let of_access = |(access, assessment): (&Arc<Access>, &Assessment)| match &access.target {
            Target::Named(named) => named.effect_kind().into_iter().collect(),
            _ => assessment.effects,
        };
        self.assessed().map(of_access).fold(EffectSet::EMPTY, |all, effects| all | effects)
    }

    /// The hosts that its commands name to download from or send to, whatever the rules say.
    pub fn hosts(&self) -> impl Iterator<Item = &str> {
        self.assessments.iter().flat_map(|assessment| &assessment.hosts).filter_map(|host| match host {
            Host::Known { name, .. } => Some(name.as_str()),
            Host::Unknown => None,
        })
    }

    /// Whether yolo allowed some part.
    pub fn used_yolo(&self) -> bool {
        self.findings.iter().any(|finding| finding.rule().is_some_and(|rule| rule.origin == Origin::Yolo))
    }

    /// Whether the only thing that asks is the fallback, which nobody has set.
    pub fn asks_by_default(&self) -> bool {
        let unset = Rule::is_unset_fallback;
        self.action == Action::Ask && self.deciding().all(|finding| finding.rule().is_some_and(unset))
    }

    /// One line that says which parts decided, and by which rules.
    pub fn summary(&self) -> String {
        const SHOWN: usize = 5;
        let mut deciding: Vec<&Finding> = self.deciding().collect();
        deciding.sort_by_key(|finding| finding.basis == Basis::Exempt);
        deciding.dedup_by(|a, b| Arc::ptr_eq(&a.access, &b.access) && a.basis == b.basis);
        let parts = deciding.iter().take(SHOWN).map(|it| (it.quoted_subject(), it.explanation()));
        let line = reasons_in_one_line(&Vec::from_iter(parts));
        if deciding.len() > SHOWN { format!("{line}; and {} more", deciding.len() - SHOWN) } else { line }
    }
}

impl Finding {
    pub(crate) fn new(access: &Arc<Access>, surface: &str, action: Action, basis: Basis) -> Self {
        Self {
            access: Arc::clone(access),
            surface: surface.to_owned(),
            action,
            basis,
            effect: None,
            runs_outside: false,
        }
    }

    pub(crate) fn by_rule(access: &Arc<Access>, surface: &str, rule: &Arc<Rule>) -> Self {
        Self::new(access, surface, rule.action, Basis::Rule(Arc::clone(rule)))
    }

    /// The rule that gave the verdict, if one did.
    pub fn rule(&self) -> Option<&Rule> {
        match &self.basis {
            Basis::Rule(rule) => Some(rule),
            _ => None,
        }
    }

    /// Whether its rule defers or was never set, so that a host with a flow of its own decides.
    pub(crate) fn yields_to_host(&self) -> bool {
        self.defers() || self.rule().is_some_and(Rule::is_unset_fallback)
    }

    fn defers(&self) -> bool {
        self.rule().is_some_and(Rule::leaves_to_host) || self.lacks_sandbox()
    }

    fn lacks_sandbox(&self) -> bool {
        self.basis == Basis::Confined && self.runs_outside
    }

    fn only_reads(&self) -> bool {
        matches!(&self.access.target, Target::Path(path) if path.direction == Direction::Read)
    }

    fn advice(&self) -> String {
        match &self.access.target {
            Target::Path(PathAccess { omission: Some(omission), .. }) if self.action != Action::Allow => {
                format!(" (to leave out the refused files, {omission})")
            }
            _ => String::new(),
        }
    }

    /// Why it got its verdict: the rule with its file and line, or what stood in for one.
    pub fn explanation(&self) -> String {
        let place = if self.runs_outside { "; the call will run outside the sandbox" } else { "" };
        self.ground() + place
    }

    /// It is empty for a call that could not be read.
    fn quoted_subject(&self) -> String {
        const LONGEST_SUBJECT: usize = 160;
        if self.basis == Basis::Refusal {
            return String::new();
        }
        let subject = self.access.subject();
        let ellipsis = if subject.chars().nth(LONGEST_SUBJECT).is_some() { "…" } else { "" };
        format!("`{subject:.LONGEST_SUBJECT$}{ellipsis}`")
    }

    fn ground(&self) -> String {
        let cause = match &self.access.target {
            Target::Refused { why } => return why.clone(),
            Target::Unreadable { why, .. } => format!("{why}; "),
            Target::Path(_) if self.surface.starts_with(surface::EXTERNAL) => {
                "outside the project; ".to_owned()
            }
            _ => self.effect.map(|effect| format!("it {}; ", effect.description())).unwrap_or_default(),
        };
        match &self.basis {
            Basis::Rule(rule)
                if let Some(extra) = Extra::parse(&rule.pattern)
                    && rule.surface == surface::SANDBOX_ACCESS =>
            {
                format!("with a yes, {}", extra.consequence())
            }
            Basis::Rule(rule) if rule.is_unset_fallback() => format!("{cause}{NO_RULE}{}", self.advice()),
            Basis::Rule(rule) => format!("{cause}{}{}", describe(rule), self.advice()),
            Basis::Grant(grant) => format!("{cause}granted: {grant}"),
            Basis::Infrastructure => "a file that the host needs, free to read".to_owned(),
            Basis::Guard if self.surface == surface::LEAVING_SANDBOX => {
                "this will run outside the sandbox, where it can reach all your files and keys".to_owned()
            }
            Basis::Guard if self.only_reads() => {
                "it would read sayso's credentials, so only a person can allow it".to_owned()
            }
            Basis::Guard if matches!(self.access.target, Target::Command(_)) => {
                "it has sayso change or answer something, so only a person can allow it".to_owned()
            }
            Basis::Guard => {
                "it would change the policy or its enforcement, so only a person can allow it".to_owned()
            }
            _ if self.lacks_sandbox() => "the sandbox cannot start".to_owned(),
            Basis::Confined if self.action == Action::Ask => {
                "with a yes, it runs in the sandbox and can use what this call names".to_owned()
            }
            Basis::Confined => format!("{cause}it runs in the sandbox"),
            Basis::Exempt | Basis::Refusal => "needs no rule".to_owned(),
        }
    }
}

fn describe(rule: &Rule) -> String {
    let place = rule.source.as_ref().map_or_else(|| "built in".to_owned(), ToString::to_string);
    let place =
        if rule.source.is_none() && rule.origin == Origin::Global { "set in code".to_owned() } else { place };
    let note = match rule.origin {
        Origin::Yolo => ", under yolo",
        Origin::FailClosed => ", while a policy file is invalid",
        _ => "",
    };
    let reason = rule.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    format!("{rule} ({place}{note}){reason}")
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&reasons_in_one_line(&[(self.quoted_subject(), self.explanation())]))
    }
}
