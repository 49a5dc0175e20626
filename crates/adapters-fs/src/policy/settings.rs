//! The keys beside `permission`.

use std::time::Duration;

use sayso_authority::{DialogKeys, Preferences};
use sayso_domain::{CommandEffects, Direction, Effect, Settings, Severity, ShellTool, surface};

use super::document::{Document, Member, Node, Value};
use super::schema::{DIALOG_KEYS, Kind, MAX_LIST_LENGTH, SETTINGS};

/// Keys that the dialog uses for something else.
const RESERVED_KEYS: &str = "jkpaew";

/// A setting whose type has been checked.
#[derive(Debug, Clone)]
pub(super) enum Setting {
    Boolean(bool),
    Count(u64),
    Texts(Vec<String>),
    DialogKeys(DialogKeys),
}

/// Checks one top-level member. What concerns deciding goes into `settings`, and the rest is returned.
pub(super) fn read(
    member: &Member,
    document: &mut Document<'_>,
    settings: &mut Settings,
) -> Option<(&'static str, Setting)> {
    let Some((key, kind, _)) = SETTINGS.into_iter().find(|(key, ..)| *key == member.key) else {
        let is_surface =
            ["*", "read", "write", "edit", surface::BASH, surface::PATH, surface::MCP, surface::EXTERNAL]
                .contains(&member.key.as_str());
        if is_surface {
            document.error(
                &member.key_range,
                format!("unknown key `{}`", member.key),
                "move it inside \"permission\"",
            );
        } else {
            document.unknown_key(member, std::iter::once("permission").chain(SETTINGS.map(|(key, ..)| key)));
        }
        return None;
    };
    let node = &member.node;
    let setting = match (kind, &node.value) {
        (Kind::Text, Value::Text(_)) => return None,
        (Kind::Boolean, Value::Boolean(value)) => Setting::Boolean(*value),
        (Kind::Count, Value::Number(value)) if *value >= 0.0 => Setting::Count(*value as u64),
        (Kind::Texts, _) => Setting::Texts(texts(node, document)?),
        (Kind::DialogKeys, _) => Setting::DialogKeys(dialog_keys(node, document)),
        (Kind::ShellTools, _) => {
            let tools = document
                .members(node, key)
                .into_iter()
                .filter_map(|(tool, _)| Some((tool.key.clone(), shell_tool(&tool.node, document)?)));
            settings.shell_tools.extend(tools);
            return None;
        }
        (Kind::CommandEffects, _) => {
            settings.command_effects.extend(
                document
                    .members(node, key)
                    .into_iter()
                    .map(|(entry, _)| (entry.key.clone(), effects(&entry.node, document))),
            );
            return None;
        }
        (Kind::Text | Kind::Boolean | Kind::Count, _) => {
            let wanted = match kind {
                Kind::Boolean => "true or false, without quotes",
                Kind::Count => "a number that is not negative, without quotes",
                _ => "a string",
            };
            document.error(&node.range, format!("`{key}` has the wrong type"), format!("write {wanted}"));
            return None;
        }
    };
    match (key, &setting) {
        ("yoloMode", Setting::Boolean(on)) => settings.yolo = Some(*on),
        ("strictPaths", Setting::Boolean(on)) => settings.strict_paths = Some(*on),
        ("piInfrastructureReadPaths", Setting::Texts(paths)) => {
            settings.infrastructure_paths = Some(paths.clone())
        }
        ("commandWrappers", Setting::Texts(patterns)) => {
            if let Some(bad) = patterns.iter().find(|pattern| {
                pattern.strip_suffix(" *").is_none_or(|words| words.trim_matches([' ', '*']).is_empty())
            }) {
                document.error(
                    &node.range,
                    format!("`{bad}` is not a wrapper"),
                    "name the program and end with \" *\", as in \"uv run *\"",
                );
            }
            settings.command_wrappers = Some(patterns.clone());
        }
        _ => return Some((key, setting)),
    }
    None
}

pub(super) fn apply(key: &str, setting: &Setting, preferences: &mut Preferences) {
    match (key, setting.clone()) {
        ("authorizerChain", Setting::Texts(links)) => preferences.authorizer_chain = links,
        ("promptNotifications", Setting::Texts(signals)) => preferences.notifications = signals,
        ("forwardingTimeoutMs", Setting::Count(ms)) => {
            preferences.forwarding_timeout = Duration::from_millis(ms)
        }
        ("promptTimeoutMs", Setting::Count(ms)) => {
            preferences.prompt_timeout = (ms > 0).then(|| Duration::from_millis(ms))
        }
        ("reviewLogFieldMaxWidth", Setting::Count(width)) => {
            preferences.log_field_width = usize::try_from(width).unwrap_or(usize::MAX)
        }
        ("permissionReviewLog", Setting::Boolean(on)) => preferences.review_log = on,
        ("doublePressToConfirm", Setting::Boolean(on)) => preferences.double_press = on,
        (_, Setting::DialogKeys(keys)) => preferences.dialog_keys = keys,
        _ => {}
    }
}

fn text<'n>(node: &'n Node, document: &mut Document<'_>) -> Option<&'n str> {
    match &node.value {
        Value::Text(text) if !text.is_empty() => Some(text),
        _ => {
            document.error(&node.range, "this must be a string that is not empty", "put it in double quotes");
            None
        }
    }
}

fn texts(node: &Node, document: &mut Document<'_>) -> Option<Vec<String>> {
    match &node.value {
        Value::List(items) if items.len() <= MAX_LIST_LENGTH => {
            items.iter().map(|item| text(item, document).map(str::to_owned)).collect()
        }
        _ => {
            document.error(
                &node.range,
                format!("this must be a list of at most {MAX_LIST_LENGTH} strings"),
                "write it as [\"...\"]",
            );
            None
        }
    }
}

fn shell_tool(node: &Node, document: &mut Document<'_>) -> Option<ShellTool> {
    let (mut command, mut workdir) = (None, None);
    for (field, _) in document.members(node, "a shell tool") {
        match field.key.as_str() {
            "commandArgument" => command = text(&field.node, document),
            "workdirArgument" => workdir = text(&field.node, document).map(str::to_owned),
            _ => document.unknown_key(field, ["commandArgument", "workdirArgument"]),
        }
    }
    if command.is_none() {
        document.error(
            &node.range,
            "a shell tool needs `commandArgument`",
            "name the argument that holds the command",
        );
    }
    command.map(|command| ShellTool::new(command, workdir))
}

fn effects(node: &Node, document: &mut Document<'_>) -> CommandEffects {
    let mut declared = CommandEffects::default();
    if !matches!(node.value, Value::Map(_)) {
        declared.effect = effect(node, document);
        return declared;
    }
    for (field, _) in document.members(node, "a command") {
        match field.key.as_str() {
            "effects" => declared.effect = effect(&field.node, document),
            "unlessOption" => declared.unless_option = texts(&field.node, document).unwrap_or_default(),
            "subcommands" => {
                let members = document.members(&field.node, "`subcommands`");
                declared.subcommands = members
                    .into_iter()
                    .map(|(sub, _)| (sub.key.clone(), effects(&sub.node, document)))
                    .collect();
            }
            _ => document.unknown_key(field, ["effects", "unlessOption", "subcommands"]),
        }
    }
    declared
}

fn effect(node: &Node, document: &mut Document<'_>) -> Option<Effect> {
    let words = if let Value::Text(word) = &node.value { vec![word.clone()] } else { texts(node, document)? };
    if let Some(bad) = words.iter().find(|word| !matches!(word.as_str(), "read" | "write")) {
        document.error(&node.range, format!("unknown effect `{bad}`"), "write \"read\" or \"write\"");
        return None;
    }
    Some(match ["read", "write"].map(|wanted| words.iter().any(|word| word == wanted)) {
        [false, false] => Effect::NoFiles,
        [true, false] => Effect::Files(Direction::Read),
        [false, true] => Effect::Files(Direction::Write),
        [true, true] => Effect::Files(Direction::Both),
    })
}

fn dialog_keys(node: &Node, document: &mut Document<'_>) -> DialogKeys {
    let mut keys = DialogKeys::default();
    for (field, _) in document.members(node, "`permissionDialogKeys`") {
        let slot = match field.key.as_str() {
            "approve" => &mut keys.approve,
            "approveSession" => &mut keys.approve_session,
            "deny" => &mut keys.deny,
            "denyWithReason" => &mut keys.deny_with_reason,
            "approveSessionBoth" => continue,
            _ => {
                document.unknown_key(field, DIALOG_KEYS);
                continue;
            }
        };
        let key = text(&field.node, document).and_then(|text| text.parse::<char>().ok());
        match key.filter(|key| !key.is_uppercase() && !key.is_control() && !RESERVED_KEYS.contains(*key)) {
            Some(key) => *slot = key,
            None => document.report(
                Severity::Warning,
                &field.node.range,
                "this key cannot be used, so the default stays".to_owned(),
                format!("use one small character other than those in `{RESERVED_KEYS}`"),
            ),
        }
    }
    if std::collections::BTreeSet::from([
        keys.approve,
        keys.approve_session,
        keys.deny,
        keys.deny_with_reason,
    ])
    .len()
        < 4
    {
        document.report(
            Severity::Warning,
            &node.range,
            "two answers share a key, so the defaults stay".to_owned(),
            "give each its own key".to_owned(),
        );
        return DialogKeys::default();
    }
    keys
}
