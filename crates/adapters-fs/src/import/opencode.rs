//! OpenCode's `permission` map and its later `permissions` list. The last matching rule wins, as here.

use std::io;
use std::path::PathBuf;

use sayso_domain::surface::{self, BASH, EXTERNAL, MCP, PATH, PATH_WRITE, SKILL, UNREADABLE, WEBFETCH};
use sayso_domain::{Action, pattern_matches};
use serde_json::Value;

use super::draft::Draft;
use super::settings::{invalid, read_object};

/// Each permission, its surfaces, and whether its patterns match the same thing here.
const PERMISSIONS: [(&str, &[&str], bool); 14] = [
    ("bash", &[BASH], true),
    ("shell", &[BASH], true),
    ("read", &["read"], true),
    ("edit", &["edit", "write"], true),
    ("list", &["ls"], true),
    ("skill", &[SKILL], true),
    ("webfetch", &[WEBFETCH], true),
    ("external_directory", &[EXTERNAL], true),
    ("glob", &["find"], false),
    ("grep", &["grep"], false),
    ("websearch", &["websearch"], false),
    ("task", &["task"], false),
    ("subagent", &["task"], false),
    ("doom_loop", &[], false),
];

pub(super) fn import(files: &[PathBuf]) -> io::Result<Draft> {
    let mut config = Value::Null;
    for file in files {
        let own = read_object(file)?;
        rules(&own).map_err(|why| invalid(file, why))?;
        merge(&mut config, own);
    }
    let mut draft = Draft::new();
    for (name, pattern, action) in rules(&config).map_err(io::Error::other)? {
        rule(name, pattern, action, &mut draft);
    }
    for (name, agent) in ["agent", "agents"].into_iter().filter_map(|key| config[key].as_object()).flatten() {
        if ["permission", "permissions", "tools"].iter().any(|key| agent.get(key).is_some()) {
            draft.omit(
                format!("agent {name}"),
                format!("an agent's own rules belong in .sayso/agents/{name}.md"),
            );
        }
    }
    if let Some(policies) = config.get("policies") {
        let surfaces: Vec<&str> = PERMISSIONS.iter().flat_map(|it| it.1).copied().chain([MCP]).collect();
        draft.fallback = draft.fallback.max(Action::Ask);
        draft.give_up(
            &format!("policies: {policies}"),
            Action::Deny,
            &surfaces,
            "this list is not understood",
        );
    }
    // There, a redirect is part of the command's text, so only an open-ended allow covers one.
    let is_closed = |pattern: &str| !pattern.ends_with('*');
    if draft
        .rules
        .iter()
        .any(|rule| rule.surface == BASH && rule.action == Action::Allow && is_closed(&rule.pattern))
    {
        draft.guard_redirects();
    }
    Ok(draft)
}

fn merge(into: &mut Value, later: Value) {
    match (into, later) {
        (Value::Object(into), Value::Object(later)) => {
            later.into_iter().for_each(|(key, value)| merge(into.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(into), Value::Array(later)) => into.extend(later),
        (into, later) => *into = later,
    }
}

/// Each rule's permission, pattern and action, in order.
fn rules(config: &Value) -> Result<Vec<(&str, &str, Action)>, String> {
    let action = |value: &Value| {
        value
            .as_str()
            .and_then(Action::from_word)
            .ok_or_else(|| format!("{value} is not \"allow\", \"ask\" or \"deny\""))
    };
    let mut rules = Vec::new();
    for (tool, enabled) in config["tools"].as_object().into_iter().flatten() {
        let name = if matches!(tool.as_str(), "write" | "patch" | "multiedit") { "edit" } else { tool };
        rules.push((name, "*", if enabled == true { Action::Allow } else { Action::Deny }));
    }
    match &config["permission"] {
        Value::Null => {}
        Value::Object(permissions) => {
            for (name, value) in permissions {
                let patterns =
                    value.as_object().into_iter().flatten().map(|(pattern, value)| (pattern.as_str(), value));
                for (pattern, value) in patterns.chain((!value.is_object()).then_some(("*", value))) {
                    rules.push((name, pattern, action(value)?));
                }
            }
        }
        whole => rules.push(("*", "*", action(whole)?)),
    }
    if let Some(list) = config.get("permissions") {
        for entry in list.as_array().ok_or("`permissions` is not a list")? {
            let field = |name: &str| entry[name].as_str().ok_or_else(|| format!("{entry} has no `{name}`"));
            rules.push((field("action")?, field("resource")?, action(&entry["effect"])?));
        }
    }
    Ok(rules)
}

fn rule(name: &str, pattern: &str, action: Action, draft: &mut Draft) {
    let text = format!("{name} \"{pattern}\": {action}");
    let is_catch_all = !pattern.is_empty() && pattern.bytes().all(|byte| byte == b'*');
    let pattern = if is_catch_all { "*" } else { pattern };
    if name == "*" && is_catch_all {
        draft.rules.clear();
        draft.fallback = action;
        return;
    }
    if pattern.is_empty() {
        return draft.omit(text, "an empty pattern matches nothing, so it is left out");
    }
    let known: Vec<_> = PERMISSIONS.into_iter().filter(|(known, ..)| pattern_matches(name, known)).collect();
    for &(_, surfaces, same_patterns) in &known {
        match surfaces {
            [] => draft.give_up(&text, action, &[], "there is no such check here"),
            _ if !same_patterns && !is_catch_all => {
                draft.give_up(&text, action, surfaces, "rules here cannot match this argument")
            }
            [BASH] if action != Action::Allow && pattern.contains(['>', '<']) => {
                draft.give_up(
                    &text,
                    action,
                    &[if pattern.contains('>') { PATH_WRITE } else { BASH }],
                    "commands are matched without redirects",
                );
                draft.add(PATH_WRITE, "*", Action::Ask);
            }
            [WEBFETCH] if action == Action::Allow && !is_catch_all && !pattern.contains("://") => {
                draft.give_up(&text, action, &[], "here it would also match a host name");
            }
            [BASH] => draft.add(BASH, pattern, action),
            _ => surfaces.iter().for_each(|surface| draft.add(surface, &pattern.replace('\\', "/"), action)),
        }
    }
    let is_wild = name.contains(['*', '?']);
    if known.is_empty() || is_wild {
        other_tool(&text, name, is_catch_all, action, draft);
    }
}

/// An MCP tool, known as `server_tool`, or a plugin's.
fn other_tool(text: &str, name: &str, is_catch_all: bool, action: Action, draft: &mut Draft) {
    // As a surface, such a name would reach what it does not reach there.
    let ours = PERMISSIONS.iter().flat_map(|it| it.1).copied().chain([MCP, PATH, UNREADABLE]);
    let is_taken = name.trim().is_empty()
        || surface::family(name).is_some()
        || ours.chain(surface::DIRECTIONAL).any(|ours| pattern_matches(name, ours));
    if is_catch_all && (name.contains('_') || (name.contains(['*', '?']) && action != Action::Allow)) {
        draft.add(MCP, name, action);
    }
    if is_catch_all && !is_taken {
        return draft.add(name, "*", action);
    }
    if is_taken && action != Action::Allow {
        draft.fallback = draft.fallback.max(Action::Ask);
    }
    let surfaces = if is_taken { vec![MCP] } else { vec![MCP, name] };
    draft.give_up(text, action, &surfaces, "for tools that are not built in, rules here cannot match this");
}
