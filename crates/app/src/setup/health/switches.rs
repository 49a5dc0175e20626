//! The settings with which Claude Code and Gemini CLI skip a hook that is installed.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Place, Report};
use crate::setup::hooks::GEMINI_NAME;
use crate::setup::settings::Settings;
use crate::setup::{Host, real_path};

/// A settings file and its content. Lists of them are weakest first.
pub(super) type Layer = (PathBuf, Value);

/// Reports the strongest file that sets the flag at `pointer`, if it sets it to `off`.
pub(super) fn check_flag(layers: &[Layer], pointer: &str, off: bool, report: &mut Report) {
    let set = layers.iter().rev().find_map(|(file, value)| Some((file, value.pointer(pointer)?.as_bool()?)));
    if let Some((file, _)) = set.filter(|(_, value)| *value == off) {
        let key = pointer.trim_start_matches('/').replace('/', ".");
        report.problem(
            format!("{} switches off every hook", file.display()),
            format!("remove `{key}` from it"),
        );
    }
}

pub(super) fn claude(layers: &[Layer], report: &mut Report) {
    check_flag(layers, "/disableAllHooks", true, report);
}

pub(super) fn gemini(layers: &[Layer], place: &Place, report: &mut Report) {
    check_flag(layers, "/hooksConfig/enabled", false, report);
    for (file, settings) in layers {
        let disabled = settings["hooksConfig"]["disabled"].as_array();
        if disabled.is_some_and(|names| names.iter().any(|name| name == GEMINI_NAME)) {
            report.problem(
                format!("{} switches off the sayso hook", file.display()),
                format!("remove \"{GEMINI_NAME}\" from `hooksConfig.disabled`"),
            );
        }
    }
    let file = place.folders.gemini.join("trustedFolders.json");
    match Settings::read(Host::Gemini, &file) {
        Ok(rules) if is_distrusted(&rules.value(), place.cwd) => report.problem(
            format!("{} distrusts this folder, so Gemini CLI runs no hook here", file.display()),
            "trust the folder with `/permissions` in Gemini CLI, or do not use it here",
        ),
        Ok(_) => {}
        Err(error) => report.unreadable(&file, &error),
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
