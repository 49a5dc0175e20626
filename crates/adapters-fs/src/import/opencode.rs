//! OpenCode's `permission` map and its later `permissions` list. The last matching rule wins, as here.

use std::io;
use std::path::PathBuf;

use sayso_domain::surface::{self, BASH, EXTERNAL, MCP, PATH, SKILL, TASK, UNREADABLE, WEBFETCH};
use sayso_domain::{Action, Rule, pattern_matches};
use serde_json::Value;

use super::agent_file::{AgentFile, agent_name};
use super::commands;
use super::draft::{Draft, Drafts};
use super::settings::{invalid, members, read_object};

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
    ("task", &[TASK], true),
    ("subagent", &[TASK], true),
    ("doom_loop", &[], false),
];

pub(super) fn import(files: &[PathBuf]) -> io::Result<Drafts> {
    let mut config = Value::Null;
    for file in files.iter().filter(|file| agent_name(file).is_none()) {
        let own = read_object(file)?;
        for section in agents(&own).map(|(_, agent)| agent).chain([&own]) {
            rules(section).map_err(|why| invalid(file, why))?;
        }
        merge(&mut config, own);
    }
    let mut drafts = Drafts::default();
    add(&rules(&config).map_err(io::Error::other)?, &mut drafts.common);
    for (name, agent) in agents(&config) {
        add(&rules(agent).map_err(io::Error::other)?, drafts.agents.entry(name.to_owned()).or_default());
    }
    for (file, name) in files.iter().filter_map(|file| Some((file, agent_name(file)?))) {
        add(&agent_rules(&AgentFile::read(file)?)?, drafts.agents.entry(name.to_owned()).or_default());
    }
    let policies = &config["policies"];
    if !matches!(policies, Value::Null) {
        let surfaces: Vec<&str> = our_surfaces().chain([MCP]).collect();
        let written = format!("policies: {policies}");
        drafts.common.tighten_fallback(Action::Ask);
        drafts.common.give_up(&written, Action::Deny, &surfaces, "this list is not understood");
    }
    Ok(drafts)
}

/// Merges objects by key and joins lists. Anything else is replaced.
fn merge(earlier: &mut Value, later: Value) {
    match (earlier, later) {
        (Value::Object(members), Value::Object(later)) => {
            later
                .into_iter()
                .for_each(|(key, value)| merge(members.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(items), Value::Array(later)) => items.extend(later),
        (earlier, later) => *earlier = later,
    }
}

fn our_surfaces() -> impl Iterator<Item = &'static str> {
    PERMISSIONS.iter().flat_map(|(_, surfaces, _)| surfaces.iter().copied())
}

fn agents(config: &Value) -> impl Iterator<Item = (&str, &Value)> {
    ["agent", "agents"].into_iter().flat_map(|key| members(&config[key]))
}

fn add(rules: &[Rule], draft: &mut Draft) {
    rules.iter().for_each(|written| rule(&written.surface, &written.pattern, written.action, draft));
    // There, a redirect is part of the command's text, so only an open-ended allow covers one.
    let has_closed_allow = draft.allows_on(BASH).any(|rule| !rule.pattern.ends_with('*'));
    draft.redirects_as_writes |= has_closed_allow;
}

/// What makes a list of rules unreadable.
#[derive(Debug, thiserror::Error)]
enum Malformed {
    #[error(r#"{0} is not "allow", "ask" or "deny""#)]
    Action(Value),
    #[error("`permissions` is not a list")]
    List,
    #[error("{0} has no `{1}`")]
    Entry(Value, &'static str),
}

/// The rule for an entry of the older `tools` map.
fn tool_switch(tool: &str, is_on: bool) -> Rule {
    let name = if matches!(tool, "write" | "patch" | "multiedit") { "edit" } else { tool };
    Rule::new(name, "*", if is_on { Action::Allow } else { Action::Deny })
}

fn agent_rules(file: &AgentFile<'_>) -> io::Result<Vec<Rule>> {
    let switches = file.list("tools").unwrap_or_default();
    let switches = switches.iter().filter_map(|entry| entry.rsplit_once(':'));
    let switches =
        switches.map(|(tool, on)| tool_switch(tool.trim_matches(['"', '\'', ' ']), on.trim() == "true"));
    Ok(switches.chain(file.permission()?).collect())
}

/// The rules in order, each with its permission in place of a surface.
fn rules(config: &Value) -> Result<Vec<Rule>, Malformed> {
    let action = |value: &Value| {
        value.as_str().and_then(Action::from_word).ok_or_else(|| Malformed::Action(value.clone()))
    };
    let switches = members(&config["tools"]);
    let mut rules: Vec<Rule> =
        switches.map(|(tool, on)| tool_switch(tool, matches!(on, Value::Bool(true)))).collect();
    let permission = &config["permission"];
    if !matches!(permission, Value::Null | Value::Object(_)) {
        rules.push(Rule::fallback(action(permission)?));
    }
    for (name, value) in members(permission) {
        if !matches!(value, Value::Object(_)) {
            rules.push(Rule::new(name, "*", action(value)?));
        }
        for (pattern, value) in members(value) {
            rules.push(Rule::new(name, pattern, action(value)?));
        }
    }
    let entries = match &config["permissions"] {
        Value::Null => &[][..],
        Value::Array(entries) => entries,
        _ => return Err(Malformed::List),
    };
    for entry in entries {
        let field =
            |name: &'static str| entry[name].as_str().ok_or_else(|| Malformed::Entry(entry.clone(), name));
        rules.push(Rule::new(field("action")?, field("resource")?, action(&entry["effect"])?));
    }
    Ok(rules)
}

fn rule(name: &str, pattern: &str, action: Action, draft: &mut Draft) {
    let text = format!("{name} \"{pattern}\": {action}");
    let is_catch_all = !pattern.is_empty() && pattern.bytes().all(|byte| byte == b'*');
    let pattern = if is_catch_all { "*" } else { pattern };
    if name == "*" && is_catch_all {
        return draft.start_over(action);
    }
    if pattern.is_empty() {
        return draft.omit(text, "an empty pattern matches nothing, so it is left out");
    }
    // OpenCode has only `edit`, but people write this too, and mean it.
    if name == "write" && action != Action::Allow {
        return draft.add(name, &pattern.replace('\\', "/"), action);
    }
    let known: Vec<_> = PERMISSIONS.into_iter().filter(|(known, ..)| pattern_matches(name, known)).collect();
    for &(_, surfaces, same_patterns) in &known {
        match surfaces {
            [] => draft.give_up(&text, action, &[], "there is no such check here"),
            _ if !same_patterns && !is_catch_all => {
                draft.give_up(&text, action, surfaces, "rules here cannot match this argument")
            }
            [WEBFETCH] if action == Action::Allow && !is_catch_all && !pattern.contains("://") => {
                draft.give_up(&text, action, &[], "here it would also match a host name");
            }
            [BASH] => commands::add(&text, pattern, action, draft),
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
    let ours = our_surfaces().chain([MCP, PATH, UNREADABLE, surface::EFFECT, surface::NETWORK]);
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
        draft.tighten_fallback(Action::Ask);
    }
    let surfaces = if is_taken { vec![MCP] } else { vec![MCP, name] };
    draft.give_up(text, action, &surfaces, "for tools that are not built in, rules here cannot match this");
}
