//! The `permission` object, as rules.

use sayso_domain::{Action, EffectKind, Rule, closest, pattern_matches, surface};

use super::document::{Document, Member, Node, Value};

pub(super) const MAX_REASON_CHARS: usize = 500;
/// The keys of a rule that is written as an object.
pub(super) const RULE_KEYS: [&str; 4] = ["action", "reason", "locked", "defer"];

/// Which rules count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    All,
    /// They stand in a doubtful place, as under a repeated key, and must not cancel a deny.
    Denies,
}

impl Keep {
    pub(super) fn denies_if(is_doubtful: bool) -> Self {
        if is_doubtful { Self::Denies } else { Self::All }
    }

    fn keeps(self, rule: &Rule) -> bool {
        self == Self::All || rule.action == Action::Deny
    }
}

/// Adds the rules in `node`.
pub(super) fn read(node: &Node, keep: Keep, document: &mut Document<'_>, rules: &mut Vec<Rule>) {
    for (member, repeats) in document.members(node, "`permission`") {
        if is_surface(member, document) {
            read_surface(member, if repeats { Keep::Denies } else { keep }, document, rules);
        }
    }
}

fn is_surface(member: &Member, document: &mut Document<'_>) -> bool {
    let name = member.key.as_str();
    if name.trim().is_empty() {
        document.error(
            &member.key_range,
            "a surface needs a name",
            "name a tool, or `bash`, `path` or `mcp`",
        );
        return false;
    }
    if surface::is_misspelt_direction(name) {
        let fix = match closest(name, surface::DIRECTIONAL) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "it must end in `_read` or `_write`".to_owned(),
        };
        document.error(&member.key_range, format!("unknown surface `{name}`"), fix);
        return false;
    }
    true
}

fn read_surface(member: &Member, keep: Keep, document: &mut Document<'_>, rules: &mut Vec<Rule>) {
    let name = member.key.as_str();
    if !holds_patterns(&member.node) {
        return rules.extend(rule(name, "*", member, document).filter(|rule| keep.keeps(rule)));
    }
    if name == "*" {
        document.error(
            &member.key_range,
            "the fallback \"*\" takes an action, not patterns",
            "move the patterns under a surface such as `bash`",
        );
    }
    for (entry, repeats) in document.members(&member.node, name) {
        let mut keep = if repeats || name == "*" { Keep::Denies } else { keep };
        let mut pattern = entry.key.as_str();
        if pattern.is_empty() {
            document.error(&entry.key_range, "a pattern cannot be empty", "use \"*\" to match everything");
            continue;
        }
        if name == surface::EFFECT && !effect_names().any(|effect| pattern_matches(pattern, effect)) {
            let meant = closest(pattern, effect_names());
            document.error(&entry.key_range, format!("unknown effect `{pattern}`"), effect_fix(meant));
            // A misspelt deny still denies.
            pattern = meant.unwrap_or(pattern);
            keep = Keep::Denies;
        }
        rules.extend(rule(name, pattern, entry, document).filter(|rule| keep.keeps(rule)));
    }
}

pub(super) fn effect_names() -> impl Iterator<Item = &'static str> + Clone {
    EffectKind::ALL.iter().map(|effect| effect.as_str())
}

pub(super) fn effect_fix(meant: Option<&str>) -> String {
    match meant {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the effects are {}", effect_names().collect::<Vec<_>>().join(", ")),
    }
}

/// `"write": {"action": "deny", "reason": "..."}` is one rule, not two patterns.
fn holds_patterns(node: &Node) -> bool {
    let Value::Map(members) = &node.value else { return false };
    let action_of = |member: &Member| member.node.text().and_then(Action::from_word);
    let is_pattern = |member: &Member| {
        let has_verdict = action_of(member).is_some() || matches!(member.node.value, Value::Map(_));
        has_verdict && !RULE_KEYS.contains(&member.key.as_str())
    };
    match members.iter().find(|member| member.key == "action").and_then(action_of) {
        None => true,
        // Alone, it allows something that is called `action`, and must not come to allow everything.
        Some(Action::Allow) if members.iter().all(|member| action_of(member).is_some()) => true,
        Some(_) => members.iter().any(is_pattern),
    }
}

fn rule(surface: &str, pattern: &str, member: &Member, document: &mut Document<'_>) -> Option<Rule> {
    let mut rule =
        Rule::new(surface, pattern, Action::Deny).with_source(document.source(member.key_range.start));
    if !matches!(member.node.value, Value::Map(_)) {
        rule.action = action(&member.node, document)?;
        return Some(rule);
    }
    let fields = document.members(&member.node, pattern);
    let mut found = None;
    for (field, _) in &fields {
        match field.key.as_str() {
            "action" => found = found.max(action(&field.node, document)),
            "reason" => rule.reason = reason(&field.node, document),
            "locked" => rule.locked |= document.flag(field).unwrap_or(true),
            "defer" => rule.defers = document.flag(field).unwrap_or(false),
            _ => document.unknown_key(field, RULE_KEYS),
        }
    }
    if fields.iter().all(|(field, _)| field.key != "action") {
        document.error(
            &member.node.range,
            "this rule has no `action`",
            "add \"action\": \"ask\" or \"deny\"",
        );
    }
    rule.action = found?;
    let contradiction = match rule.action {
        Action::Allow if rule.locked => Some(("an allow cannot be locked", "remove `locked`")),
        Action::Allow if fields.iter().all(|(field, _)| field.key != "defer") => {
            Some(("an allow is an object only if it has `defer`", "write \"allow\""))
        }
        Action::Deny if rule.defers => Some(("a deny cannot defer", "remove `defer`")),
        Action::Ask if rule.locked && rule.defers => {
            Some(("a locked ask cannot defer", "keep one of the two"))
        }
        _ => None,
    };
    if let Some((message, fix)) = contradiction {
        document.error(&member.node.range, message, fix);
    }
    Some(rule)
}

fn reason(node: &Node, document: &mut Document<'_>) -> Option<String> {
    let reason = node.text().filter(|text| text.chars().count() <= MAX_REASON_CHARS);
    if reason.is_none() {
        let message = format!("a reason is text of at most {MAX_REASON_CHARS} characters");
        document.error(&node.range, message, "quote it, or shorten it");
    }
    reason.map(str::to_owned)
}

fn action(node: &Node, document: &mut Document<'_>) -> Option<Action> {
    let word = node.text().unwrap_or_default();
    if let Some(action) = Action::from_word(word) {
        return Some(action);
    }
    let meant = closest(word, Action::ALL.map(Action::as_str));
    let fix = match meant {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "write \"allow\", \"ask\" or \"deny\"".to_owned(),
    };
    let message =
        if word.is_empty() { "this is not an action".to_owned() } else { format!("unknown action `{word}`") };
    document.error(&node.range, message, fix);
    // A misspelt deny still denies.
    meant.and_then(Action::from_word).filter(|meant| *meant == Action::Deny)
}
