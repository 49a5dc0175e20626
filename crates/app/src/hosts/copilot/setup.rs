//! Our file among Copilot CLI's hooks. Copilot loads every file in that folder, so this one is ours alone.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use sayso_adapters_fs::{Environment, Folders};
use serde_json::{Map, Value, json};

use super::Copilot;
use crate::hosts::{Host, User};
use crate::setup::health::{Place, Report};
use crate::setup::hooks::{Layer, check_command, check_flag, seconds_for};
use crate::setup::settings::{Dialect, Settings, read_text};
use crate::setup::{Change, HookCommand, Level, Setup, Site, only_observes};

const FILE: &str = "hooks/sayso.json";
const MANAGED_FILE: &str = "policy.d/sayso.json";
const SETTINGS: Dialect = Dialect { takes_comments: true, takes_byte_order_mark: true, ..Dialect::PLAIN };
const BUILT_IN_MCP_SERVER: &str = "github-mcp-server";

/// Each event that sayso takes, under Copilot's name and under the common one.
const EVENTS: [(&str, &str); 5] = [
    ("preToolUse", "PreToolUse"),
    ("sessionStart", "SessionStart"),
    ("sessionEnd", "SessionEnd"),
    ("postToolUse", "PostToolUse"),
    ("postToolUseFailure", "PostToolUseFailure"),
];

pub(super) struct HookFile;

impl Setup for HookFile {
    fn target(&self, site: &Site) -> PathBuf {
        site.folder.join(if site.level == Level::Managed { MANAGED_FILE } else { FILE })
    }

    fn install(&self, site: &Site, binary: &str) -> Result<Vec<Change>> {
        ensure!(!cfg!(windows), "the hook needs a POSIX shell; run {} under WSL", site.title);
        let file = self.target(site);
        let installed = read_for_change(&file)?;
        let flags = command(&installed).map(|command| command.flags).unwrap_or_default();
        let wanted = content(&HookCommand::new(site, binary, flags));
        Ok(Vec::from_iter((installed != wanted).then(|| Change::Write(file, format!("{wanted:#}\n")))))
    }

    fn uninstall(&self, site: &Site) -> Result<Vec<Change>> {
        let file = self.target(site);
        read_for_change(&file)?;
        Ok(Vec::from_iter(file.exists().then_some(Change::Remove(file))))
    }

    fn check(&self, sites: &[Site], place: &Place, report: &mut Report) -> Vec<PathBuf> {
        let holding: Vec<&Site> = sites.iter().filter(|site| self.target(site).exists()).collect();
        for site in &holding {
            let file = self.target(site);
            match intact_command(&file) {
                Some(command) => check_command(&command, &file, site, place, report),
                None => report.problem(
                    format!("{} is not as `init` writes it, and may let calls through", file.display()),
                    format!("run `{}`", site.init_command()),
                ),
            }
        }
        // No setting switches off an administrator's hook.
        if holding.last().is_some_and(|site| site.level != Level::Managed) {
            check_flag(&settings(sites, report), "/disableAllHooks", true, report);
        }
        holding.into_iter().map(|site| self.target(site)).collect()
    }
}

fn content(command: &HookCommand) -> Value {
    let hook = |(event, common): (&str, &str)| {
        let text = command.text_for(Copilot.name(), common);
        (event.to_owned(), json!([{ "type": "command", "bash": text, "timeoutSec": seconds_for(common) }]))
    };
    json!({ "version": 1, "hooks": Map::from_iter(EVENTS.map(hook)) })
}

fn command(content: &Value) -> Option<HookCommand> {
    HookCommand::parse(Copilot.name(), content["hooks"]["preToolUse"][0]["bash"].as_str()?)
}

/// The file's command, if its hooks that gate are as `init` writes them, and it holds nothing else.
fn intact_command(file: &Path) -> Option<HookCommand> {
    let installed: Value = serde_json::from_str(&read_text(file).ok()?).ok()?;
    let command = command(&installed)?;
    let mut wanted = content(&command);
    for (event, common) in EVENTS {
        if only_observes(common) && installed["hooks"].get(event).is_none() {
            wanted["hooks"].as_object_mut()?.remove(event);
        }
    }
    (wanted == installed).then_some(command)
}

/// The file's content, or null if it is not plain JSON. It fails if a change would lose someone's hook.
fn read_for_change(file: &Path) -> Result<Value> {
    let left = || format!("left {} as it is", file.display());
    let text = read_text(file).with_context(left)?;
    let lenient = Settings::read(file, SETTINGS, Copilot.title()).with_context(left)?.value();
    let events = lenient["hooks"].as_object().into_iter().flat_map(Map::values);
    let is_ours = |hook: &Value| {
        hook["bash"].as_str().is_some_and(|text| HookCommand::parse(Copilot.name(), text).is_some())
    };
    let has_only_ours = events.filter_map(Value::as_array).flatten().all(is_ours);
    ensure!(has_only_ours, "{}: it holds a hook that is not sayso's; move that to another file", left());
    Ok(serde_json::from_str(&text).unwrap_or_default())
}

/// The settings that can switch hooks off, weakest first.
fn settings(sites: &[Site], report: &mut Report) -> Vec<Layer> {
    let mut layers = Vec::new();
    for site in sites {
        let names: &[&str] = match site.level {
            Level::User => &["config.json", "settings.json"],
            Level::Project => &[
                "../.claude/settings.json",
                "../.claude/settings.local.json",
                "copilot/settings.json",
                "copilot/settings.local.json",
            ],
            Level::Managed => &[],
        };
        for name in names {
            let file = match (name.strip_prefix("../"), site.folder.parent()) {
                (Some(beside), Some(project)) => project.join(beside),
                _ => site.folder.join(name),
            };
            match Settings::read(&file, SETTINGS, site.title) {
                Ok(settings) => layers.push((file, settings.value())),
                Err(error) => report.unreadable(&file, &error),
            }
        }
    }
    layers
}

fn user_folder(environment: &Environment) -> Option<PathBuf> {
    Folders::discover(environment).map(|folders| Copilot.user_folder(User { folders: &folders, environment }))
}

/// Whether Copilot has an intact sayso hook of its own, with no added flags, for the project at `root`.
pub(super) fn has_plain_hook(root: Option<&Path>, environment: &Environment) -> bool {
    let files = [
        user_folder(environment).map(|folder| folder.join(FILE)),
        root.map(|root| root.join(Copilot.project_folder()).join(FILE)),
        Copilot.managed_folder().map(|folder| folder.join(MANAGED_FILE)),
    ];
    files.iter().flatten().any(|file| intact_command(file).is_some_and(|command| command.flags.is_empty()))
}

/// The MCP servers in the user's settings, and in those of `cwd` and the folders above it.
pub(super) fn mcp_servers(cwd: &Path, environment: &Environment) -> Vec<String> {
    let in_projects =
        cwd.ancestors().flat_map(|folder| [".mcp.json", ".github/mcp.json"].map(|it| folder.join(it)));
    let files = in_projects.chain(user_folder(environment).map(|folder| folder.join("mcp-config.json")));
    let mut servers = vec![BUILT_IN_MCP_SERVER.to_owned()];
    for settings in files.filter_map(|file| Settings::read(&file, SETTINGS, Copilot.title()).ok()) {
        servers.extend(settings.value()["mcpServers"].as_object().into_iter().flat_map(Map::keys).cloned());
    }
    servers
}
