//! One policy file, parsed.

use std::path::Path;

use sayso_authority::Preferences;
use sayso_domain::limits::MAX_POLICY_BYTES;
use sayso_domain::{Diagnostic, Origin, Rule, Ruleset, Scope, Severity, Source, closest};

use super::document::{Document, Node, Value};
use super::permission::{self, Keep};
use super::settings::{self, Choices};
use super::{frontmatter, json};
use crate::files::decode;

/// How a policy file is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// JSON with comments.
    Json,
    /// An agent's Markdown file, with `permission` in its frontmatter.
    Frontmatter,
}

impl Format {
    pub(super) fn of(path: &Path) -> Self {
        let is_markdown = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
        if is_markdown { Self::Frontmatter } else { Self::Json }
    }
}

/// One entry of `extends`.
#[derive(Debug, Clone)]
pub(super) struct Base {
    pub name: String,
    pub source: Source,
}

/// What one file says. An invalid file still yields the rules that could be read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PolicyFile {
    /// Its rules and the settings that concern deciding, after those of what it extends.
    pub scope: Scope,
    /// What is wrong with it.
    pub diagnostics: Vec<Diagnostic>,
    choices: Choices,
    /// What it extends, until that has been read.
    pub(super) bases: Vec<Base>,
}

impl PolicyFile {
    /// Parses a file, and leaves what it extends unread.
    pub(super) fn parse_alone(label: &str, bytes: &[u8], format: Format, origin: Origin) -> Self {
        if bytes.len() > MAX_POLICY_BYTES {
            let message = format!("the file is over the limit of {} MiB", MAX_POLICY_BYTES >> 20);
            return Self::unreadable(label, message, "shorten it");
        }
        let decoded = decode(bytes);
        let is_garbled = decoded.is_err();
        let text = decoded.unwrap_or_else(|lossy| lossy);
        // Old Mac line ends would hide every line after the first comment.
        let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
        if text.contains('\0') {
            let message = "the file holds zero bytes, as UTF-16 without a byte-order mark does";
            return Self::unreadable(label, message.to_owned(), "save it as UTF-8");
        }

        let mut document = Document::new(label, &text);
        let mut file = Self::empty();
        let mut rules = Vec::new();
        match format {
            Format::Json => file.read_json(&mut document, &mut rules),
            Format::Frontmatter => frontmatter::read(&mut document, &mut rules),
        }
        // In a comment or another field, a stray byte changes no rule.
        if is_garbled
            && let Some(rule) = rules.iter().find(|it| it.pattern.contains(char::REPLACEMENT_CHARACTER))
        {
            let at = text.find(&rule.pattern).unwrap_or(0);
            let range = at..at + rule.pattern.len();
            document.error(&range, "this pattern is neither UTF-8 nor UTF-16", "save the file as UTF-8");
        }
        file.scope.rules = rules.into_iter().map(|rule| rule.with_origin(origin)).collect();
        file.scope.valid = document.valid;
        file.diagnostics = document.diagnostics;
        file
    }

    fn read_json(&mut self, document: &mut Document<'_>, rules: &mut Vec<Rule>) {
        let root = json::parse(document);
        // What is salvaged from broken JSON would only raise more errors about the same fault.
        let most_diagnostics = if document.valid { usize::MAX } else { document.diagnostics.len() };
        for (member, repeats) in document.members(&root, "a policy") {
            match member.key.as_str() {
                "permission" => permission::read(&member.node, Keep::denies_if(repeats), document, rules),
                "extends" => self.bases.extend(bases(&member.node, document)),
                key => {
                    settings::read(member, document, &mut self.scope.settings, &mut self.choices);
                    // The unknown key has made the file invalid, and its denies must still hold.
                    if closest(key, ["permission"]).is_some() {
                        let reported = document.diagnostics.len();
                        permission::read(&member.node, Keep::denies_if(true), document, rules);
                        document.diagnostics.truncate(reported);
                    }
                }
            }
        }
        document.diagnostics.truncate(most_diagnostics);
    }

    pub(super) fn empty() -> Self {
        let scope = Scope::new(Ruleset::default());
        Self { scope, diagnostics: Vec::new(), choices: Choices::default(), bases: Vec::new() }
    }

    pub(super) fn invalid(problem: Diagnostic) -> Self {
        let mut file = Self::empty();
        file.scope.valid = false;
        file.diagnostics.push(problem);
        file
    }

    pub(super) fn unreadable(label: &str, message: String, fix: &str) -> Self {
        Self::invalid(Diagnostic::new(Severity::Error, message, Some(Source::new(label, 1))).with_fix(fix))
    }

    /// This file and then `later`, as one scope.
    pub(super) fn then(mut self, later: Self) -> Self {
        self.scope = self.scope.then(later.scope);
        self.diagnostics.extend(later.diagnostics);
        self.choices.append(later.choices);
        self
    }

    /// The settings in this file that load but do nothing here.
    pub fn settings_without_effect(&self) -> Vec<&'static str> {
        self.choices.without_effect()
    }

    pub(super) fn apply_preferences(&self, preferences: &mut Preferences) {
        self.choices.apply(preferences);
    }
}

/// Reads `extends`: a list of names, or one name.
fn bases(node: &Node, document: &mut Document<'_>) -> Vec<Base> {
    let entries = match &node.value {
        Value::List(entries) => entries.as_slice(),
        _ => std::slice::from_ref(node),
    };
    let mut bases = Vec::new();
    for entry in entries {
        match &entry.value {
            Value::Text(name) if !name.trim().is_empty() => {
                bases.push(Base { name: name.trim().to_owned(), source: document.source(entry.range.start) });
            }
            _ => document.error(
                &entry.range,
                "`extends` lists presets and files",
                "write it as [\"preset:standard\", \"team.json\"]",
            ),
        }
    }
    bases
}
