//! The builder's choices of rules.

use std::path::PathBuf;

use sayso_adapters_fs::policy::{GlobalPolicy, Layer, Preset};
use sayso_domain::{Diagnostic, Direction, Ruleset, Severity};

use super::SessionBuilder;

impl SessionBuilder {
    /// Uses this text, JSON with comments, as the global policy.
    pub fn policy(self, text: impl Into<String>) -> Self {
        self.global(GlobalPolicy::Text { label: "policy".to_owned(), content: text.into().into_bytes() })
    }

    /// Uses this file as the global policy. It is guarded, and an edit applies from the next call.
    ///
    /// It must be valid when the session is built. If it is made invalid later, whatever it allowed asks.
    pub fn policy_file(self, path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        self.global(GlobalPolicy::File(std::path::absolute(&path).unwrap_or(path)))
    }

    /// Uses these rules as the global policy. To add them to a preset, use [`layer`](Self::layer).
    pub fn rules(self, rules: Ruleset) -> Self {
        self.global(GlobalPolicy::Rules(rules))
    }

    /// Uses a preset as the global policy.
    pub fn preset(self, preset: Preset) -> Self {
        self.global(preset.into())
    }

    fn global(mut self, policy: GlobalPolicy) -> Self {
        let dropped = match std::mem::replace(&mut self.options.global, policy) {
            GlobalPolicy::Text { label, .. } => format!("`{label}`"),
            GlobalPolicy::Preset(preset) => format!("`{}`", preset.label()),
            GlobalPolicy::File(path) => format!("`{}`", path.display()),
            GlobalPolicy::Rules(_) => "a ruleset".to_owned(),
            _ => return self,
        };
        let message =
            format!("{dropped} does not apply, since the builder was given another policy after it");
        let notice = Diagnostic::new(Severity::Warning, message, None);
        self.options.advice.push(notice.with_fix("to keep both, give the second with `layer`"));
        self
    }

    /// Adds rules and settings that win over the global policy and the layers before.
    ///
    /// ```
    /// use sayso::{Action, Preset, Rule, SessionBuilder, ToolCall};
    ///
    /// let session = SessionBuilder::new("/srv/project")
    ///     .preset(Preset::Everyday)
    ///     .layer([Rule::new("bash", "./deploy *", Action::Allow)])
    ///     .build()?;
    ///
    /// assert_eq!(session.check(&ToolCall::shell("./deploy staging")).action(), Action::Allow);
    /// assert_eq!(session.check(&ToolCall::read(".env")).action(), Action::Deny);
    /// # Ok::<(), sayso::BuildError>(())
    /// ```
    pub fn layer(mut self, layer: impl Into<Layer>) -> Self {
        self.options.layers.push(layer.into());
        self
    }

    /// Adds rules that can only make the session stricter, as for a subagent. Its own subagents inherit them.
    ///
    /// Their asks and denies are locked, so no layer, grant, yolo or parent's rule lifts them. Their allows
    /// are only exceptions to those, and their settings are ignored.
    pub fn restrict(mut self, layer: impl Into<Layer>) -> Self {
        self.options.restrictions.push(layer.into());
        self
    }

    /// Says that an argument of `tool` holds a path, or a list of paths, and what is done to it.
    ///
    /// An `argument` that starts with `/` is a JSON pointer. A call that lacks it, or has it in another type, is
    /// blocked. For a tool that is a shell, or reads or writes one file, use [`tool`](Self::tool).
    pub fn tool_path(
        mut self,
        tool: impl Into<String>,
        argument: impl Into<String>,
        direction: Direction,
    ) -> Self {
        self.options.settings.tool_paths.entry(tool.into()).or_default().insert(argument.into(), direction);
        self
    }
}
