//! The shell command that a host runs as its hook.

use super::{Pins, Site};

/// Hosts run the call when a hook is missing or crashes. They all refuse it on exit status 2 with a message.
const GUARD: &str = "|| { echo 'Blocked: the sayso hook failed. Run sayso doctor.' >&2; exit 2; }";

/// A failure after the call has run can stop nothing, and some hosts would withhold the call's result.
const SHRUG: &str = "2>/dev/null || true";

/// Whether hosts send `event` once a call is over, so that its hook only keeps the log, and adds notes.
pub(crate) fn only_observes(event: &str) -> bool {
    matches!(event, "PostToolUse" | "PostToolUseFailure" | "PermissionDenied" | "AfterTool")
}

#[derive(Clone)]
pub(crate) struct HookCommand {
    pub pins: Pins,
    pub binary: String,
    /// What a person added after the host's name, such as ` --config FILE`, as they wrote it.
    pub flags: String,
}

impl HookCommand {
    /// The command that `init` writes at `site`.
    pub(crate) fn new(site: &Site, binary: &str, flags: String) -> Self {
        Self { pins: site.pins.clone(), binary: binary.to_owned(), flags }
    }

    /// Reads a command that `init` wrote or a person did. `None` if it is some other program's hook.
    pub(crate) fn parse(host: &str, text: &str) -> Option<Self> {
        let (program, rest) = text.rsplit_once(&format!(" hook {host}"))?;
        let mut words = shlex::split(program)?;
        let binary = words.pop()?;
        let pins = Pins::parse(&words)?;
        let is_sayso =
            binary.rsplit('/').next() == Some("sayso") || rest.ends_with(GUARD) || rest.ends_with(SHRUG);
        let rest = rest.strip_suffix(SHRUG).unwrap_or(rest);
        let flags = rest.split("||").next().unwrap_or_default().trim_end().to_owned();
        (is_sayso && (flags.is_empty() || flags.starts_with(' '))).then_some(Self { pins, binary, flags })
    }

    /// The policy file that its flags name, if they do.
    pub(crate) fn config(&self) -> Option<String> {
        let words = shlex::split(&self.flags)?;
        let separate = words.iter().skip_while(|word| *word != "--config").nth(1).map(String::as_str);
        separate.or_else(|| words.iter().find_map(|word| word.strip_prefix("--config="))).map(str::to_owned)
    }

    /// The command for a hook that gates.
    pub(crate) fn text(&self, host: &str) -> String {
        format!("{} {GUARD}", self.invocation(host))
    }

    pub(crate) fn text_for(&self, host: &str, event: &str) -> String {
        if only_observes(event) { format!("{} {SHRUG}", self.invocation(host)) } else { self.text(host) }
    }

    fn invocation(&self, host: &str) -> String {
        let pins: String =
            self.pins.iter().map(|(name, value)| format!("{name}={} ", quoted(value))).collect();
        format!("{pins}{} hook {host}{}", quoted(&self.binary), self.flags)
    }
}

fn quoted(word: &str) -> String {
    // Hosts expand `$NAME` in their settings, even inside quotes.
    format!("'{}'", word.replace('\'', r"'\''").replace('$', "$''"))
}
