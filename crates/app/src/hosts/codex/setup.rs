//! Our hooks in Codex's settings.

use serde_json::{Value, json};

use super::trust::{CONFIG, check_trust, read_config};
use crate::setup::health::{Place, Report, check_flag};
use crate::setup::hooks::{Entry, HookFile, Layer};
use crate::setup::settings::Dialect;
use crate::setup::{Setup, Site};

pub(super) struct Hooks;

impl HookFile for Hooks {
    const NAME: &str = "hooks.json";
    const DIALECT: Dialect = Dialect { takes_comments: false, takes_byte_order_mark: false };
    const EVENTS: &[&str] = &["PreToolUse", "PermissionRequest", "SessionStart"];
    const KEEPS_POSITIONS: bool = true;

    fn handler(_event: &str, command: &str, seconds: u64) -> Value {
        json!({ "type": "command", "command": command, "timeout": seconds })
    }

    fn check_entries(site: &Site, entries: &[&Entry], place: &Place, report: &mut Report) {
        check_trust(site, &Self.target(site), entries, place, report);
    }

    fn check_switches(_layers: &[Layer], sites: &[Site], _place: &Place, report: &mut Report) {
        let mut configs: Vec<Layer> = Vec::new();
        for file in sites.iter().map(|site| site.folder.join(CONFIG)) {
            match read_config(&file) {
                Ok(config) => configs.push((file, config)),
                Err(error) => report.unreadable(&file, &error),
            }
        }
        check_flag(&configs, "/features/hooks", false, report);
    }
}
