//! TypeScript that a host loads, and that talks to `sayso serve`.

use std::path::Path;

use anyhow::{Context as _, Result};

use super::Change;
use super::settings::read_text;

/// A name below some folder, and its content. In a list, the file that the host looks for comes last.
pub(crate) type File = (&'static str, String);

/// The source of `binary.ts`, which tells the other files to run `binary`.
pub(crate) fn naming(binary: &str) -> String {
    // A JSON string is a TypeScript string, whatever the path holds.
    let literal = serde_json::Value::from(binary).to_string();
    include_str!("../../pi-extension/src/binary.ts").replacen("\"sayso\"", &literal, 1)
}

/// The program that an installed `binary.ts` names.
pub(crate) fn binary(file: &Path) -> Option<String> {
    let source = read_text(file).ok()?;
    let (_, literal) =
        source.lines().find_map(|line| line.strip_prefix("export const BINARY")?.split_once('='))?;
    serde_json::from_str(literal.trim().strip_suffix(';')?).ok()
}

/// Writes in order, so that the host never finds half of the files.
pub(crate) fn install(folder: &Path, files: Vec<File>) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for (name, content) in files {
        let path = folder.join(name);
        if read_text(&path).with_context(|| format!("left {} as it is", path.display()))? != content {
            changes.push(Change::Write(path, content));
        }
    }
    Ok(changes)
}

/// Files that are not ours stay.
pub(crate) fn uninstall(folder: &Path, files: Vec<File>) -> Vec<Change> {
    let paths = files.into_iter().rev().map(|(name, _)| folder.join(name));
    paths.filter(|path| path.symlink_metadata().is_ok()).map(Change::Remove).collect()
}
