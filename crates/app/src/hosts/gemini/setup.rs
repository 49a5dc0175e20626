//! Our hooks in Gemini CLI's settings.

use std::path::{Path, PathBuf};

use jsonc_parser::cst::CstInputValue;
use sayso_adapters_fs::{Environment, Folders, RandomIds};
use sayso_authority::ports::IdSource;
use serde_json::{Value, json};

use crate::setup::health::{Place, Report};
use crate::setup::hooks::{HookFile, Layer, check_flag};
use crate::setup::settings::{Dialect, Settings};
use crate::setup::{Level, Site, real_path};

/// The name by which Gemini CLI lists and disables the hook.
const HOOK_NAME: &str = "sayso";
const MANAGED_PREFIX: &str = "sayso-managed-";

pub(super) struct Hooks;

impl HookFile for Hooks {
    const NAME: &str = "settings.json";
    const DIALECT: Dialect = Dialect { takes_comments: true, ..Dialect::PLAIN };
    const EVENTS: &[&str] = &["BeforeTool", "SessionStart", "SessionEnd", "AfterTool"];
    const NEEDS_TRUSTED_FOLDER: bool = true;

    // Gemini CLI gives bash a socket as its input, so a top-level bash reads `~/.bashrc` as if under ssh.
    // One line printed there, or by `BASH_ENV`, would spoil the reply, and a denied call would run.
    fn handler(_event: &str, command: &str, seconds: u64) -> Value {
        json!({
            "type": "command", "name": HOOK_NAME, "command": command, "timeout": seconds * 1000,
            "env": { "SHLVL": "1", "BASH_ENV": "" },
        })
    }

    /// A project can disable any hook whose name it knows, so an administrator's gets a name of its own.
    fn fit(site: &Site, handler: &mut Value, installed: Option<&Value>) {
        if site.level == Level::Managed {
            let kept = installed.and_then(|installed| installed["name"].as_str());
            handler["name"] = match kept.filter(|name| name.starts_with(MANAGED_PREFIX)) {
                Some(name) => json!(name),
                None => json!(format!("{MANAGED_PREFIX}{}", RandomIds.next_id())),
            };
        }
    }

    fn enforce(settings: &Settings, on: bool) {
        let config = settings.root.object_value_or_set("hooksConfig");
        match config.get("enabled") {
            Some(enabled) if on => enabled.set_value(CstInputValue::Bool(true)),
            None if on => drop(config.append("enabled", CstInputValue::Bool(true))),
            // An administrator's other hooks may rely on it.
            Some(enabled) if settings.root.get("hooks").is_none() => enabled.remove(),
            _ => {}
        }
        if config.properties().is_empty()
            && let Some(emptied) = settings.root.get("hooksConfig")
        {
            emptied.remove();
        }
    }

    fn check_switches(layers: &[Layer], _sites: &[Site], place: &Place, report: &mut Report) {
        check_flag(layers, "/hooksConfig/enabled", false, report);
        let groups = layers.iter().filter_map(|(_, settings)| settings["hooks"]["BeforeTool"].as_array());
        let handlers = groups.flatten().filter_map(|group| group["hooks"].as_array()).flatten();
        let ours: Vec<&Value> = handlers
            .map(|handler| &handler["name"])
            .filter(|name| {
                name.as_str().is_some_and(|name| name == HOOK_NAME || name.starts_with(MANAGED_PREFIX))
            })
            .collect();
        for (file, settings) in layers {
            let disabled = settings["hooksConfig"]["disabled"].as_array();
            for name in disabled.into_iter().flatten().filter(|name| ours.contains(name)) {
                report.problem(
                    format!("{} switches off the sayso hook", file.display()),
                    format!("remove {name} from `hooksConfig.disabled`"),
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

/// The MCP servers in the user's settings, and in those of `cwd` and the folders above it.
pub(super) fn mcp_servers(cwd: &Path) -> Vec<String> {
    let user = Folders::discover(&Environment::of_process()).map(|folders| folders.gemini);
    let folders = cwd.ancestors().map(|folder| folder.join(".gemini")).chain(user);
    let lists = folders.filter_map(|folder| settings_in(&folder)["mcpServers"].as_object().cloned());
    lists.flatten().map(|(name, _)| name).collect()
}

/// The folders that the settings of the user, and those of the project at `root`, add to the workspace.
pub(super) fn included_folders(folders: &Folders, root: &Path) -> Vec<PathBuf> {
    let layers = [settings_in(&folders.gemini), settings_in(&root.join(".gemini"))];
    let lists = layers.iter().filter_map(|settings| settings["context"]["includeDirectories"].as_array());
    let locate = |name: &str| name.strip_prefix("~/").map_or(root.join(name), |rest| folders.home.join(rest));
    lists.flatten().filter_map(Value::as_str).map(locate).collect()
}

/// Whether those settings have Gemini CLI put each command into a sandbox of its own.
pub(super) fn sandboxes_tools(folders: &Folders, root: &Path) -> bool {
    let layers = [settings_in(&folders.gemini), settings_in(&root.join(".gemini"))];
    layers.iter().any(|settings| settings["security"]["toolSandboxing"] == true)
}

/// Null if they cannot be read.
fn settings_in(folder: &Path) -> Value {
    let settings = Settings::read(&folder.join(Hooks::NAME), Hooks::DIALECT, "Gemini CLI");
    settings.map(|settings| settings.value()).unwrap_or_default()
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
