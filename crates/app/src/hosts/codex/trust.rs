//! Codex skips a hook, without a word, unless its `config.toml` trusts that hook's position and content.

use std::path::Path;

use anyhow::{Result, anyhow};
use serde_json::{Value, json};

use crate::setup::health::{Place, Report};
use crate::setup::hooks::Entry;
use crate::setup::settings::read_text;
use crate::setup::{Level, Site, same_file};

pub(super) const CONFIG: &str = "config.toml";

pub(super) fn read_config(file: &Path) -> Result<Value> {
    let text = read_text(file)?;
    toml::from_str(&text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        anyhow!("it is not TOML: {} on line {}", error.message(), before.split('\n').count())
    })
}

pub(super) fn check_trust(site: &Site, file: &Path, entries: &[&Entry], place: &Place, report: &mut Report) {
    // `check_switches` reports a file that cannot be read.
    let Ok(config) = read_config(&place.folders.codex.join(CONFIG)) else { return };
    if site.level == Level::Project && !trusts_project(&config, &site.folder) {
        report.problem(
            format!("Codex does not trust this project, so it ignores {}", file.display()),
            "start Codex here and trust the project",
        );
    }
    let faults: Vec<(&str, &str)> =
        entries.iter().filter_map(|entry| Some((fault(&config, file, entry)?, entry.event))).collect();
    for same in faults.chunk_by(|one, next| one.0 == next.0) {
        let events = same.iter().map(|(_, event)| *event).collect::<Vec<_>>().join(", ");
        report.problem(
            format!("Codex skips the sayso hook for {events}: it {}", same[0].0),
            "start Codex, enter `/hooks`, and trust and enable each sayso hook",
        );
    }
}

fn trusts_project(config: &Value, folder: &Path) -> bool {
    let projects = config["projects"].as_object().into_iter().flatten();
    let covering =
        projects.filter(|(root, _)| folder.ancestors().any(|above| same_file(above, Path::new(root))));
    covering
        .max_by_key(|(root, _)| root.len())
        .is_some_and(|(_, project)| project["trust_level"] == "trusted")
}

fn fault(config: &Value, file: &Path, entry: &Entry) -> Option<&'static str> {
    let suffix = format!(":{}:{}:{}", snake_case(entry.event), entry.position.0, entry.position.1);
    let is_this = |key: &str| key.strip_suffix(&suffix).is_some_and(|path| same_file(Path::new(path), file));
    let mut states = config["hooks"]["state"].as_object().into_iter().flatten();
    let state = states.find(|(key, _)| is_this(key)).map_or(&Value::Null, |(_, state)| state);
    match state["trusted_hash"].as_str() {
        _ if state["enabled"] == false => Some("is disabled"),
        None => Some("is not trusted yet"),
        Some(trusted) if trusted != hash(entry) => Some("has changed since it was trusted"),
        Some(_) => None,
    }
}

/// The hash as Codex 0.177 makes it. Codex does not document it, so a real-host test compares the two.
fn hash(entry: &Entry) -> String {
    let mut handler = json!({ "async": false, "timeout": 600 });
    for (key, value) in entry.handler.as_object().into_iter().flatten() {
        handler[key] = value.clone();
    }
    let mut identity = json!({ "event_name": snake_case(entry.event), "hooks": [handler] });
    if let Some(matcher) = &entry.matcher {
        identity["matcher"] = matcher.clone();
    }
    identity.sort_all_objects();
    let digest = hmac_sha256::Hash::hash(identity.to_string().as_bytes());
    format!("sha256:{}", hex::encode(digest))
}

fn snake_case(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        name.extend((letter.is_ascii_uppercase() && !name.is_empty()).then_some('_'));
        name.push(letter.to_ascii_lowercase());
    }
    name
}
