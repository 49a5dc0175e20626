//! The files of the Pi extension, embedded so that `init pi` needs nothing but this binary.

use std::path::Path;

use anyhow::{Context as _, Result};
use sha2::{Digest, Sha256};

use crate::setup::Change;
use crate::setup::settings::read_text;

/// Pi loads the folder only if it holds this.
const ENTRY_POINT: &str = "index.ts";

/// The extension of version 0.1.0, which speaks a protocol that `serve` still does.
const FIRST_RELEASE_FILES: [&str; 10] = [
    "command",
    "connection",
    "dialog",
    "events",
    "hiding",
    "index",
    "protocol",
    "service",
    "session",
    "shared",
];
const FIRST_RELEASE_DIGEST: &str = "af133977c1c3fe111e8d9f8424f106558d164149540423a34fc445e749f6c124";

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../pi-extension/src/", $name)))),*] };
}

/// The extension's files, relative to its folder. They run `binary`, which should be absolute.
fn extension_files(binary: &Path) -> Vec<(&'static str, String)> {
    // A JSON string is a TypeScript string, whatever the path holds.
    let literal = serde_json::Value::from(binary.to_string_lossy());
    let located =
        include_str!("../../../pi-extension/src/binary.ts").replacen("\"sayso\"", &literal.to_string(), 1);
    let sources = sources![
        "index.ts",
        "command.ts",
        "connection.ts",
        "dialog.ts",
        "events.ts",
        "hiding.ts",
        "protocol.ts",
        "service.ts",
        "session.ts",
        "shared.ts"
    ];
    sources.into_iter().map(|(name, text)| (name, text.to_owned())).chain([("binary.ts", located)]).collect()
}

/// The entry point is written last, so Pi never finds half an extension.
pub(super) fn install(folder: &Path, binary: &str) -> Result<Vec<Change>> {
    let mut files = extension_files(Path::new(binary));
    files.sort_by_key(|(name, _)| *name == ENTRY_POINT);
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
pub(super) fn uninstall(folder: &Path) -> Vec<Change> {
    let mut names: Vec<&str> = extension_files(Path::new("")).into_iter().map(|(name, _)| name).collect();
    names.sort_by_key(|name| *name != ENTRY_POINT);
    let paths = names.into_iter().map(|name| folder.join(name));
    paths.filter(|path| path.symlink_metadata().is_ok()).map(Change::Remove).collect()
}

pub(super) fn is_installed(folder: &Path) -> bool {
    folder.join(ENTRY_POINT).exists()
}

/// Whether the folder holds an earlier release's extension, unedited.
pub(super) fn is_earlier_release(folder: &Path) -> bool {
    let mut digest = Sha256::new();
    for name in FIRST_RELEASE_FILES {
        digest.update(read_text(&folder.join(format!("{name}.ts"))).unwrap_or_default());
    }
    digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect::<String>() == FIRST_RELEASE_DIGEST
}

/// The program that an installed extension runs.
pub(super) fn binary(folder: &Path) -> Option<String> {
    let source = read_text(&folder.join("binary.ts")).ok()?;
    let literal =
        source.lines().find_map(|line| line.strip_prefix("export const BINARY")?.split_once('='))?.1;
    serde_json::from_str(literal.trim().strip_suffix(';')?).ok()
}
