//! The files of the Pi extension, embedded so that `init pi` needs nothing but this binary.

use std::path::Path;

use anyhow::Result;
use sha2::{Digest, Sha256};

use crate::setup::Change;
use crate::setup::script::{self, File};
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

/// Whether the folder holds an earlier release's extension, unedited.
pub(super) fn is_earlier_release(folder: &Path) -> bool {
    let mut digest = Sha256::new();
    for name in FIRST_RELEASE_FILES {
        digest.update(read_text(&folder.join(format!("{name}.ts"))).unwrap_or_default());
    }
    hex::encode(digest.finalize()) == FIRST_RELEASE_DIGEST
}

/// The program that an installed extension runs.
pub(super) fn binary(folder: &Path) -> Option<String> {
    script::binary(&folder.join("binary.ts"))
}
