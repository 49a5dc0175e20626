//! What prompts are about.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::replay::{Memo, Projects};
use crate::files::PathProbe;
use crate::judge::Spellings;
use crate::model::access::{Standing, Target};
use crate::model::call::ToolCall;
use crate::model::decision::Finding;
use crate::model::rule::Action;
use crate::model::surface;
use crate::policy::Policy;
use crate::text::{Platform, path_text};

const MOST_CAUSES: usize = 50_000;

/// Counts prompts by the program, folder or name that was asked about, in bounded memory.
pub struct PromptCauses<'p> {
    projects: Projects<'p>,
    memo: Memo<Rc<BTreeSet<String>>>,
    counts: FxHashMap<String, u64>,
}

impl<'p> PromptCauses<'p> {
    /// `policy` tells which parts of a call ask.
    pub fn new(policy: &'p Policy) -> Self {
        Self { projects: Projects::new(policy), memo: Memo::new(), counts: FxHashMap::default() }
    }

    /// Counts a call that prompted. `root` is its project, if that is not the policy's own.
    pub fn observe(&mut self, call: &ToolCall, root: Option<&str>, probe: &dyn PathProbe) {
        let causes = self.memo.outcome(call, root, || {
            let policy = self.projects.at(root);
            let decision = policy.decide(call, probe, &[]);
            // If the policy has changed and nothing asks any more, the call goes by its first real part.
            let parts = decision.deciding().filter(|finding| match &finding.access.target {
                Target::Command(command) => {
                    finding.action != Action::Allow || command.standing != Standing::Incidental
                }
                _ => true,
            });
            let parts = parts.take(if decision.action() == Action::Allow { 1 } else { 16 });
            let causes: BTreeSet<String> =
                parts.map(|it| format!("{:.60}", cause(it, policy.workspace().platform))).collect();
            let bytes = 400 + causes.len() * 100;
            (Rc::new(causes), bytes)
        });
        for cause in causes.iter() {
            *self.counts.entry(cause.clone()).or_default() += 1;
        }
        let mut rare = 0;
        while self.counts.len() > MOST_CAUSES >> rare.min(1) {
            rare += 1;
            self.counts.retain(|_, count| *count > rare);
        }
    }

    /// The `limit` most frequent causes, with their counts.
    pub fn top(self, limit: usize) -> Vec<(String, u64)> {
        let mut causes: Vec<(String, u64)> = self.counts.into_iter().collect();
        causes.sort_by(|left, right| right.1.cmp(&left.1).then_with(|| left.0.cmp(&right.0)));
        causes.truncate(limit);
        causes
    }
}

fn cause(finding: &Finding, platform: Platform) -> String {
    let about = match &finding.access.target {
        Target::Command(command) => {
            let spellings = Spellings::new(command, platform);
            let verbs = spellings.invocation().subcommands().map(|at| command.words[at].value.as_str());
            [&*spellings.name].into_iter().chain(verbs).collect::<Vec<_>>().join(" ")
        }
        Target::Path(path) => {
            path_text::child(path_text::parent(path.relative.as_ref().unwrap_or(&path.resolved)), "")
        }
        Target::Named(named) if named.surface == surface::WEBFETCH => {
            named.names.last().cloned().unwrap_or_default()
        }
        Target::Named(named) => named.names.first().filter(|name| *name != "*").cloned().unwrap_or_default(),
        Target::Unreadable { why, .. } | Target::Refused { why } => format!("({why})"),
    };
    format!("{} {about}", finding.surface).trim_end().to_owned()
}
