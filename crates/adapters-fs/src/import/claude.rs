//! Claude Code's `permissions`. The strictest rule of all files wins.

use std::io;
use std::path::{Path, PathBuf};

use sayso_domain::surface::{BASH, EXTERNAL, EXTERNAL_READ, MCP, PATH_READ, PATH_WRITE, SKILL, WEBFETCH};
use sayso_domain::{Action, pattern_matches};
use serde_json::Value;

use super::claude_paths::Anchors;
use super::draft::Draft;
use super::settings::{invalid, read_object};
use crate::environment::Folders;
use crate::files::path_text;

const READERS: &[&str] = &["read", "grep", "find", "ls"];
const WRITERS: &[&str] = &["edit", "write"];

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
    ("Agent", &["task"]),
    ("Task", &["task"]),
];

/// Tools that share a surface with another, which an allow for them must not open.
const SHARING_TOOLS: [(&str, &[&str]); 3] =
    [("Monitor", &[BASH]), ("NotebookEdit", &["edit"]), ("MultiEdit", &["edit"])];

const PARAMETERS: &str =
    "run_in_background timeout description dangerouslyDisableSandbox limit offset pages replace_all";

pub(super) fn import(files: &[PathBuf], root: &Path, folders: Option<&Folders>) -> io::Result<Draft> {
    let mut draft = Draft::new();
    for file in files {
        let settings = read_object(file)?;
        let anchors = Anchors::new(file, root, folders);
        let permissions = match &settings["permissions"] {
            Value::Null => continue,
            other => other.as_object().ok_or_else(|| invalid(file, "`permissions` is not an object"))?,
        };
        for (key, value) in permissions {
            let list = || {
                let texts = value
                    .as_array()
                    .and_then(|list| list.iter().map(Value::as_str).collect::<Option<Vec<_>>>());
                texts.ok_or_else(|| invalid(file, format_args!("`{key}` is not a list of strings")))
            };
            match (Action::from_word(key), key.as_str(), value.as_str()) {
                (Some(action), ..) => {
                    list()?.into_iter().for_each(|text| rule(text.trim(), action, &anchors, &mut draft))
                }
                (_, "additionalDirectories", _) => {
                    list()?.into_iter().for_each(|it| directory(it, root, &mut draft))
                }
                (_, "defaultMode", Some("default" | "manual")) => {}
                (_, "defaultMode", Some("dontAsk")) => draft.fallback = Action::Deny,
                _ => draft.omit(format!("{key}: {value}"), "a policy has no such setting, so it is left out"),
            }
        }
    }
    anchor_wildcards(&mut draft, root);
    let is_allowed = |command: &str| {
        let mut allows =
            draft.rules.iter().filter(|rule| rule.surface == BASH && rule.action == Action::Allow);
        allows.any(|rule| !rule.is_catch_all() && pattern_matches(&rule.pattern, command))
    };
    // There, no prefix rule covers these.
    if is_allowed("find . -delete x") {
        ["find * -delete *", "find * -exec* *"]
            .into_iter()
            .for_each(|pattern| draft.add(BASH, pattern, Action::Ask));
    }
    draft.strictest_last();
    if draft.rules.iter().any(|rule| rule.surface == BASH && rule.action == Action::Allow) {
        draft.guard_redirects();
    }
    Ok(draft)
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
    let prefix = specifier.strip_suffix(":*").map(|prefix| format!("{} *", prefix.trim_end()));
    let pattern = prefix.as_deref().unwrap_or(specifier);
    match (tool, action) {
        ("Bash" | "Skill", Action::Allow) if pattern.contains('?') => {
            draft.give_up(text, action, &[], "its `?` would be a wildcard here");
        }
        ("Bash", _) | ("Monitor", Action::Ask | Action::Deny) => command(text, pattern, action, draft),
        ("Skill", _) => draft.add(SKILL, pattern, action),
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
        draft.fallback = draft.fallback.max(if tool == "*" { action } else { Action::Ask });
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

fn command(text: &str, pattern: &str, action: Action, draft: &mut Draft) {
    let pattern = pattern.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let operator = pattern.find(['|', ';', '&', '>', '<', '\n']);
    let unquoted = operator.and_then(|at| pattern.get(..at)).filter(|first| !first.contains(['"', '\'']));
    let Some(first) = unquoted.map(str::trim) else { return draft.add(BASH, &pattern, action) };
    let why = "each command is matched by itself, without its redirects";
    if action == Action::Allow || first.trim_matches('*').is_empty() {
        return draft.give_up(text, action, &[BASH], why);
    }
    let first = format!("{} *", first.trim_end_matches(" *"));
    draft.omit(text, format!("{why}, so \"{first}\" asks"));
    draft.add(BASH, &first, Action::Ask);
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
            (Action::Allow, _) => {
                [tools, &[if edits { EXTERNAL } else { EXTERNAL_READ }][..usize::from(is_outside)]].concat()
            }
            (_, true) => vec![PATH_WRITE],
            (Action::Ask, false) => vec![PATH_READ],
            (Action::Deny, false) => vec![PATH_READ, PATH_WRITE],
        };
        surfaces.into_iter().for_each(|surface| draft.add(surface, &pattern, action));
    }
}
