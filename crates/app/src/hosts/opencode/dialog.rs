//! Our dialog in `tui.json`. OpenCode's terminal interface loads only the plugins that are listed there.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode};

use crate::setup::settings::{Dialect, Settings, refuse_repeated_key};
use crate::setup::{Change, Site};

/// The dialog's source, from the folder of `tui.json`.
pub(super) const FILE: &str = "./plugins/sayso/tui.ts";
const KEY: &str = "plugin";
const DIALECT: Dialect =
    Dialect { takes_comments: true, takes_byte_order_mark: true, takes_trailing_commas: true };

pub(super) fn settings_file(site: &Site) -> PathBuf {
    site.folder.join("tui.json")
}

pub(super) fn register(site: &Site) -> Result<Option<Change>> {
    let (settings, plugins) = read(site)?;
    if plugins.as_ref().and_then(our_entry).is_some() {
        return Ok(None);
    }
    settings.root.array_value_or_set(KEY).append(CstInputValue::String(FILE.to_owned()));
    Ok(settings.edited().map(|text| Change::Write(settings_file(site), text)))
}

pub(super) fn unregister(site: &Site) -> Result<Option<Change>> {
    let (settings, Some(plugins)) = read(site)? else { return Ok(None) };
    let Some(entry) = our_entry(&plugins) else { return Ok(None) };
    entry.remove();
    if plugins.elements().is_empty()
        && let Some(emptied) = settings.root.get(KEY)
    {
        emptied.remove();
    }
    Ok(settings.edited().map(|text| match text.split_whitespace().collect::<String>().as_str() {
        "{}" => Change::Remove(settings_file(site)),
        _ => Change::Write(settings_file(site), text),
    }))
}

/// The settings, and their list of plugins.
fn read(site: &Site) -> Result<(Settings, Option<CstArray>)> {
    let file = settings_file(site);
    let left = || format!("left {} as it is", file.display());
    let settings = Settings::read(&file, DIALECT, site.title).with_context(left)?;
    refuse_repeated_key(&settings.root, KEY).with_context(left)?;
    let plugins =
        settings.root.get(KEY).map(|found| found.array_value().context("its `plugin` is not a list"));
    Ok((settings, plugins.transpose().with_context(left)?))
}

fn our_entry(plugins: &CstArray) -> Option<CstNode> {
    plugins.elements().into_iter().find(|entry| entry.to_serde_value().is_some_and(|entry| entry == FILE))
}
