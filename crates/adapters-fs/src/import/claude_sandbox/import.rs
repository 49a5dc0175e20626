//! Reads the block as rules and as the setting `sandbox`.

use std::io;
use std::path::Path;

use sayso_domain::Action;
use sayso_domain::surface::{NETWORK, PATH_READ, PATH_WRITE};
use serde_json::Value;

use crate::import::claude_paths::wide;
use crate::import::draft::Draft;
use crate::import::settings::{invalid, members, texts};

pub(in crate::import) fn import(sandbox: &Value, file: &Path, draft: &mut Draft) -> io::Result<()> {
    if !matches!(sandbox, Value::Null | Value::Object(_)) {
        return Err(invalid(file, "`sandbox` is not an object"));
    }
    for (key, value) in members(sandbox) {
        if matches!(key, "filesystem" | "network") && value.is_object() {
            members(value)
                .try_for_each(|(inner, value)| setting(&format!("{key}.{inner}"), value, file, draft))?;
        } else {
            setting(key, value, file, draft)?;
        }
    }
    Ok(())
}

fn setting(key: &str, value: &Value, file: &Path, draft: &mut Draft) -> io::Result<()> {
    let list = || {
        texts(value).ok_or_else(|| invalid(file, format_args!("`sandbox.{key}` is not a list of strings")))
    };
    match key {
        "enabled" if value.is_boolean() => drop(draft.sandbox.insert("enabled".to_owned(), value.clone())),
        "network.allowedDomains" => {
            list()?.into_iter().for_each(|host| draft.add(NETWORK, host, Action::Allow))
        }
        "network.deniedDomains" => {
            list()?.into_iter().for_each(|host| draft.add(NETWORK, host, Action::Deny))
        }
        "filesystem.denyRead" => list()?.into_iter().for_each(|glob| deny(PATH_READ, glob, draft)),
        "filesystem.denyWrite" => list()?.into_iter().for_each(|glob| deny(PATH_WRITE, glob, draft)),
        "filesystem.allowWrite" => {
            add_to("write", list()?.into_iter().map(one_slash).map(str::to_owned), draft)
        }
        "excludedCommands" => add_to("except", list()?.into_iter().map(command_pattern), draft),
        _ => draft.omit(format!("sandbox.{key}: {value}"), "a policy has no such setting, so it is left out"),
    }
    Ok(())
}

/// In this block, one leading slash makes a path absolute, and so do two.
fn one_slash(path: &str) -> &str {
    if path.starts_with("//") { &path[1..] } else { path }
}

fn deny(surface: &str, glob: &str, draft: &mut Draft) {
    let glob = one_slash(glob).trim_end_matches('/');
    let anchored = ["/", "~/"].into_iter().find_map(|anchor| Some((anchor, glob.strip_prefix(anchor)?)));
    let (anchor, rest) = anchored.unwrap_or(("", glob.strip_prefix("./").unwrap_or(glob)));
    for pattern in wide(anchor, if rest.is_empty() { "**" } else { rest }, false) {
        draft.add(surface, &pattern, Action::Deny);
    }
}

/// `docker`, `docker:*` and `docker *` all mean the program with any arguments.
fn command_pattern(command: &str) -> String {
    let command = command.strip_suffix(":*").unwrap_or(command);
    if command.contains('*') { command.to_owned() } else { format!("{command} *") }
}

fn add_to(key: &str, items: impl Iterator<Item = String>, draft: &mut Draft) {
    if let Value::Array(list) = draft.sandbox.entry(key).or_insert(Value::Array(Vec::new())) {
        list.extend(items.map(Value::from));
    }
}
