//! Our hooks in Qwen Code's settings.

use jsonc_parser::cst::CstInputValue;
use serde_json::{Value, json};

use crate::setup::Site;
use crate::setup::health::{Place, Report};
use crate::setup::hooks::{HookFile, Layer, check_flag};
use crate::setup::settings::{Dialect, Settings};

const SWITCH: &str = "disableAllHooks";

pub(super) struct Hooks;

impl HookFile for Hooks {
    const NAME: &str = "settings.json";
    const DIALECT: Dialect = Dialect { takes_comments: true, ..Dialect::PLAIN };
    const EVENTS: &[&str] = &[
        "PreToolUse",
        "PermissionRequest",
        "SessionStart",
        "SessionEnd",
        "PostToolUse",
        "PostToolUseFailure",
    ];

    // The `env` keeps bash from reading its start-up files. A line printed there would spoil the reply.
    // A `timeout` of 1000 or more would count as milliseconds.
    fn handler(_event: &str, command: &str, seconds: u64) -> Value {
        json!({
            "type": "command", "name": "sayso", "command": command, "timeout": seconds,
            "env": { "SHLVL": "1", "BASH_ENV": "" },
        })
    }

    fn enforce(settings: &Settings, on: bool) {
        match settings.root.get(SWITCH) {
            Some(switch) if on => switch.set_value(CstInputValue::Bool(false)),
            None if on => drop(settings.root.append(SWITCH, CstInputValue::Bool(false))),
            // An administrator's other hooks may rely on it.
            Some(switch) if settings.root.get("hooks").is_none() => switch.remove(),
            _ => {}
        }
    }

    fn check_switches(layers: &[Layer], _sites: &[Site], _place: &Place, report: &mut Report) {
        check_flag(layers, &format!("/{SWITCH}"), true, report);
    }
}
