//! The settings that describe programs and tools.

use sayso_domain::{CommandEffects, Direction, Effect, EffectKind, Settings, ShellTool, closest};
use serde_json::{Value as Json, json};

use super::{text, texts, texts_schema};
use crate::policy::document::{Document, Node, Value};
use crate::policy::permission::{effect_fix, effect_names};
use crate::policy::schema_parts::{closed, map_of, reference};

/// The words of `commandEffects` that say what is done to the operands.
const DIRECTIONS: [&str; 2] = ["read", "write"];

pub(super) fn command_wrappers(node: &Node, document: &mut Document<'_>, settings: &mut Settings) {
    let Some(patterns) = texts(node, document) else { return };
    let names_program = |pattern: &str| {
        pattern.strip_suffix(" *").is_some_and(|words| !words.trim_matches([' ', '*']).is_empty())
    };
    if let Some(bad) = patterns.iter().find(|pattern| !names_program(pattern)) {
        let fix = "name the program and end with \" *\", as in \"uv run *\"";
        document.error(&node.range, format!("`{bad}` is not a wrapper"), fix);
    }
    settings.command_wrappers = Some(patterns);
}

pub(super) fn shell_tools(node: &Node, document: &mut Document<'_>, settings: &mut Settings) {
    for (entry, _) in document.members(node, "shellTools") {
        if let Some(tool) = shell_tool(&entry.node, document) {
            settings.shell_tools.insert(entry.key.clone(), tool);
        }
    }
}

fn shell_tool(node: &Node, document: &mut Document<'_>) -> Option<ShellTool> {
    let mut command = None;
    let mut workdir = None;
    for (field, _) in document.members(node, "a shell tool") {
        match field.key.as_str() {
            "commandArgument" => command = text(&field.node, document),
            "workdirArgument" => workdir = text(&field.node, document).map(str::to_owned),
            _ => document.unknown_key(field, ["commandArgument", "workdirArgument"]),
        }
    }
    if command.is_none() {
        let fix = "name the argument that holds the command";
        document.error(&node.range, "a shell tool needs `commandArgument`", fix);
    }
    command.map(|command| ShellTool::new(command, workdir))
}

pub(super) fn shell_tools_schema() -> Json {
    map_of(closed(
        json!({ "commandArgument": { "type": "string" }, "workdirArgument": { "type": "string" } }),
    ))
}

pub(super) fn command_effects(node: &Node, document: &mut Document<'_>, settings: &mut Settings) {
    for (entry, _) in document.members(node, "commandEffects") {
        settings.command_effects.insert(entry.key.clone(), command(&entry.node, document));
    }
}

fn command(node: &Node, document: &mut Document<'_>) -> CommandEffects {
    let mut declared = CommandEffects::default();
    if !matches!(node.value, Value::Map(_)) {
        effects(node, document, &mut declared);
        return declared;
    }
    for (field, _) in document.members(node, "a command") {
        match field.key.as_str() {
            "effects" => effects(&field.node, document, &mut declared),
            "unlessOption" => declared.unless_option = texts(&field.node, document).unwrap_or_default(),
            "subcommands" => {
                for (subcommand, _) in document.members(&field.node, "`subcommands`") {
                    declared.subcommands.insert(subcommand.key.clone(), command(&subcommand.node, document));
                }
            }
            _ => document.unknown_key(field, ["effects", "unlessOption", "subcommands"]),
        }
    }
    declared
}

/// Reads one word or a list: directions for the operands, and effects for the rules on `effect`.
fn effects(node: &Node, document: &mut Document<'_>, declared: &mut CommandEffects) {
    let Some(words) = node.text().map(|word| vec![word.to_owned()]).or_else(|| texts(node, document)) else {
        return;
    };
    let known = || effect_names().chain(DIRECTIONS);
    if let Some(bad) = words.iter().find(|word| known().all(|known| known != *word)) {
        let fix = match closest(bad, known()) {
            None => format!("write \"read\" or \"write\" for the operands; {}", effect_fix(None)),
            meant => effect_fix(meant),
        };
        return document.error(&node.range, format!("unknown effect `{bad}`"), fix);
    }
    declared.kinds = words.iter().filter_map(|word| EffectKind::from_word(word)).collect();
    declared.effect = match DIRECTIONS.map(|direction| words.iter().any(|word| word == direction)) {
        [true, true] => Some(Effect::Files(Direction::Both)),
        [true, false] => Some(Effect::Files(Direction::Read)),
        [false, true] => Some(Effect::Files(Direction::Write)),
        [false, false] if words.is_empty() => Some(Effect::NoFiles),
        // An effect alone says nothing about the operands, which still meet the rules on paths.
        [false, false] => None,
    };
}

pub(super) fn command_effects_schema() -> Json {
    map_of(reference("command"))
}

/// The parts of the schema that `commandEffects` refers to, by name.
pub(in crate::policy) fn command_definitions() -> [(&'static str, Json); 2] {
    let word = json!({ "enum": DIRECTIONS.into_iter().chain(effect_names()).collect::<Vec<_>>() });
    let command = closed(json!({
        "effects": reference("effects"),
        "unlessOption": texts_schema(),
        "subcommands": map_of(reference("command")),
    }));
    [
        ("effects", json!({ "anyOf": [word, { "type": "array", "items": word }] })),
        ("command", json!({ "anyOf": [reference("effects"), command] })),
    ]
}
