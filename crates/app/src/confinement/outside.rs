//! Tells the keepers about calls that run outside the sandbox while confined processes may live.
//!
//! A keeper cannot see who writes a file, and would take a change that a person approved for a confined server's.

use std::path::{Path, PathBuf};

use sayso_adapters_fs::Folders;
use sayso_adapters_fs::files::path_text;
use sayso_adapters_fs::sandbox::{after_outside_call, before_outside_call};
use sayso_authority::ports::Observer;
use sayso_authority::{CallEnd, Event, Resolution};
use sayso_domain::{Action, Basis, Decision, Finding, Target, ToolCall, surface};

const LOOKING_TOOLS: [&str; 4] = ["find", "grep", "ls", "read"];

pub(crate) struct OutsideCalls {
    state: PathBuf,
    root: String,
}

impl Observer for OutsideCalls {
    fn observe(&self, event: &Event<'_>) {
        match event {
            Event::Decided { call, outcome, .. }
                if outcome.is_allowed() || outcome.resolution() == Resolution::ShownByHost =>
            {
                self.announce(call, outcome.decision());
            }
            Event::LeftToHost { call, silence, .. } => self.announce(call, &silence.decision),
            Event::Ended { call, end: CallEnd::Ran | CallEnd::Failed, .. }
                if !LOOKING_TOOLS.contains(&call.tool.as_str()) =>
            {
                after_outside_call(&self.state, &name_of(call));
            }
            _ => {}
        }
    }
}

impl OutsideCalls {
    pub(crate) fn new(folders: &Folders, root: &Path) -> Self {
        Self { state: folders.state.clone(), root: path_text(root) }
    }

    fn announce(&self, call: &ToolCall, decision: &Decision) {
        let is_approved =
            |finding: &&Finding| finding.action == Action::Ask || matches!(finding.basis, Basis::Grant(_));
        let changed = |finding: &Finding| match &finding.access.target {
            Target::Path(path) if path.direction.writes() => Some(path.resolved.clone()),
            // A person has let code run outside, where it may change any file.
            Target::Named(_) if finding.basis == Basis::Guard && decision.confinement().is_none() => {
                Some(self.root.clone())
            }
            _ => None,
        };
        let paths: Vec<String> = decision.findings().iter().filter(is_approved).filter_map(changed).collect();
        // A command outside may run git, which must not meet a config that a confined program has planted.
        // Of a confined call's approved changes, the keepers of other sessions know nothing.
        if !paths.is_empty() || (decision.confinement().is_none() && call.tool == surface::BASH) {
            before_outside_call(&self.state, &name_of(call), paths);
        }
    }
}

fn name_of(call: &ToolCall) -> String {
    call.id.clone().unwrap_or_else(|| format!("{} {}", call.tool, call.input))
}
