//! Rules that a program gives in code, beside the global policy.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use sayso_domain::{Diagnostic, Origin, Rule, Ruleset, Severity, closest, pattern_matches, surface};

use super::file::{Format, PolicyFile};
use super::global::GlobalPolicy;
use super::permission::{effect_fix, effect_names};
use super::presets::Preset;

const TEXT_LABEL: &str = "policy";

/// One source of rules: text, a file, a [`Preset`], a [`Ruleset`] or a [`LivePolicy`].
#[derive(Debug, Clone)]
pub struct Layer {
    content: LivePolicy,
}

impl Layer {
    /// A policy as JSON with comments.
    pub fn text(text: impl Into<String>) -> Self {
        Self::fixed(text_policy(text))
    }

    /// A policy file, or an agent file if its name ends in `.md`. It is guarded, and an edit applies at once.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self::fixed(GlobalPolicy::File(std::path::absolute(&path).unwrap_or(path)))
    }

    fn fixed(policy: GlobalPolicy) -> Self {
        Self { content: LivePolicy::holding(policy) }
    }

    /// What it says now. It is the same `Arc` until that is replaced.
    pub(super) fn current(&self) -> Arc<GlobalPolicy> {
        Arc::clone(&self.content.current.lock())
    }
}

impl From<Preset> for Layer {
    fn from(preset: Preset) -> Self {
        Self::fixed(preset.into())
    }
}

impl From<Ruleset> for Layer {
    fn from(rules: Ruleset) -> Self {
        Self::fixed(GlobalPolicy::Rules(rules))
    }
}

impl<const N: usize> From<[Rule; N]> for Layer {
    fn from(rules: [Rule; N]) -> Self {
        Ruleset::from_iter(rules).into()
    }
}

impl From<&LivePolicy> for Layer {
    fn from(live: &LivePolicy) -> Self {
        Self { content: live.clone() }
    }
}

/// A layer that can be replaced while sessions use it. Clones share it, and it starts empty.
///
/// A replacement applies from the next call, and within a second to an ask that waits.
#[derive(Debug, Clone)]
pub struct LivePolicy {
    current: Arc<Mutex<Arc<GlobalPolicy>>>,
}

impl Default for LivePolicy {
    fn default() -> Self {
        Self::holding(GlobalPolicy::Rules(Ruleset::default()))
    }
}

impl LivePolicy {
    fn holding(policy: GlobalPolicy) -> Self {
        Self { current: Arc::new(Mutex::new(Arc::new(policy))) }
    }

    /// Replaces it with JSON with comments, which may extend presets. Invalid text changes nothing.
    pub fn replace(&self, text: impl Into<String>) -> Result<(), InvalidPolicy> {
        let text = text.into();
        let file = PolicyFile::parse(TEXT_LABEL, text.as_bytes(), Format::Json, Origin::Global);
        if !file.scope.valid {
            return Err(InvalidPolicy { diagnostics: file.diagnostics });
        }
        *self.current.lock() = Arc::new(text_policy(text));
        Ok(())
    }

    /// Replaces it with rules.
    pub fn replace_rules(&self, rules: Ruleset) {
        *self.current.lock() = Arc::new(GlobalPolicy::Rules(rules));
    }
}

/// A policy that a program gave is invalid.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the policy is invalid: {}", on_one_line(diagnostics))]
#[non_exhaustive]
pub struct InvalidPolicy {
    /// What is wrong with it.
    pub diagnostics: Vec<Diagnostic>,
}

fn on_one_line(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

fn text_policy(text: impl Into<String>) -> GlobalPolicy {
    GlobalPolicy::Text { label: TEXT_LABEL.to_owned(), content: text.into().into_bytes() }
}

/// The mistakes that would make a file invalid, in rules that no parser has seen.
pub(super) fn mistakes(rules: &Ruleset) -> Vec<Diagnostic> {
    rules.iter().filter_map(mistake).collect()
}

fn mistake(rule: &Rule) -> Option<Diagnostic> {
    let name = rule.surface.as_str();
    let long_names = [surface::EXTERNAL, surface::UNREADABLE].into_iter().chain(surface::DIRECTIONAL);
    let meant = closest(name, long_names).filter(|meant| *meant != name && !name.contains(['*', '?']));
    let starts_alike = |meant: &&str| name.get(..2).is_some_and(|start| meant.starts_with(start));
    let fix = if let Some(meant) = meant.filter(starts_alike) {
        format!("did you mean `{meant}`?")
    } else if surface::is_misspelt_direction(name) {
        "its surface must end in `_read` or `_write`".to_owned()
    } else if name == surface::EFFECT && !effect_names().any(|it| pattern_matches(&rule.pattern, it)) {
        effect_fix(closest(&rule.pattern, effect_names()))
    } else if rule.pattern.is_empty() {
        "use \"*\" to match everything".to_owned()
    } else {
        return None;
    };
    let message = format!("{rule} is set in code, and matches nothing");
    Some(Diagnostic::new(Severity::Warning, message, rule.source.clone()).with_fix(fix))
}
