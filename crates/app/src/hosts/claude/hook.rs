//! Claude Code's payloads and replies.

use std::path::{Path, PathBuf};

use sayso_adapters_fs::Environment;
use sayso_authority::{HostMode, WorkingFiles};
use sayso_domain::{Action, ToolCall};
use serde_json::Value;

use super::{files, tools};
use crate::hosts::User;
use crate::hosts::hook::replies::pre_tool_use;
use crate::hosts::hook::{BadCall, Payload, Protocol, Wrapping};

pub(crate) struct Hook;

impl Protocol for Hook {
    fn root(&self, _payload: &Payload, environment: &Environment) -> Option<PathBuf> {
        environment.get("CLAUDE_PROJECT_DIR").map(PathBuf::from)
    }

    fn calls(&self, payload: &Payload, _cwd: &Path) -> Result<Vec<ToolCall>, BadCall> {
        tools::calls(payload)
    }

    fn bookkeeping(&self) -> &'static [&'static str] {
        tools::BOOKKEEPING
    }

    fn working_files(&self, payload: &Payload, user: User) -> Vec<WorkingFiles> {
        files::working_files(payload, user)
    }

    fn mode(&self, payload: &Payload) -> HostMode {
        match payload.field("permission_mode").as_str() {
            Some("acceptEdits" | "auto" | "bypassPermissions") => {
                HostMode::AcceptsEdits { still_shows: files::may_be_protected, shown_programs: &["mv"] }
            }
            Some("plan") => HostMode::Plans,
            _ => HostMode::ShowsEdits,
        }
    }

    fn wrapping(&self) -> Option<&'static dyn Wrapping> {
        Some(&super::wrapping::Wrap)
    }

    fn prompts(&self) -> bool {
        true
    }

    fn reply(&self, payload: &Payload, action: Action, reason: &str) -> Option<Value> {
        // An allow would skip the host's own question about leaving its sandbox.
        let leaves_sandbox =
            !matches!(payload.argument("dangerouslyDisableSandbox"), Value::Null | Value::Bool(false));
        (action != Action::Allow || !leaves_sandbox).then(|| pre_tool_use(action.as_str(), reason))
    }
}
