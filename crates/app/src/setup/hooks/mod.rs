//! Our entries in a host's `hooks`.

mod check;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use jsonc_parser::cst::{CstArray, CstObject};
use serde_json::{Value, json};

pub(crate) use self::check::{check_command, check_flag};
use super::command::only_observes;
use super::health::{Place, Report};
use super::settings::{Dialect, Settings, input, refuse_repeated_key};
use super::{Change, HookCommand, Level, Setup, Site};

/// Longer than the hook's own deadline, because a host runs the call when a hook times out.
const TOOL_SECONDS: u32 = 600;
const OTHER_SECONDS: u32 = 30;

/// A settings file and its content. Lists of them are weakest first.
pub(crate) type Layer = (PathBuf, Value);

/// What is particular to a host that nests its hooks in JSON as event, then group, then handler.
pub(crate) trait HookFile: Sync {
    /// The file's name in a folder of settings.
    const NAME: &str;
    /// Its name in an administrator's folder.
    const MANAGED_NAME: &str = Self::NAME;
    const DIALECT: Dialect;
    /// The events that sayso takes.
    const EVENTS: &[&str];
    /// Whether the host knows a hook by its position, so that the groups after ours must not move.
    const KEEPS_POSITIONS: bool = false;
    /// Whether even the user's own hooks run only in a trusted folder.
    const NEEDS_TRUSTED_FOLDER: bool = false;

    /// The handler that runs `command`, and is given `seconds` for it.
    fn handler(event: &str, command: &str, seconds: u64) -> Value;

    /// Fits a `handler` to `site`, given the one that is `installed` there.
    fn fit(_site: &Site, _handler: &mut Value, _installed: Option<&Value>) {}

    /// Sets, or with `on` false takes back, what keeps a project from switching off an administrator's hook.
    fn enforce(_settings: &Settings, _on: bool) {}

    /// Further files at `site` from which the host takes hooks and switches.
    fn other_files(_site: &Site) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Reports what would make the host skip our `entries` at `site`.
    fn check_entries(_site: &Site, _entries: &[&Entry], _place: &Place, _report: &mut Report) {}

    /// Reports the settings that switch off a hook that is installed.
    fn check_switches(layers: &[Layer], sites: &[Site], place: &Place, report: &mut Report);
}

impl<F: HookFile> Setup for F {
    fn target(&self, site: &Site) -> PathBuf {
        site.folder.join(if site.level == Level::Managed { F::MANAGED_NAME } else { F::NAME })
    }

    fn install(&self, site: &Site, binary: &str) -> Result<Vec<Change>> {
        // Some hosts would run every call if their shell could not read the command.
        ensure!(!cfg!(windows), "the hook needs a POSIX shell; run {} under WSL", site.title);
        edit::<F>(site, &self.target(site), |settings| {
            if works_without_pins::<F>(site, settings, binary)? {
                return Ok(true);
            }
            F::EVENTS.iter().try_for_each(|event| install_event::<F>(site, settings, event, binary))?;
            if site.level == Level::Managed {
                F::enforce(settings, true);
            }
            Ok(true)
        })
    }

    fn uninstall(&self, site: &Site) -> Result<Vec<Change>> {
        edit::<F>(site, &self.target(site), |settings| {
            let mut changed = false;
            for event in F::EVENTS {
                for entry in entries(site, settings, event)?.into_iter().rev() {
                    entry.remove::<F>();
                    remove_emptied(settings, event);
                    changed = true;
                }
            }
            if changed && site.level == Level::Managed {
                F::enforce(settings, false);
            }
            Ok(changed)
        })
    }

    fn check(&self, sites: &[Site], place: &Place, report: &mut Report) -> Vec<PathBuf> {
        check::check_hooks(self, sites, place, report)
    }

    fn needs_trusted_folder(&self, site: &Site) -> bool {
        F::NEEDS_TRUSTED_FOLDER || site.level == Level::Project
    }
}

/// How long the host is to wait for the hook.
pub(crate) fn seconds_for(event: &str) -> u32 {
    if event.starts_with("Session") || only_observes(event) { OTHER_SECONDS } else { TOOL_SECONDS }
}

fn handler<F: HookFile>(site: &Site, event: &str, command: &HookCommand, installed: Option<&Value>) -> Value {
    let mut handler = F::handler(event, &command.text_for(site.host, event), seconds_for(event).into());
    F::fit(site, &mut handler, installed);
    handler
}

/// Whether the user has complete hooks that set no variables. They stay, since a change ends a host's trust.
fn works_without_pins<F: HookFile>(site: &Site, settings: &Settings, binary: &str) -> Result<bool> {
    let works = |entry: &Entry| {
        entry.command.pins.is_empty() && entry.command.binary == binary && entry.is_intact::<F>(site)
    };
    for event in F::EVENTS.iter().filter(|event| !only_observes(event)) {
        if !matches!(entries(site, settings, event)?.as_slice(), [only] if works(only)) {
            return Ok(false);
        }
    }
    Ok(site.level == Level::User)
}

/// A handler of ours in a settings file.
pub(crate) struct Entry {
    pub event: &'static str,
    /// The index of its group, and its index in that group.
    pub position: (usize, usize),
    pub matcher: Option<Value>,
    pub command: HookCommand,
    pub handler: Value,
    node: CstObject,
    group: CstObject,
}

impl Entry {
    fn matches_everything(&self) -> bool {
        self.matcher.as_ref().is_none_or(|matcher| matches!(matcher.as_str(), Some("" | "*" | ".*")))
    }

    /// Whether it is as `init` writes it. Any other form might let a call through.
    pub(super) fn is_intact<F: HookFile>(&self, site: &Site) -> bool {
        self.matches_everything()
            && self.handler == handler::<F>(site, self.event, &self.command, Some(&self.handler))
    }

    fn remove<F: HookFile>(self) {
        self.node.remove();
        let is_empty = self.group.array_value("hooks").is_some_and(|hooks| hooks.elements().is_empty());
        let holds_a_place =
            F::KEEPS_POSITIONS && self.group.next_siblings().any(|node| node.as_object().is_some());
        if is_empty && !holds_a_place {
            self.group.remove();
        }
    }
}

fn groups(settings: &Settings, event: &str) -> Result<Option<CstArray>> {
    refuse_repeated_key(&settings.root, "hooks")?;
    let Some(hooks) = settings.root.get("hooks") else { return Ok(None) };
    let hooks = hooks.object_value().context("its `hooks` is not an object")?;
    refuse_repeated_key(&hooks, event)?;
    let list = |found: jsonc_parser::cst::CstObjectProp| {
        found.array_value().with_context(|| format!("its `hooks.{event}` is not a list"))
    };
    hooks.get(event).map(list).transpose()
}

fn objects(list: Option<CstArray>) -> impl Iterator<Item = (usize, CstObject)> {
    let elements = list.map(|list| list.elements()).unwrap_or_default();
    elements.into_iter().enumerate().filter_map(|(index, node)| Some((index, node.as_object()?)))
}

pub(super) fn entries(site: &Site, settings: &Settings, event: &'static str) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for (group_index, group) in objects(groups(settings, event)?) {
        for (index, node) in objects(group.array_value("hooks")) {
            let handler = node.to_serde_value().unwrap_or_default();
            if let Some(command) =
                handler["command"].as_str().and_then(|text| HookCommand::parse(site.host, text))
            {
                let matcher = group.get("matcher").and_then(|matcher| matcher.to_serde_value());
                let position = (group_index, index);
                entries.push(Entry {
                    event,
                    position,
                    matcher,
                    command,
                    handler,
                    node,
                    group: group.clone(),
                });
            }
        }
    }
    Ok(entries)
}

fn remove_emptied(settings: &Settings, event: &str) -> Option<()> {
    let hooks = settings.root.object_value("hooks")?;
    if hooks.array_value(event)?.elements().is_empty() {
        hooks.get(event)?.remove();
    }
    if hooks.properties().is_empty() {
        settings.root.get("hooks")?.remove();
    }
    Some(())
}

fn install_event<F: HookFile>(
    site: &Site,
    settings: &Settings,
    event: &'static str,
    binary: &str,
) -> Result<()> {
    let mut found = entries(site, settings, event)?;
    let flags = found.first().map(|entry| entry.command.flags.clone()).unwrap_or_default();
    let installed = found.first().map(|entry| &entry.handler);
    let wanted = handler::<F>(site, event, &HookCommand::new(site, binary, flags), installed);
    match found.iter().position(Entry::matches_everything).map(|index| found.remove(index)) {
        Some(entry) if entry.handler == wanted => {}
        Some(entry) => drop(entry.node.replace_with(input(&wanted))),
        None => {
            let group = json!({ "matcher": "*", "hooks": [wanted] });
            settings.root.object_value_or_set("hooks").array_value_or_set(event).append(input(&group));
        }
    }
    found.into_iter().rev().for_each(Entry::remove::<F>);
    Ok(())
}

/// `change` says whether its result is to be written.
fn edit<F: HookFile>(
    site: &Site,
    path: &Path,
    change: impl FnOnce(&Settings) -> Result<bool>,
) -> Result<Vec<Change>> {
    let left = || format!("left {} as it is", path.display());
    let settings = Settings::read(path, F::DIALECT, site.title).with_context(left)?;
    if !change(&settings).with_context(left)? {
        return Ok(Vec::new());
    }
    if site.level == Level::Managed && settings.root.properties().is_empty() {
        return Ok(vec![Change::Remove(path.to_owned())]);
    }
    Ok(Vec::from_iter(settings.edited().map(|text| Change::Write(path.to_owned(), text))))
}
