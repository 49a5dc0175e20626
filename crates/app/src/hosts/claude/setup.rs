//! Our hooks in Claude Code's settings.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::setup::health::{Place, Report, check_flag};
use crate::setup::hooks::{HookFile, Layer};
use crate::setup::settings::Dialect;
use crate::setup::{Level, Site};

pub(super) struct Hooks;

impl HookFile for Hooks {
    const NAME: &str = "settings.json";
    const DIALECT: Dialect = Dialect { takes_comments: false, takes_byte_order_mark: true };
    const EVENTS: &[&str] = &["PreToolUse", "SessionStart", "SessionEnd"];

    fn handler(event: &str, command: &str, seconds: u64) -> Value {
        let mut handler = json!({ "type": "command", "command": command, "timeout": seconds });
        if event == "PreToolUse" {
            handler["onFailure"] = json!("block");
        }
        handler
    }

    fn other_files(site: &Site) -> Vec<PathBuf> {
        Vec::from_iter((site.level == Level::Project).then(|| site.folder.join("settings.local.json")))
    }

    fn check_switches(layers: &[Layer], _sites: &[Site], _place: &Place, report: &mut Report) {
        check_flag(layers, "/disableAllHooks", true, report);
    }
}
