//! Claude Code's commands in the sandbox.

use std::path::Path;

use sayso_adapters_fs::files::{path_text, read_text};
use sayso_domain::limits::MAX_POLICY_BYTES;
use sayso_domain::plan::Needs;
use serde_json::Value;

use super::files::added_folders;
use crate::confinement::{Launcher, wrapping};
use crate::hosts::User;
use crate::hosts::hook::{Payload, Wrapping};

const MANAGED_SETTINGS: &str = "/etc/claude-code/managed-settings.json";

pub(super) struct Wrap;

impl Wrapping for Wrap {
    /// Claude Code's own sandbox refuses the namespaces that ours needs.
    fn can_wrap(&self, payload: &Payload, root: &Path, user: User) -> bool {
        (matches!(payload.tool(), "Bash" | "Monitor") || payload.hook_event_name == "SessionStart")
            && !has_own_sandbox(root, user)
    }

    fn add_needs(&self, needs: &mut Needs, payload: &Payload, user: User) {
        // A change there could not be undone, so it has to be asked for.
        let added = payload.transcript_path.as_deref().and_then(added_folders);
        needs.read.extend(added.iter().flatten().map(|folder| path_text(folder)));
        needs.host_folder = Some(".claude".to_owned());
        needs.read.push(path_text(&user.folders.claude.join("shell-snapshots")));
        // Its functions `grep`, `find` and `rg` run its own binary.
        needs.read.extend(user.environment.get("CLAUDE_CODE_EXECPATH").map(str::to_owned));
        // Its shell line ends by writing the working folder to a file there.
        needs.write.extend(user.environment.get("CLAUDE_CODE_TMPDIR").map(str::to_owned));
    }

    fn wrap(&self, command: &str, launcher: &Launcher, _user: User) -> String {
        wrapping::by_restart(command, launcher)
    }

    fn output(&self, payload: &Payload) -> Option<(String, bool)> {
        let stream = |name: &str| payload.field("tool_response")[name].as_str().unwrap_or_default();
        match payload.hook_event_name.as_str() {
            "PostToolUseFailure" => Some((payload.field("error").as_str()?.to_owned(), true)),
            "PostToolUse" => Some((format!("{}\n{}", stream("stdout"), stream("stderr")), false)),
            _ => None,
        }
    }
}

pub(super) fn has_own_sandbox(root: &Path, user: User) -> bool {
    let strongest_first = [
        MANAGED_SETTINGS.into(),
        root.join(".claude/settings.local.json"),
        root.join(".claude/settings.json"),
        user.folders.claude.join("settings.json"),
    ];
    strongest_first.iter().find_map(|file| own_sandbox_switch(file)) == Some(true)
}

fn own_sandbox_switch(settings: &Path) -> Option<bool> {
    // Most settings have no such key, and every hook looks.
    let text = read_text(settings, MAX_POLICY_BYTES).ok().filter(|text| text.contains("\"sandbox\""))?;
    let settings: Value = serde_json::from_str(&text).ok()?;
    settings.pointer("/sandbox/enabled")?.as_bool()
}
