//! One prompt for a call that its host hooks twice, as Codex does with a patch inside a command.

use sayso_adapters_fs::{FileAsks, Folders};
use sayso_authority::Outcome;
use sayso_domain::{Action, Decision, Target, ToolCall, surface};
use serde_json::json;

use super::payload::Payload;

/// If a person approved a command together with the files of a tool in it, keeps that for the tool's own hook.
pub(super) fn pass_on_answer(payload: &Payload, calls: &[ToolCall], outcome: &Outcome, folders: &Folders) {
    let has_steps = matches!(calls, [command, _, ..] if command.tool == surface::BASH);
    if has_steps
        && outcome.ask().is_some()
        && outcome.is_allowed()
        && let Some(step) = step(payload, payload.tool_use_id.as_deref(), outcome.decision())
    {
        // Without it, the step only asks again.
        FileAsks::new(&folders.state).pass_on(&step).ok();
    }
}

/// Whether `decision` asks only what was answered for the call that this one is a step of.
pub(super) fn take_answer(payload: &Payload, decision: &Decision, folders: &Folders) -> bool {
    decision.action() == Action::Ask
        && step(payload, payload.parent_tool_use_id.as_deref(), decision)
            .is_some_and(|step| FileAsks::new(&folders.state).take_passed_on(&step))
}

/// The call, and the real files that its file tools use.
fn step(payload: &Payload, call: Option<&str>, decision: &Decision) -> Option<String> {
    let files = decision.accesses().iter().filter_map(|access| match &access.target {
        Target::Path(path) => Some((path.tool.as_ref()?, &path.resolved)),
        _ => None,
    });
    let files = Some(files.collect::<Vec<_>>()).filter(|files| !files.is_empty());
    Some(json!([payload.session_id, call?, files?]).to_string())
}
