//! The keys beside `permission` and `extends`. The checks and the JSON schema both come from one table.

mod dialog_keys;
mod sandbox;
mod structured;
mod table;
mod undo;

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use sayso_authority::{DialogKeys, Preferences};
use sayso_domain::{Settings, surface};
use serde_json::{Value as Json, json};

use super::document::{Document, Member, Node, Value};
pub(super) use structured::command_definitions;
use table::SETTINGS;

const MAX_LIST_LENGTH: usize = 1000;

/// Surfaces that people write at the top level by mistake.
const USUAL_SURFACES: [&str; 10] = [
    "*",
    "read",
    "write",
    "edit",
    surface::BASH,
    surface::PATH,
    surface::MCP,
    surface::EXTERNAL,
    surface::EFFECT,
    surface::NETWORK,
];

struct Setting {
    key: &'static str,
    meaning: &'static str,
    kind: Kind,
}

enum Kind {
    Text,
    Flag(Target<bool>),
    Count(Target<u64>),
    Texts(Target<Vec<String>>),
    DialogKeys(Target<DialogKeys>),
    /// A value with a shape of its own, which concerns deciding.
    Structured {
        read: fn(&Node, &mut Document<'_>, &mut Settings),
        schema: fn() -> Json,
    },
}

/// Where a value goes.
enum Target<T> {
    Deciding(fn(&mut Settings, T)),
    Asking(fn(&mut Preferences, T)),
    /// It loads, so that files written for pi-permission-system do.
    Nowhere,
}

type Change = Arc<dyn Fn(&mut Preferences) + Send + Sync + RefUnwindSafe>;

/// A file's settings that do not concern deciding, in order. One without a change has no effect.
#[derive(Clone, Default)]
pub(super) struct Choices {
    made: Vec<(&'static str, Option<Change>)>,
}

impl Choices {
    pub(super) fn append(&mut self, later: Self) {
        self.made.extend(later.made);
    }

    pub(super) fn apply(&self, preferences: &mut Preferences) {
        for change in self.made.iter().filter_map(|(_, change)| change.as_ref()) {
            change(preferences);
        }
    }

    pub(super) fn without_effect(&self) -> Vec<&'static str> {
        self.made.iter().filter(|(_, change)| change.is_none()).map(|(key, _)| *key).collect()
    }
}

impl fmt::Debug for Choices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.made.iter().map(|(key, _)| key)).finish()
    }
}

impl<T: Clone + Send + Sync + RefUnwindSafe + 'static> Target<T> {
    fn store(&self, key: &'static str, value: Option<T>, settings: &mut Settings, choices: &mut Choices) {
        let Some(value) = value else { return };
        match *self {
            Self::Deciding(set) => set(settings, value),
            Self::Asking(set) => {
                choices.made.push((key, Some(Arc::new(move |preferences| set(preferences, value.clone())))));
            }
            Self::Nowhere => choices.made.push((key, None)),
        }
    }
}

/// Checks one top-level member, and stores its value.
pub(super) fn read(
    member: &Member,
    document: &mut Document<'_>,
    settings: &mut Settings,
    choices: &mut Choices,
) {
    let Some(Setting { key, kind, .. }) = SETTINGS.iter().find(|setting| setting.key == member.key) else {
        return unknown(member, document);
    };
    let node = &member.node;
    match kind {
        Kind::Text if node.text().is_some() => {}
        Kind::Text => document.wrong_type(member, "a string"),
        Kind::Flag(target) => target.store(key, document.flag(member), settings, choices),
        Kind::Count(target) => target.store(key, count(member, document), settings, choices),
        Kind::Texts(target) => target.store(key, texts(node, document), settings, choices),
        Kind::DialogKeys(target) => {
            target.store(key, Some(dialog_keys::read(node, document)), settings, choices)
        }
        Kind::Structured { read, .. } => read(node, document, settings),
    }
}

/// The schema of each setting, by its key.
pub(super) fn schemas() -> impl Iterator<Item = (&'static str, Json)> {
    SETTINGS.iter().map(|setting| {
        let mut schema = match setting.kind {
            Kind::Text => json!({ "type": "string" }),
            Kind::Flag(_) => json!({ "type": "boolean" }),
            Kind::Count(_) => json!({ "type": "number", "minimum": 0 }),
            Kind::Texts(_) => texts_schema(),
            Kind::DialogKeys(_) => dialog_keys::schema(),
            Kind::Structured { schema, .. } => schema(),
        };
        schema["description"] = json!(setting.meaning);
        (setting.key, schema)
    })
}

fn unknown(member: &Member, document: &mut Document<'_>) {
    if USUAL_SURFACES.contains(&member.key.as_str()) {
        let message = format!("unknown key `{}`", member.key);
        document.error(&member.key_range, message, "move it inside \"permission\"");
    } else {
        let keys = SETTINGS.iter().map(|setting| setting.key);
        document.unknown_key(member, ["permission", "extends"].into_iter().chain(keys));
    }
}

fn count(member: &Member, document: &mut Document<'_>) -> Option<u64> {
    match member.node.value {
        Value::Number(number) if number >= 0.0 => Some(number as u64),
        _ => {
            document.wrong_type(member, "a number that is not negative, without quotes");
            None
        }
    }
}

fn text<'n>(node: &'n Node, document: &mut Document<'_>) -> Option<&'n str> {
    let text = node.text().filter(|text| !text.is_empty());
    if text.is_none() {
        document.error(&node.range, "this must be a string that is not empty", "put it in double quotes");
    }
    text
}

fn texts(node: &Node, document: &mut Document<'_>) -> Option<Vec<String>> {
    match &node.value {
        Value::List(items) if items.len() <= MAX_LIST_LENGTH => {
            items.iter().map(|item| text(item, document).map(str::to_owned)).collect()
        }
        _ => {
            let message = format!("this must be a list of at most {MAX_LIST_LENGTH} strings");
            document.error(&node.range, message, "write it as [\"...\"]");
            None
        }
    }
}

fn texts_schema() -> Json {
    json!({ "type": "array", "items": { "type": "string" }, "maxItems": MAX_LIST_LENGTH })
}
