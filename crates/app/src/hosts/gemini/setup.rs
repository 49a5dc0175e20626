//! Our hooks in Gemini CLI's settings.

use std::path::Path;

use serde_json::{Value, json};

use crate::setup::health::{Place, Report, check_flag};
use crate::setup::hooks::{HookFile, Layer};
use crate::setup::settings::{Dialect, Settings};
use crate::setup::{Site, real_path};

/// The name by which Gemini CLI lists and disables the hook.
const HOOK_NAME: &str = "sayso";

pub(super) struct Hooks;

impl HookFile for Hooks {
    const NAME: &str = "settings.json";
    const DIALECT: Dialect = Dialect { takes_comments: true, takes_byte_order_mark: false };
    const EVENTS: &[&str] = &["BeforeTool", "SessionStart", "SessionEnd"];
    const NEEDS_TRUSTED_FOLDER: bool = true;

    // Gemini CLI gives bash a socket as its input, so a top-level bash reads `~/.bashrc` as if under ssh.
    // One line printed there, or by `BASH_ENV`, would spoil the reply, and a denied call would run.
    fn handler(_event: &str, command: &str, seconds: u64) -> Value {
        json!({
            "type": "command", "name": HOOK_NAME, "command": command, "timeout": seconds * 1000,
            "env": { "SHLVL": "1", "BASH_ENV": "" },
        })
    }

    fn check_switches(layers: &[Layer], _sites: &[Site], place: &Place, report: &mut Report) {
        check_flag(layers, "/hooksConfig/enabled", false, report);
        for (file, settings) in layers {
            let disabled = settings["hooksConfig"]["disabled"].as_array();
            if disabled.is_some_and(|names| names.iter().any(|name| name == HOOK_NAME)) {
                report.problem(
                    format!("{} switches off the sayso hook", file.display()),
                    format!("remove \"{HOOK_NAME}\" from `hooksConfig.disabled`"),
                );
            }
        }
        let file = place.folders.gemini.join("trustedFolders.json");
        match Settings::read(&file, Self::DIALECT, "Gemini CLI") {
            Ok(rules) if is_distrusted(&rules.value(), place.cwd) => report.problem(
                format!("{} distrusts this folder, so Gemini CLI runs no hook here", file.display()),
                "trust the folder with `/permissions` in Gemini CLI, or do not use it here",
            ),
            Ok(_) => {}
            Err(error) => report.unreadable(&file, &error),
        }
    }
}

/// The longest rule that covers the folder decides.
fn is_distrusted(rules: &Value, folder: &Path) -> bool {
    let covering = rules.as_object().into_iter().flatten().filter(|(path, level)| {
        let path = Path::new(path);
        let covered = if *level == "TRUST_PARENT" { path.parent().unwrap_or(path) } else { path };
        folder.starts_with(real_path(covered))
    });
    covering.max_by_key(|(path, _)| path.len()).is_some_and(|(_, level)| level == "DO_NOT_TRUST")
}
