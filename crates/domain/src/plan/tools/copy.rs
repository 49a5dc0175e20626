//! The copy of a tool's settings file.

use super::role::Role;
use super::row::Tool;
use crate::plan::copies::{
    Edits, Setting, SettingsFile, Values, has_random_run, is_placeholder, placeholder, span_of,
    without_secrets,
};
use crate::text::secrets::Naming;

pub(in crate::plan) struct SettingsCopy<'a> {
    pub text: String,
    /// The keys that have a placeholder, apart from the logins that the proxy adds.
    pub withheld: Vec<&'a str>,
}

/// `text` without its comments and its proxy, and with a placeholder for each secret that is not released.
///
/// `roots` is the file of certificates that the tool has to trust in place of the one that it names.
pub(in crate::plan) fn copy_of_settings<'a>(
    text: &str,
    file: &SettingsFile<'a>,
    tool: &Tool,
    values: Values<'_>,
    roots: Option<&str>,
    is_released: impl Fn(&str) -> bool,
) -> SettingsCopy<'a> {
    let mut edits = Edits::default();
    let mut withheld = Vec::new();
    file.comments.iter().for_each(|comment| edits.remove(span_of(text, comment)));
    for setting in &file.settings {
        match Role::of(setting) {
            // It is out of reach inside. The tool takes the sandbox's from its variables instead.
            Role::Proxy => edits.remove(span_of(text, setting.whole)),
            Role::Roots if let Some(roots) = roots => {
                edits.replace(span_of(text, setting.value), roots.to_owned())
            }
            Role::Other if !setting.key.is_empty() && is_released(setting.key) => {}
            role => {
                let shown = shown(setting, role, tool, values);
                if role == Role::Other && shown != setting.value {
                    withheld.push(if setting.key.is_empty() { "a secret" } else { setting.key });
                }
                edits.replace(span_of(text, setting.value), shown);
            }
        }
    }
    SettingsCopy { text: edits.applied_to(text), withheld }
}

fn shown(setting: &Setting<'_>, role: Role, tool: &Tool, values: Values<'_>) -> String {
    let Setting { key, value, .. } = *setting;
    if role == Role::HostLogin {
        return placeholder(value);
    }
    let is_certificate = value.starts_with("-----BEGIN CERTIFICATE") && !value.contains("PRIVATE");
    // Quotes that open a text of several lines in TOML.
    let is_quotes = value.chars().all(|char| "\"'".contains(char));
    let is_plain = Naming::of(key) == Naming::Plain;
    let is_path = is_plain && value.starts_with(['/', '~']) && !value.contains(' ');
    if is_certificate || is_quotes || is_path || values.is_harmless(key, value) {
        return value.to_owned();
    }
    if role == Role::Other && !key.is_empty() && tool.may_be_users_own(setting) {
        return values.shown(key, value);
    }
    let shown = without_secrets(key, value, &|secret| values.is_reference("password", secret));
    // Some registries take a token as a part of the path.
    let is_in_run = |char: char| char.is_ascii_alphanumeric();
    let runs = shown.split(|char| !is_in_run(char)).filter(|run| has_random_run(run));
    let mut edits = Edits::default();
    for run in runs.filter(|run| !is_placeholder(run) && !is_in_host(&shown, run)) {
        edits.replace(span_of(&shown, run), placeholder(run));
    }
    edits.applied_to(&shown)
}

fn is_in_host(text: &str, run: &str) -> bool {
    let span = span_of(text, run);
    let before = text[..span.start].rsplit_once("://").map(|(_, address)| address);
    let after = text[span.end..].split('/').next().unwrap_or_default();
    before.is_some_and(|before| !before.contains(['/', '?', ' '])) && !after.contains('@')
}
