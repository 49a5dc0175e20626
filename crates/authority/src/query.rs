//! What one surface says about one value, for a client that has no whole call to check.

use std::sync::Arc;

use sayso_domain::access::NamedAccess;
use sayso_domain::{Access, Action, Basis, Finding, Target, ToolCall, surface};
use serde_json::json;

use crate::service::PermissionService;

impl PermissionService {
    /// The verdict of the surface `name` on `value`, or its catch-all's, with the findings that give it.
    pub fn query(&self, name: &str, value: Option<&str>) -> (Action, Vec<Finding>) {
        let policy = &self.policy().policy;
        let on_paths = is_path_surface(name);
        let decision = match value.filter(|value| !value.is_empty()) {
            Some(value) => self.check_without_extractor(&call_on(name, value)),
            None if name.starts_with("mcp__") => {
                self.check_without_extractor(&ToolCall::new(name, json!({})))
            }
            None => {
                let anything = Target::Named(NamedAccess::new(name, vec!["*".to_owned()]));
                policy.judge(&[Arc::new(Access::new(anything, None))], self.judge().probe(), &[])
            }
        };
        let family = |surface: &str| surface.trim_end_matches("_read").trim_end_matches("_write").to_owned();
        // A command's paths count with it, as they do at the gate.
        let counts = |finding: &&Finding| {
            name == surface::BASH
                || finding.basis == Basis::Refusal
                || if on_paths {
                    family(&finding.surface) == family(name)
                } else {
                    !is_path_surface(&finding.surface)
                }
        };
        let findings: Vec<&Finding> = decision.findings().iter().filter(counts).collect();
        let silent = if on_paths { Action::Allow } else { decision.action() };
        let action = findings.iter().map(|finding| finding.action).max().unwrap_or(silent);
        (action, findings.into_iter().filter(|finding| finding.action == action).cloned().collect())
    }
}

fn is_path_surface(name: &str) -> bool {
    let general = name.strip_suffix("_read").or(name.strip_suffix("_write")).unwrap_or(name);
    [surface::PATH, surface::EXTERNAL].contains(&general)
}

/// The simplest call that puts `value` to the surface `name`.
fn call_on(name: &str, value: &str) -> ToolCall {
    let tool = match name {
        surface::BASH => return ToolCall::shell(value),
        surface::SKILL => return ToolCall::skill(value),
        surface::WEBFETCH => return ToolCall::fetch(value),
        surface::MCP => return ToolCall::new(name, json!({ "tool": value })),
        _ if !is_path_surface(name) => name,
        _ if name.ends_with("_read") => "read",
        _ if name.ends_with("_write") => "write",
        _ => "edit",
    };
    ToolCall::new(tool, json!({ "path": value }))
}
