//! Our entries in a host's `hooks`. All three hosts nest them as event, then group, then handler.

use std::path::Path;

use anyhow::{Context as _, Result};
use jsonc_parser::cst::{CstArray, CstObject};
use serde_json::{Value, json};

use super::command::HookCommand;
use super::settings::{Settings, input, refuse_repeated_key};
use super::{Change, Host};

/// Longer than the hook's own deadline, because a host runs the call when a hook times out.
const TOOL_SECONDS: u64 = 600;
const SESSION_SECONDS: u64 = 30;
/// The name by which Gemini CLI lists and disables the hook.
pub(super) const GEMINI_NAME: &str = "sayso";

/// The events that sayso takes. The first is the one that gates tool calls.
pub(super) fn events(host: Host) -> &'static [&'static str] {
    match host {
        Host::Pi => &[],
        Host::Claude => &["PreToolUse", "SessionStart", "SessionEnd"],
        Host::Codex => &["PreToolUse", "PermissionRequest", "SessionStart"],
        Host::Gemini => &["BeforeTool", "SessionStart", "SessionEnd"],
    }
}

fn handler(host: Host, event: &str, command: &HookCommand) -> Value {
    let seconds = if event.starts_with("Session") { SESSION_SECONDS } else { TOOL_SECONDS };
    let command = command.text(host);
    match (host, event) {
        // Gemini CLI gives bash a socket as its input, so a top-level bash reads `~/.bashrc` as if under ssh.
        // One line printed there, or by `BASH_ENV`, would spoil the reply, and a denied call would run.
        (Host::Gemini, _) => json!({
            "type": "command", "name": GEMINI_NAME, "command": command, "timeout": seconds * 1000,
            "env": { "SHLVL": "1", "BASH_ENV": "" },
        }),
        (Host::Claude, "PreToolUse") => {
            json!({ "type": "command", "command": command, "timeout": seconds, "onFailure": "block" })
        }
        _ => json!({ "type": "command", "command": command, "timeout": seconds }),
    }
}

/// A handler of ours in a settings file.
pub(super) struct Entry {
    pub event: &'static str,
    /// The index of its group, and its index in that group.
    pub position: (usize, usize),
    pub matcher: Option<Value>,
    pub command: HookCommand,
    pub handler: Value,
    node: CstObject,
    group: CstObject,
}

impl Entry {
    fn matches_everything(&self) -> bool {
        self.matcher.as_ref().is_none_or(|matcher| matches!(matcher.as_str(), Some("" | "*" | ".*")))
    }

    /// Whether it is as `init` writes it. Any other form might let a call through.
    pub(super) fn is_intact(&self, host: Host) -> bool {
        self.matches_everything() && self.handler == handler(host, self.event, &self.command)
    }

    fn remove(self, host: Host) {
        self.node.remove();
        let is_empty = self.group.array_value("hooks").is_some_and(|hooks| hooks.elements().is_empty());
        // Codex trusts a hook by its position, so the groups after this one must not move.
        let holds_a_place =
            host == Host::Codex && self.group.next_siblings().any(|node| node.as_object().is_some());
        if is_empty && !holds_a_place {
            self.group.remove();
        }
    }
}

fn groups(settings: &Settings, event: &str) -> Result<Option<CstArray>> {
    refuse_repeated_key(&settings.root, "hooks")?;
    let Some(hooks) = settings.root.get("hooks") else { return Ok(None) };
    let hooks = hooks.object_value().context("its `hooks` is not an object")?;
    refuse_repeated_key(&hooks, event)?;
    let list = |found: jsonc_parser::cst::CstObjectProp| {
        found.array_value().with_context(|| format!("its `hooks.{event}` is not a list"))
    };
    hooks.get(event).map(list).transpose()
}

fn objects(list: Option<CstArray>) -> impl Iterator<Item = (usize, CstObject)> {
    let elements = list.map(|list| list.elements()).unwrap_or_default();
    elements.into_iter().enumerate().filter_map(|(index, node)| Some((index, node.as_object()?)))
}

pub(super) fn entries(host: Host, settings: &Settings, event: &'static str) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for (group_index, group) in objects(groups(settings, event)?) {
        for (index, node) in objects(group.array_value("hooks")) {
            let handler = node.to_serde_value().unwrap_or_default();
            if let Some(command) = handler["command"].as_str().and_then(|text| HookCommand::parse(host, text))
            {
                let matcher = group.get("matcher").and_then(|matcher| matcher.to_serde_value());
                let (position, group) = ((group_index, index), group.clone());
                entries.push(Entry { event, position, matcher, command, handler, node, group });
            }
        }
    }
    Ok(entries)
}

pub(super) fn install(host: Host, path: &Path, binary: &str) -> Result<Vec<Change>> {
    edit(host, path, |settings| {
        events(host).iter().try_for_each(|event| install_event(host, settings, event, binary))?;
        Ok(true)
    })
}

fn install_event(host: Host, settings: &Settings, event: &'static str, binary: &str) -> Result<()> {
    let mut found = entries(host, settings, event)?;
    let flags = found.first().map(|entry| entry.command.flags.clone()).unwrap_or_default();
    let wanted = handler(host, event, &HookCommand { binary: binary.to_owned(), flags });
    match found.iter().position(Entry::matches_everything).map(|index| found.remove(index)) {
        Some(entry) if entry.handler == wanted => {}
        Some(entry) => drop(entry.node.replace_with(input(&wanted))),
        None => {
            let group = json!({ "matcher": "*", "hooks": [wanted] });
            settings.root.object_value_or_set("hooks").array_value_or_set(event).append(input(&group));
        }
    }
    found.into_iter().rev().for_each(|entry| entry.remove(host));
    Ok(())
}

pub(super) fn uninstall(host: Host, path: &Path) -> Result<Vec<Change>> {
    edit(host, path, |settings| {
        let mut changed = false;
        for event in events(host) {
            for entry in entries(host, settings, event)?.into_iter().rev() {
                entry.remove(host);
                remove_emptied(settings, event);
                changed = true;
            }
        }
        Ok(changed)
    })
}

fn remove_emptied(settings: &Settings, event: &str) -> Option<()> {
    let hooks = settings.root.object_value("hooks")?;
    if hooks.array_value(event)?.elements().is_empty() {
        hooks.get(event)?.remove();
    }
    if hooks.properties().is_empty() {
        settings.root.get("hooks")?.remove();
    }
    Some(())
}

/// `change` says whether its result is to be written.
fn edit(host: Host, path: &Path, change: impl FnOnce(&Settings) -> Result<bool>) -> Result<Vec<Change>> {
    let edited = Settings::read(host, path)
        .and_then(|settings| Ok(change(&settings)?.then(|| settings.edited()).flatten()))
        .with_context(|| format!("left {} as it is", path.display()))?;
    Ok(edited.map(|text| Change::Write(path.to_owned(), text)).into_iter().collect())
}
