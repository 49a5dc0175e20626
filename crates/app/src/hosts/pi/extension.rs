//! The files of the Pi extension, embedded so that `init pi` needs nothing but this binary.

use std::path::Path;

use anyhow::Result;

use crate::setup::Change;
use crate::setup::script::{self, File};

/// Pi loads the folder only if it holds this.
const ENTRY_POINT: &str = "index.ts";

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../pi-extension/src/", $name)))),*] };
}

/// The extension's files, relative to its folder. They run `binary`, which should be absolute.
fn extension_files(binary: &str) -> Vec<File> {
    let sources = sources![
        "command.ts",
        "confine.ts",
        "connection.ts",
        "dialog.ts",
        "events.ts",
        "hiding.ts",
        "protocol.ts",
        "service.ts",
        "session.ts",
        "shared.ts",
        "index.ts"
    ];
    let sources = sources.into_iter().map(|(name, text)| (name, text.to_owned()));
    [("binary.ts", script::naming(binary))].into_iter().chain(sources).collect()
}

pub(super) fn install(folder: &Path, binary: &str) -> Result<Vec<Change>> {
    script::install(folder, extension_files(binary))
}

pub(super) fn uninstall(folder: &Path) -> Vec<Change> {
    script::uninstall(folder, extension_files(""))
}

pub(super) fn is_installed(folder: &Path) -> bool {
    folder.join(ENTRY_POINT).exists()
}

/// The program that an installed extension runs.
pub(super) fn binary(folder: &Path) -> Option<String> {
    script::binary(&folder.join("binary.ts"))
}
