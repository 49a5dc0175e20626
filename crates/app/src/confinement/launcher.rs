//! The ways of starting a command under `sayso run`.

use std::path::Path;
use std::process::Command;

use sayso_adapters_fs::files::path_text;
use sayso_domain::plan::Needs;

/// The words that go before a program in order to confine it.
#[derive(Debug, Clone)]
pub(crate) struct Launcher {
    binary: String,
    arguments: Vec<String>,
}

impl Launcher {
    /// `flags` tell `sayso run` where to find the policy.
    pub(crate) fn new(binary: &Path, flags: impl IntoIterator<Item = String>, needs: &Needs) -> Self {
        let mut arguments = vec!["run".to_owned()];
        arguments.extend(flags);
        arguments.extend(needs.pairs().into_iter().map(|(name, value)| match name.as_str() {
            "git" | "read" | "write" => format!("--{name}={value}"),
            _ => format!("--need={name}={value}"),
        }));
        arguments.push("--".to_owned());
        Self { binary: path_text(binary), arguments }
    }

    /// A command that still lacks the arguments of `program`.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(&self.arguments).arg(program);
        command
    }

    #[cfg(feature = "cli")]
    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.binary).chain(&self.arguments).map(String::as_str)
    }
}
