//! Claude Code's `permissions`. The strictest rule of all files wins.

use std::io;
use std::path::{Path, PathBuf};

use sayso_domain::surface::{
    BASH, EXTERNAL, EXTERNAL_READ, MCP, PATH_READ, PATH_WRITE, SKILL, TASK, WEBFETCH,
};
use sayso_domain::{Action, pattern_matches};
use serde_json::Value;

use super::agent_file::{AgentFile, agent_name};
use super::claude_paths::Anchors;
use super::draft::{Draft, Drafts, READERS, WRITERS};
use super::settings::{invalid, members, read_object, texts};
use super::{claude_sandbox, commands};
use crate::environment::Folders;
use crate::files::path_text;

/// Each tool, and the surfaces that a rule on the whole tool stands for.
const TOOLS: [(&str, &[&str]); 13] = [
    ("PowerShell", &["powershell"]),
    ("Bash", &[BASH]),
    ("Read", READERS),
    ("Edit", WRITERS),
    ("Write", &["write"]),
    ("Grep", &["grep"]),
    ("Glob", &["find"]),
    ("LS", &["ls"]),
    ("WebFetch", &[WEBFETCH]),
    ("WebSearch", &["websearch"]),
    ("Skill", &[SKILL]),
    ("Agent", &[TASK]),
    ("Task", &[TASK]),
];

/// Tools that share a surface with another, which an allow for them must not open.
const SHARING_TOOLS: [(&str, &[&str]); 3] =
    [("Monitor", &[BASH]), ("NotebookEdit", &["edit"]), ("MultiEdit", &["edit"])];

const PARAMETERS: &str = "run_in_background timeout description dangerouslyDisableSandbox limit offset pages \
     replace_all model isolation";

pub(super) fn import(files: &[PathBuf], root: &Path, folders: Option<&Folders>) -> io::Result<Drafts> {
    let mut drafts = Drafts::default();
    for file in files {
        let anchors = Anchors::new(file, root, folders);
        match agent_name(file) {
            Some(name) => {
                let own = drafts.agents.entry(name.to_owned()).or_default();
                agent_tools(&AgentFile::read(file)?, &anchors, own);
            }
            None => permissions(file, root, &anchors, &mut drafts.common)?,
        }
    }
    let draft = &mut drafts.common;
    anchor_wildcards(draft, root);
    // There, no prefix rule covers these.
    if draft.allows_on(BASH).any(|it| !it.is_catch_all() && pattern_matches(&it.pattern, "find . -delete x"))
    {
        draft.add(BASH, "find * -delete *", Action::Ask);
        draft.add(BASH, "find * -exec* *", Action::Ask);
    }
    draft.strictest_last();
    draft.free_tools = READERS;
    let allows_commands = draft.allows_on(BASH).next().is_some();
    draft.redirects_as_writes = allows_commands;
    if allows_commands {
        let why = "Claude Code's mode decides whether an allowed command may write with `>`, \
            so here the rules on `write` do";
        draft.omit("redirects", why);
    }
    Ok(drafts)
}

fn permissions(file: &Path, root: &Path, anchors: &Anchors, draft: &mut Draft) -> io::Result<()> {
    let settings = read_object(file)?;
    claude_sandbox::import(&settings["sandbox"], file, draft)?;
    let permissions = &settings["permissions"];
    if !matches!(permissions, Value::Null | Value::Object(_)) {
        return Err(invalid(file, "`permissions` is not an object"));
    }
    for (key, value) in members(permissions) {
        let list =
            || texts(value).ok_or_else(|| invalid(file, format_args!("`{key}` is not a list of strings")));
        match (Action::from_word(key), key, value.as_str()) {
            (Some(action), ..) => {
                list()?.into_iter().for_each(|text| rule(text.trim(), action, anchors, draft))
            }
            (_, "additionalDirectories", _) => list()?.into_iter().for_each(|it| directory(it, root, draft)),
            (_, "defaultMode", Some("default" | "manual")) => {}
            (_, "defaultMode", Some("dontAsk")) => draft.fallback = Some(Action::Deny),
            _ => draft.omit(format!("{key}: {value}"), "a policy has no such setting, so it is left out"),
        }
    }
    Ok(())
}

/// An agent file takes tools away, and allows nothing.
fn agent_tools(file: &AgentFile<'_>, anchors: &Anchors, draft: &mut Draft) {
    if let Some(kept) = file.list("tools").filter(|kept| !kept.is_empty() && !kept.contains(&"*")) {
        let is_kept = |tool: &str| kept.iter().any(|entry| entry.split('(').next() == Some(tool));
        // The first surface is the tool's own. The others are reached by its rules.
        let own_surfaces = TOOLS.iter().map(|(tool, surfaces)| (*tool, surfaces[0]));
        for (_, surface) in own_surfaces.clone() {
            if !own_surfaces.clone().any(|(tool, same)| same == surface && is_kept(tool)) {
                draft.add(surface, "*", Action::Deny);
            }
        }
        if !kept.iter().any(|entry| entry.starts_with("mcp__")) {
            draft.add(MCP, "*", Action::Deny);
        }
    }
    for entry in file.list("disallowedTools").unwrap_or_default() {
        rule(entry, Action::Deny, anchors, draft);
    }
}

/// `*.md` means files of the project. Here it would also match those in any folder that is opened.
fn anchor_wildcards(draft: &mut Draft, root: &Path) {
    if draft.rules.iter().any(|rule| rule.surface.starts_with(EXTERNAL) && rule.action == Action::Allow) {
        for rule in &mut draft.rules {
            let is_file_tool = READERS.iter().chain(WRITERS).any(|tool| *tool == rule.surface);
            if is_file_tool
                && rule.action == Action::Allow
                && rule.pattern.starts_with('*')
                && rule.pattern != "*"
            {
                rule.pattern = format!("{}/{}", path_text(root), rule.pattern.trim_start_matches("**/"));
            }
        }
    }
}

fn directory(folder: &str, root: &Path, draft: &mut Draft) {
    if folder.is_empty() || folder.contains(['*', '?']) {
        return draft.give_up(folder, Action::Allow, &[], "its name would be a wildcard here");
    }
    let mut absolute = if folder.starts_with('~') { PathBuf::new() } else { root.to_owned() };
    for part in Path::new(folder).components() {
        match part {
            std::path::Component::ParentDir if absolute != Path::new("~") => _ = absolute.pop(),
            std::path::Component::CurDir => {}
            name => absolute.push(name),
        }
    }
    draft.add(EXTERNAL, &format!("{}/*", path_text(&absolute).trim_end_matches('/')), Action::Allow);
}

fn rule(text: &str, action: Action, anchors: &Anchors, draft: &mut Draft) {
    let (tool, specifier) =
        text.split_once('(').map_or((text, None), |(tool, rest)| (tool.trim(), Some(rest)));
    let tools = || TOOLS.into_iter().chain(SHARING_TOOLS.into_iter().filter(|_| action != Action::Allow));
    let mut surfaces: Vec<&str> =
        tools().filter(|(name, _)| pattern_matches(tool, name)).flat_map(|it| it.1).copied().collect();
    surfaces.extend(tool.starts_with("mcp__").then_some(MCP));
    let specifier = match specifier.map(|rest| rest.strip_suffix(')').map(str::trim)) {
        Some(None) => return draft.give_up(text, action, &surfaces, "its bracket is not closed"),
        None | Some(Some("" | "*")) => return whole_tool(text, tool, action, &surfaces, draft),
        Some(Some(specifier)) => specifier,
    };
    let parameter = specifier.split_once(':').map(|(name, _)| name.trim());
    if parameter.is_some_and(|name| PARAMETERS.split(' ').any(|known| known == name))
        && !text.starts_with("Bash(timeout:*")
    {
        return draft.give_up(text, action, &surfaces, "rules here do not match a tool's other arguments");
    }
    let specifier = &specifier.replace(r"\(", "(").replace(r"\)", ")");
    match (tool, action) {
        ("Bash" | "Skill" | "Agent" | "Task", Action::Allow) if specifier.contains('?') => {
            draft.give_up(text, action, &[], "its `?` would be a wildcard here");
        }
        ("Bash", _) | ("Monitor", Action::Ask | Action::Deny) => command(text, specifier, action, draft),
        ("Skill", _) => draft.add(SKILL, &with_open_end(specifier), action),
        ("Agent" | "Task", _) => draft.add(TASK, specifier, action),
        ("WebFetch", _) if parameter == Some("domain") => domain(text, specifier, action, draft),
        ("Read" | "Edit", _) => {
            path(text, tool == "Edit", anchors.patterns(specifier, action), action, draft)
        }
        ("Write" | "NotebookEdit" | "MultiEdit" | "Glob", Action::Allow) => {
            draft.give_up(text, action, &[], "Claude Code never uses a path rule on this tool");
        }
        ("Write" | "NotebookEdit" | "MultiEdit" | "Glob" | "Grep", Action::Ask | Action::Deny) => {
            draft.omit(text, "Claude Code does not use a path rule on this tool, but here it holds");
            path(text, !tool.starts_with('G'), anchors.patterns(specifier, action), action, draft);
        }
        _ => {
            surfaces.extend((surfaces.is_empty() && tool.starts_with(char::is_uppercase)).then_some(tool));
            draft.give_up(text, action, &surfaces, "rules here cannot match this argument");
        }
    }
}

fn whole_tool(text: &str, tool: &str, action: Action, surfaces: &[&str], draft: &mut Draft) {
    let server = tool.strip_prefix("mcp__").map(|rest| rest.split("__").next().unwrap_or(rest));
    if action == Action::Allow && (server.unwrap_or(tool).contains('*') || tool.contains('?')) {
        return draft.give_up(text, action, &[], "Claude Code ignores this wildcard in an allow");
    }
    if let Some(server) = server {
        let is_whole_server = tool.len() == "mcp__".len() + server.len() && !server.ends_with('*');
        return draft.add(MCP, &format!("{tool}{}", if is_whole_server { "__*" } else { "" }), action);
    }
    surfaces.iter().for_each(|surface| draft.add(surface, "*", action));
    if tool.contains('*') {
        draft.add(MCP, tool, action);
        draft.tighten_fallback(if tool == "*" { action } else { Action::Ask });
    } else if surfaces.is_empty() {
        let is_name = !tool.is_empty() && tool.chars().all(char::is_alphanumeric);
        // Any other tool is judged under its own name.
        let is_own =
            is_name && tool.starts_with(char::is_uppercase) && SHARING_TOOLS.iter().all(|it| it.0 != tool);
        if is_own {
            draft.add(tool, "*", action)
        } else {
            draft.give_up(text, action, &[], "no surface stands for this tool alone")
        }
    }
}

/// A final `:*` means the same as ` *`.
fn with_open_end(specifier: &str) -> String {
    specifier
        .strip_suffix(":*")
        .map_or_else(|| specifier.to_owned(), |start| format!("{} *", start.trim_end()))
}

fn command(text: &str, specifier: &str, action: Action, draft: &mut Draft) {
    let pieces: Vec<&str> = specifier.split(r"\\").collect();
    if action == Action::Allow && pieces.iter().any(|piece| piece.contains(r"\*")) {
        return draft.give_up(text, action, &[], "its `\\*` would be a wildcard here");
    }
    let specifier = pieces.iter().map(|piece| piece.replace(r"\*", "*")).collect::<Vec<_>>().join(r"\");
    let is_stem = |start: &&str| {
        let last_word = start.rsplit(' ').next().unwrap_or(start);
        last_word.ends_with(['-', '_', ':', '=', '/']) && last_word.contains(char::is_alphanumeric)
    };
    match specifier.strip_suffix(":*").filter(is_stem) {
        Some(stem) if action != Action::Allow => commands::add(text, &format!("{stem}*"), action, draft),
        Some(stem) => {
            draft.omit(text, format!("`:*` starts a new word, so for longer words you need \"{stem}*\""));
            commands::add(text, &with_open_end(&specifier), action, draft);
        }
        None => commands::add(text, &with_open_end(&specifier), action, draft),
    }
}

fn domain(text: &str, specifier: &str, action: Action, draft: &mut Draft) {
    let host =
        specifier.split_once(':').map_or("", |(_, host)| host).trim().trim_end_matches('.').to_lowercase();
    let is_exact = host == "*" || !host.trim_start_matches("*.").contains(['*', '?', '/']);
    if host.is_empty() || (action == Action::Allow && !is_exact) {
        return draft.give_up(text, action, &[WEBFETCH], "a `*` here does not stop at a dot");
    }
    draft.add(WEBFETCH, &host, action);
}

fn path(text: &str, edits: bool, patterns: Result<Vec<String>, &str>, action: Action, draft: &mut Draft) {
    let tools = if edits { WRITERS } else { READERS };
    let patterns = match patterns {
        Ok(patterns) => patterns,
        Err(why) => return draft.give_up(text, action, &[], why),
    };
    for pattern in patterns {
        let is_outside = pattern.starts_with(['/', '~']);
        // A refusal goes on the path surfaces, so that it holds for commands too.
        let surfaces = match (action, edits) {
            (Action::Allow, true) if is_outside => [tools, &[EXTERNAL]].concat(),
            (Action::Allow, false) if is_outside => [tools, &[EXTERNAL_READ]].concat(),
            (Action::Allow, _) => tools.to_vec(),
            (_, true) => vec![PATH_WRITE],
            (Action::Ask, false) => vec![PATH_READ],
            (Action::Deny, false) => vec![PATH_READ, PATH_WRITE],
        };
        surfaces.into_iter().for_each(|surface| draft.add(surface, &pattern, action));
    }
}
