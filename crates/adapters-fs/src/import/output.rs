//! Writes rules as a policy or an agent file, in their order.

use std::collections::HashSet;

use sayso_domain::{Action, Rule};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PolicyText {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extends: Option<[String; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub redirects_as_writes: Option<bool>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub sandbox: Map<String, Value>,
    pub permission: Permission,
}

impl PolicyText {
    pub(super) fn text(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    pub(super) fn value(&self) -> Value {
        json!(self)
    }
}

/// Rules by surface, with each pattern once.
pub(super) struct Permission {
    surfaces: Vec<Surface>,
}

struct Surface {
    name: String,
    rules: Vec<Rule>,
}

impl Permission {
    pub(super) fn new(rules: &[Rule]) -> Self {
        let mut surfaces: Vec<Surface> = Vec::new();
        for rule in rules {
            // A catch-all hides the rules before it, and must follow any wildcard surface that came between.
            if rule.is_catch_all() {
                surfaces.retain(|surface| surface.name != rule.surface);
            }
            match surfaces.iter_mut().find(|surface| surface.name == rule.surface) {
                Some(surface) => surface.rules.push(rule.clone()),
                None => surfaces.push(Surface { name: rule.surface.clone(), rules: vec![rule.clone()] }),
            }
        }
        for Surface { rules, .. } in &mut surfaces {
            // Of equal patterns the last counts, in its own place.
            let mut seen = HashSet::new();
            rules.reverse();
            rules.retain(|rule| seen.insert(rule.pattern.clone()));
            rules.reverse();
        }
        Self { surfaces }
    }

    /// An agent file that holds these rules and nothing else.
    pub(super) fn frontmatter(&self) -> String {
        let mut text = "---\npermission:\n".to_owned();
        for surface in &self.surfaces {
            text += &format!("  {}:", json!(surface.name));
            if let Some(action) = surface.lone_action() {
                text += &format!(" {action}\n");
                continue;
            }
            text += "\n";
            for rule in &surface.rules {
                text += &format!("    {}:", json!(rule.pattern));
                text += &match reason(rule) {
                    Some(reason) => format!("\n      action: deny\n      reason: {}\n", json!(reason)),
                    None => format!(" {}\n", rule.action),
                };
            }
        }
        text + "---\n"
    }
}

impl Surface {
    fn lone_action(&self) -> Option<Action> {
        match &self.rules[..] {
            [rule] if rule.pattern == "*" && reason(rule).is_none() => Some(rule.action),
            _ => None,
        }
    }
}

fn reason(rule: &Rule) -> Option<String> {
    let reason = rule.reason.as_ref()?;
    (rule.action == Action::Deny && !reason.trim().is_empty()).then(|| format!("{reason:.500}"))
}

impl Serialize for Permission {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.surfaces.iter().map(|surface| (&surface.name, surface)))
    }
}

impl Serialize for Surface {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let action = |rule: &Rule| match reason(rule) {
            Some(reason) => json!({ "action": "deny", "reason": reason }),
            None => json!(rule.action.as_str()),
        };
        match self.lone_action() {
            Some(action) => serializer.serialize_str(action.as_str()),
            None => serializer.collect_map(self.rules.iter().map(|rule| (&rule.pattern, action(rule)))),
        }
    }
}
