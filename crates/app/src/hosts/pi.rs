//! The Pi extension, embedded so that `init pi` needs nothing but this binary.

use std::path::Path;

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../pi-extension/src/", $name)))),*] };
}

/// The extension's files, relative to its folder. They run `binary`, which should be absolute.
pub(crate) fn extension_files(binary: &Path) -> Vec<(&'static str, String)> {
    // A JSON string is a TypeScript string, whatever the path holds.
    let literal = serde_json::Value::from(binary.to_string_lossy());
    let located =
        include_str!("../../pi-extension/src/binary.ts").replacen("\"sayso\"", &literal.to_string(), 1);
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
