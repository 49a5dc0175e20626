//! The subcommands that work on a policy.

pub(super) mod diff;
mod history;
pub(super) mod import;
pub(super) mod lint;
pub(super) mod log;
pub(super) mod suggest;
pub(super) mod test;

use anyhow::{Result, bail};
use sayso_authority::LoadedPolicy;
use sayso_domain::ToolCall;
use serde_json::{Value, json};

use super::output;

/// What is said about an invalid policy would only describe how it fails closed.
fn require_valid(loaded: &LoadedPolicy) -> Result<()> {
    output::report(&loaded.diagnostics);
    if !loaded.policy.is_valid() {
        bail!("the policy is invalid");
    }
    Ok(())
}

/// A call as `check --batch` reads it.
fn call_json(call: &ToolCall) -> Value {
    let mut value = json!({ "tool": call.tool, "input": call.input });
    if let Some(cwd) = &call.cwd {
        value["cwd"] = json!(cwd);
    }
    value
}
