//! Our hooks in Codex's settings.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::requirements;
use super::trust::{CONFIG, check_trust, read_config};
use crate::setup::health::{Place, Report};
use crate::setup::hooks::{Entry, HookFile, Layer, check_flag};
use crate::setup::settings::Dialect;
use crate::setup::{Change, Level, Setup, Site};

/// An administrator's hooks are in TOML, and everyone else's in JSON.
pub(super) struct Settings;

impl Setup for Settings {
    fn target(&self, site: &Site) -> PathBuf {
        match site.level {
            Level::Managed => site.folder.join(requirements::FILE),
            _ => Hooks.target(site),
        }
    }

    fn install(&self, site: &Site, binary: &str) -> Result<Vec<Change>> {
        match site.level {
            Level::Managed => requirements::install(site, Hooks::EVENTS, binary),
            _ => Hooks.install(site, binary),
        }
    }

    fn uninstall(&self, site: &Site) -> Result<Vec<Change>> {
        match site.level {
            Level::Managed => requirements::uninstall(site),
            _ => Hooks.uninstall(site),
        }
    }

    fn check(&self, sites: &[Site], place: &Place, report: &mut Report) -> Vec<PathBuf> {
        let (others, managed) = sites.split_at(sites.partition_point(|site| site.level != Level::Managed));
        let mut installed = Hooks.check(others, place, report);
        for site in managed.iter().filter(|site| requirements::check(site, Hooks::EVENTS, place, report)) {
            installed.push(self.target(site));
        }
        installed
    }
}

struct Hooks;

impl HookFile for Hooks {
    const NAME: &str = "hooks.json";
    const DIALECT: Dialect = Dialect::PLAIN;
    const EVENTS: &[&str] = &["PreToolUse", "PermissionRequest", "SessionStart", "PostToolUse"];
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
        // `codex_hooks` is the feature's other name, and counts wherever the file does not set `hooks`.
        let names = ["/features/hooks", "/features/codex_hooks"];
        let strongest = configs.iter().rev().find_map(|(_, config)| {
            names.into_iter().find(|name| config.pointer(name).is_some_and(Value::is_boolean))
        });
        if let Some(name) = strongest {
            check_flag(&configs, name, false, report);
        }
    }
}
