//! Our hooks in Claude Code's settings.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::setup::health::{Place, Report};
use crate::setup::hooks::{HookFile, Layer, check_flag};
use crate::setup::settings::Dialect;
use crate::setup::{Level, Site};

pub(super) struct Hooks;

impl HookFile for Hooks {
    const NAME: &str = "settings.json";
    const MANAGED_NAME: &str = "managed-settings.d/sayso.json";
    const DIALECT: Dialect = Dialect { takes_byte_order_mark: true, ..Dialect::PLAIN };
    const EVENTS: &[&str] = &[
        "PreToolUse",
        "SessionStart",
        "SessionEnd",
        "PostToolUse",
        "PostToolUseFailure",
        "PermissionDenied",
    ];

    fn handler(event: &str, command: &str, seconds: u64) -> Value {
        let mut handler = json!({ "type": "command", "command": command, "timeout": seconds });
        if event == "PreToolUse" {
            handler["onFailure"] = json!("block");
        }
        handler
    }

    fn other_files(site: &Site) -> Vec<PathBuf> {
        match site.level {
            Level::User => Vec::new(),
            Level::Project => vec![site.folder.join("settings.local.json")],
            Level::Managed => vec![site.folder.join("managed-settings.json")],
        }
    }

    fn check_switches(layers: &[Layer], sites: &[Site], _place: &Place, report: &mut Report) {
        let folder = sites.iter().find(|site| site.level == Level::Managed).map(|site| &site.folder);
        let is_managed = |(file, _): &Layer| folder.is_some_and(|folder| file.starts_with(folder));
        let managed = &layers[layers.partition_point(|layer| !is_managed(layer))..];
        let has_managed_hook = managed
            .iter()
            .any(|(file, settings)| file.ends_with(Self::MANAGED_NAME) && settings["hooks"].is_object());
        if has_managed_hook {
            return check_flag(managed, "/disableAllHooks", true, report);
        }
        check_flag(layers, "/disableAllHooks", true, report);
        for (file, _) in managed.iter().filter(|(_, settings)| settings["allowManagedHooksOnly"] == true) {
            report.problem(
                format!("{} lets only an administrator's hooks run", file.display()),
                "have an administrator run `sayso init claude --managed`",
            );
        }
    }
}
