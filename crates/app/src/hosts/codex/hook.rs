//! Codex's tools and replies.

use std::path::{Path, PathBuf};

use sayso_adapters_fs::files::open_regular;
use sayso_adapters_fs::{Environment, Folders, Lines, SessionRoots, find_root};
use sayso_authority::WorkingFiles;
use sayso_domain::{Action, ToolCall};
use serde_json::{Value, json};

use crate::hosts::User;
use crate::hosts::hook::calls::{file_call, patch_calls, resource_read};
use crate::hosts::hook::replies::pre_tool_use;
use crate::hosts::hook::{BadCall, Event, Payload, Protocol, Wrapping};

pub(super) struct Hook;

impl Protocol for Hook {
    /// The model chooses each call's `cwd`, so the root comes from where the session started.
    fn root(&self, payload: &Payload, environment: &Environment) -> Option<PathBuf> {
        if self.event(payload) == Event::SessionStart {
            return None;
        }
        let folders = Folders::discover(environment);
        let recorded = || SessionRoots::new(&folders.as_ref()?.state).find(payload.session_id.as_ref()?);
        let in_transcript = || {
            let file = open_regular(payload.transcript_path.as_ref()?).ok()?;
            let first: Value = serde_json::from_str(&Lines::new(file).next_line().ok()??.ok()?).ok()?;
            first.pointer("/payload/cwd")?.as_str().map(PathBuf::from)
        };
        let named = payload.field("workspace_cwd").as_str().map(PathBuf::from);
        let start = named.or_else(recorded).or_else(in_transcript)?;
        Some(find_root(&start, folders.as_ref().map(|folders| folders.home.as_path())))
    }

    fn start(&self, payload: &Payload, folders: &Folders) -> std::io::Result<()> {
        payload
            .session_id
            .iter()
            .zip(&payload.cwd)
            .try_for_each(|(session, cwd)| SessionRoots::new(&folders.state).record(session, cwd))
    }

    fn calls(&self, payload: &Payload, _cwd: &Path) -> Result<Vec<ToolCall>, BadCall> {
        Ok(match payload.tool() {
            "Bash" => std::iter::once(payload.shell())
                .chain(payload.text("command")?.into_iter().flat_map(patch_in_command))
                .collect(),
            "apply_patch" => payload.at_least_one(patch_calls(payload.required_text("command")?))?,
            "view_image" => vec![file_call("read", payload.required_text("path")?, json!({}))],
            "web_search" => vec![payload.renamed("websearch")],
            "spawn_agent" | "collaborationspawn_agent" => vec![payload.subagent("agent_type", "default")],
            "read_mcp_resource" => {
                resource_read(payload.required_text("server")?, payload.required_text("uri")?)
            }
            _ => vec![payload.as_is()],
        })
    }

    fn bookkeeping(&self) -> &'static [&'static str] {
        &[
            "update_plan",
            "request_user_input",
            "tool_search",
            "list_agent_models",
            "list_mcp_resources",
            "list_mcp_resource_templates",
            "wait",
            "wait_agent",
            "send_input",
            "close_agent",
            "resume_agent",
            "get_goal",
            "create_goal",
            "update_goal",
            "collaborationwait_agent",
            "collaborationsend_message",
            "collaborationlist_agents",
            "collaborationfollowup_task",
            "collaborationinterrupt_agent",
        ]
    }

    fn working_files(&self, _payload: &Payload, user: User) -> Vec<WorkingFiles> {
        vec![WorkingFiles::read(&user.folders.codex, &["memories", "plugins", "skills"])]
    }

    fn wrapping(&self) -> Option<&'static dyn Wrapping> {
        Some(&super::wrapping::Wrap)
    }

    fn prompts(&self) -> bool {
        false
    }

    /// Codex takes any reply but a deny as a failure of the hook, and runs the call.
    fn reply(&self, _payload: &Payload, action: Action, reason: &str) -> Option<Value> {
        (action != Action::Allow).then(|| pre_tool_use("deny", reason))
    }
}

/// The files of `apply_patch <<EOF`, perhaps after `cd folder &&`. Codex hooks the patch itself afterwards too.
fn patch_in_command(command: &str) -> Vec<ToolCall> {
    let first_line = command.trim_start().lines().next().unwrap_or_default();
    let (folder, program) = first_line
        .strip_prefix("cd ")
        .and_then(|rest| rest.split_once("&&"))
        .map_or((None, first_line), |(folder, rest)| (Some(folder), rest));
    if !program.trim_start().starts_with("apply_patch") {
        return Vec::new();
    }
    let rebase = |call: ToolCall| match (folder, call.text("path")) {
        (Some(folder), Some(path)) => file_call(
            &call.tool,
            &Path::new(folder.trim().trim_matches(['"', '\''])).join(path).to_string_lossy(),
            json!({}),
        ),
        _ => call,
    };
    patch_calls(command).into_iter().map(rebase).collect()
}
