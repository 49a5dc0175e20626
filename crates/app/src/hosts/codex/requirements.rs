//! Our hooks in an administrator's `requirements.toml`, which needs no trust and which no project overrides.

use std::path::Path;

use anyhow::{Context as _, Result, anyhow};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use crate::setup::health::{Place, Report};
use crate::setup::hooks::{check_command, seconds_for};
use crate::setup::settings::read_text;
use crate::setup::{Change, HookCommand, Site};

pub(super) const FILE: &str = "requirements.toml";

/// Marks a `features.hooks` that `init` added, so that `--uninstall` leaves one that an administrator set.
const OUR_MARK: &str = " # for sayso";

pub(super) fn install(site: &Site, events: &[&str], binary: &str) -> Result<Vec<Change>> {
    edit(site, |document| {
        let flags = commands(site, document).next().map(|command| command.flags).unwrap_or_default();
        let command = HookCommand::new(site, binary, flags);
        if is_intact(site, document, events, &command) {
            return Ok(());
        }
        remove_ours(site, document);
        if !switches_hooks_on(document) {
            let mut on = toml_edit::Value::from(true);
            let features = document.entry("features").or_insert_with(toml_edit::table);
            if features.is_table() {
                on.decor_mut().set_suffix(OUR_MARK);
            }
            features.as_table_like_mut().context("its `features` is not a table")?.insert("hooks", value(on));
        }
        let hooks = document.entry("hooks").or_insert_with(|| {
            let mut table = Table::new();
            table.set_implicit(true);
            Item::Table(table)
        });
        let hooks = hooks.as_table_mut().context("its `hooks` is not a `[hooks]` table")?;
        for event in events {
            let groups = hooks.entry(event).or_insert_with(toml_edit::array).as_array_of_tables_mut();
            let groups = groups.with_context(|| format!("its `hooks.{event}` is not `[[hooks.{event}]]`"))?;
            groups.push(group(site, event, &command));
        }
        Ok(())
    })
}

pub(super) fn uninstall(site: &Site) -> Result<Vec<Change>> {
    edit(site, |document| {
        remove_ours(site, document);
        Ok(())
    })
}

/// Returns whether the file holds our hook.
pub(super) fn check(site: &Site, events: &[&str], place: &Place, report: &mut Report) -> bool {
    let file = site.folder.join(FILE);
    let document = match read(&file) {
        Ok(document) => document,
        Err(error) => {
            report.unreadable(&file, &error);
            return false;
        }
    };
    let Some(command) = commands(site, &document).next() else { return false };
    if !is_intact(site, &document, events, &command) {
        report.problem(
            format!(
                "the hooks in {} are not as `init` writes them, and may let calls through",
                file.display()
            ),
            format!("run `{}`", site.init_command()),
        );
    }
    check_command(&command, &file, site, place, report);
    true
}

fn group(site: &Site, event: &str, command: &HookCommand) -> Table {
    let mut handler = Table::new();
    handler["type"] = value("command");
    handler["command"] = value(command.text_for(site.host, event));
    handler["timeout"] = value(i64::from(seconds_for(event)));
    let mut group = Table::new();
    group["matcher"] = value("*");
    group["hooks"] = Item::ArrayOfTables(ArrayOfTables::from_iter([handler]));
    group
}

fn switches_hooks_on(document: &DocumentMut) -> bool {
    document.get("features").and_then(|features| features.get("hooks")?.as_bool()) == Some(true)
}

fn is_intact(site: &Site, document: &DocumentMut, events: &[&str], command: &HookCommand) -> bool {
    let data = |table: &Table| {
        toml::from_str::<serde_json::Value>(&DocumentMut::from(table.clone()).to_string()).ok()
    };
    let has = |event: &&str| {
        let wanted = data(&group(site, event, command));
        let groups = document.get("hooks").and_then(|hooks| hooks.get(event)?.as_array_of_tables());
        groups.is_some_and(|groups| groups.iter().any(|group| data(group) == wanted))
    };
    switches_hooks_on(document) && events.iter().all(has)
}

fn command_of(site: &Site, handler: &Table) -> Option<HookCommand> {
    HookCommand::parse(site.host, handler.get("command")?.as_str()?)
}

fn commands(site: &Site, document: &DocumentMut) -> impl Iterator<Item = HookCommand> {
    let events = document.get("hooks").and_then(Item::as_table).into_iter().flatten();
    let groups = events.filter_map(|(_, groups)| groups.as_array_of_tables()).flatten();
    let handlers = groups.filter_map(|group| group.get("hooks")?.as_array_of_tables()).flatten();
    handlers.filter_map(|handler| command_of(site, handler))
}

fn remove_ours(site: &Site, document: &mut DocumentMut) {
    let events = document.get_mut("hooks").and_then(Item::as_table_mut).into_iter().flat_map(Table::iter_mut);
    for groups in events.filter_map(|(_, groups)| groups.as_array_of_tables_mut()) {
        for handlers in groups.iter_mut().filter_map(|group| group.get_mut("hooks")?.as_array_of_tables_mut())
        {
            handlers.retain(|handler| command_of(site, handler).is_none());
        }
        groups.retain(|group| {
            !group.get("hooks").and_then(Item::as_array_of_tables).is_some_and(ArrayOfTables::is_empty)
        });
    }
    let Some(features) = document.get_mut("features").and_then(Item::as_table_mut) else { return };
    let mark = features.get("hooks").and_then(|on| on.as_value()?.decor().suffix()?.as_str());
    if mark == Some(OUR_MARK) {
        features.remove("hooks");
        // An implicit table with no keys is not written.
        features.set_implicit(features.is_empty());
    }
}

fn read(file: &Path) -> Result<DocumentMut> {
    let text = read_text(file)?;
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        anyhow!("it is not TOML: {} on line {}", error.message(), before.split('\n').count())
    })
}

fn edit(site: &Site, change: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<Vec<Change>> {
    let file = site.folder.join(FILE);
    let edited = read(&file).and_then(|mut document| {
        let before = document.to_string();
        change(&mut document)?;
        Ok(Some(document.to_string()).filter(|after| *after != before))
    });
    Ok(match edited.with_context(|| format!("left {} as it is", file.display()))? {
        None => Vec::new(),
        Some(text) if text.trim().is_empty() => vec![Change::Remove(file)],
        Some(text) => vec![Change::Write(file, text)],
    })
}
