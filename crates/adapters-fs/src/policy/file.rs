//! One policy file, parsed.

use sayso_authority::Preferences;
use sayso_domain::limits::MAX_POLICY_BYTES;
use sayso_domain::{Diagnostic, Origin, Scope, Settings, Severity, Source};

use super::document::Document;
use super::schema::SETTINGS;
use super::settings::{self, Setting};
use super::{frontmatter, json, permission};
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

/// What one file says. An invalid file still yields the rules that could be read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PolicyFile {
    /// Its rules and the settings that concern deciding.
    pub scope: Scope,
    /// What is wrong with it.
    pub diagnostics: Vec<Diagnostic>,
    preferences: Vec<(&'static str, Setting)>,
}

impl PolicyFile {
    /// Parses a file's bytes. `label` is how rules and diagnostics name the file.
    ///
    /// ```
    /// use sayso_adapters_fs::policy::{Format, PolicyFile};
    /// use sayso_domain::Origin;
    ///
    /// let file = PolicyFile::parse("config.json", br#"{"permission": {"bash": "alow"}}"#, Format::Json, Origin::Global);
    /// assert!(!file.scope.valid);
    /// assert_eq!(file.diagnostics[0].to_string(), "config.json:1: unknown action `alow` (did you mean `allow`?)");
    /// ```
    pub fn parse(label: &str, bytes: &[u8], format: Format, origin: Origin) -> Self {
        if bytes.len() > MAX_POLICY_BYTES {
            return Self::unreadable(
                label,
                format!("the file is over the limit of {} MiB", MAX_POLICY_BYTES >> 20),
                "shorten it",
            );
        }
        let (text, garbled) = decode(bytes).map_or_else(|lossy| (lossy, true), |text| (text, false));
        // Old Mac line ends would hide every line after the first comment.
        let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
        let mut document = Document::new(label, &text);
        let root = if format == Format::Json {
            json::parse(&mut document)
        } else {
            frontmatter::parse(&mut document)
        };
        // What is salvaged from broken JSON would only raise more errors about the same fault.
        let syntax_errors = (!document.valid && format == Format::Json).then_some(document.diagnostics.len());

        let (mut rules, mut settings, mut preferences) = (Vec::new(), Settings::default(), Vec::new());
        for (member, repeats) in document.members(&root, "a policy") {
            if member.key == "permission" {
                permission::read(&member.node, repeats, origin, &mut document, &mut rules);
            } else {
                preferences.extend(settings::read(member, &mut document, &mut settings));
            }
        }
        document.diagnostics.truncate(syntax_errors.unwrap_or(usize::MAX));
        // In a comment or another field, a stray byte changes no rule.
        if let Some(rule) =
            rules.iter().find(|rule| garbled && rule.pattern.contains(char::REPLACEMENT_CHARACTER))
        {
            let at = text.find(&rule.pattern).unwrap_or(0);
            document.error(
                &(at..at + rule.pattern.len()),
                "this pattern is neither UTF-8 nor UTF-16",
                "save the file as UTF-8",
            );
        }
        let mut scope = Scope::new(rules.into_iter().collect());
        (scope.settings, scope.valid) = (settings, document.valid);
        Self { scope, diagnostics: document.diagnostics, preferences }
    }

    pub(super) fn unreadable(label: &str, message: String, fix: &str) -> Self {
        let mut scope = Scope::new(sayso_domain::Ruleset::default());
        scope.valid = false;
        let diagnostic = Diagnostic::new(Severity::Error, message, Some(Source::new(label, 1))).with_fix(fix);
        Self { scope, diagnostics: vec![diagnostic], preferences: Vec::new() }
    }

    /// The settings in this file that load but do nothing here.
    pub fn settings_without_effect(&self) -> Vec<&'static str> {
        let has_no_effect = |key: &&str| {
            SETTINGS.iter().any(|(known, _, description)| known == key && description.is_empty())
        };
        self.preferences.iter().map(|(key, _)| *key).filter(has_no_effect).collect()
    }

    pub(super) fn apply_preferences(&self, preferences: &mut Preferences) {
        self.preferences.iter().for_each(|(key, setting)| settings::apply(key, setting, preferences));
    }
}
