//! The `permission` object, as rules.

use sayso_domain::{Action, Origin, Rule, closest, surface};

use super::document::{Document, Member, Node, Value};

pub(super) const MAX_REASON_CHARS: usize = 500;

/// Adds the rules in `node`. Under a repeated key only denies count, so the repeat cannot cancel one.
pub(super) fn read(
    node: &Node,
    repeated: bool,
    origin: Origin,
    document: &mut Document<'_>,
    rules: &mut Vec<Rule>,
) {
    for (member, repeats) in document.members(node, "`permission`") {
        let start = rules.len();
        read_surface(member, document, rules);
        let added = rules.split_off(start).into_iter().map(|rule| rule.with_origin(origin));
        rules.extend(added.filter(|rule| rule.action == Action::Deny || !(repeated || repeats)));
    }
}

fn read_surface(member: &Member, document: &mut Document<'_>, rules: &mut Vec<Rule>) {
    let name = member.key.as_str();
    if name.trim().is_empty() {
        return document.error(
            &member.key_range,
            "a surface needs a name",
            "name a tool, or `bash`, `path` or `mcp`",
        );
    }
    if surface::is_misspelt_direction(name) {
        let meant = closest(name, surface::DIRECTIONAL).map_or_else(
            || "it must end in `_read` or `_write`".to_owned(),
            |meant| format!("did you mean `{meant}`?"),
        );
        return document.error(&member.key_range, format!("unknown surface `{name}`"), meant);
    }
    if !matches!(member.node.value, Value::Map(_)) || is_deny_object(&member.node) {
        return rules.extend(rule(name, "*", member, document));
    }
    if name == "*" {
        document.error(
            &member.key_range,
            "the fallback \"*\" takes an action, not patterns",
            "move the patterns under a surface such as `bash`",
        );
    }
    for (entry, repeats) in document.members(&member.node, name) {
        if entry.key.is_empty() {
            document.error(&entry.key_range, "a pattern cannot be empty", "use \"*\" to match everything");
            continue;
        }
        let denies_only = repeats || name == "*";
        rules.extend(
            rule(name, &entry.key, entry, document)
                .filter(|rule| rule.action == Action::Deny || !denies_only),
        );
    }
}

/// `"write": {"action": "deny", "reason": "..."}` is a deny with a reason, not two patterns.
fn is_deny_object(node: &Node) -> bool {
    let Value::Map(members) = &node.value else { return false };
    members.iter().any(|member| {
        member.key == "action" && matches!(&member.node.value, Value::Text(action) if action == "deny")
    }) && members.iter().all(|member| matches!(member.key.as_str(), "action" | "reason"))
}

fn rule(surface: &str, pattern: &str, member: &Member, document: &mut Document<'_>) -> Option<Rule> {
    let source = document.source(member.key_range.start);
    if !matches!(member.node.value, Value::Map(_)) {
        return action(&member.node, document)
            .map(|action| Rule::new(surface, pattern, action).with_source(source));
    }
    let (mut found, mut reason) = (None, None);
    for (field, _) in document.members(&member.node, pattern) {
        match (field.key.as_str(), &field.node.value) {
            ("action", _) => found = found.max(action(&field.node, document)),
            ("reason", Value::Text(text)) if text.chars().count() <= MAX_REASON_CHARS => {
                reason = Some(text.clone())
            }
            ("reason", _) => document.error(
                &field.node.range,
                format!("a reason is text of at most {MAX_REASON_CHARS} characters"),
                "quote it, or shorten it",
            ),
            _ => document.unknown_key(field, ["action", "reason"]),
        }
    }
    if found != Some(Action::Deny) {
        document.error(
            &member.node.range,
            "only a deny can be written as an object",
            "write \"allow\", \"ask\" or {\"action\": \"deny\", \"reason\": \"...\"}",
        );
    }
    let mut rule = Rule::new(surface, pattern, found?).with_source(source);
    rule.reason = reason;
    Some(rule)
}

fn action(node: &Node, document: &mut Document<'_>) -> Option<Action> {
    let word = if let Value::Text(word) = &node.value { word.as_str() } else { "" };
    Action::from_word(word).or_else(|| {
        let meant = closest(word, Action::ALL.map(Action::as_str));
        let fix = meant.map_or_else(
            || "write \"allow\", \"ask\" or \"deny\"".to_owned(),
            |meant| format!("did you mean `{meant}`?"),
        );
        document.error(
            &node.range,
            if word.is_empty() {
                "this is not an action".to_owned()
            } else {
                format!("unknown action `{word}`")
            },
            fix,
        );
        // A misspelt deny still denies.
        meant.and_then(Action::from_word).filter(|meant| *meant == Action::Deny)
    })
}
