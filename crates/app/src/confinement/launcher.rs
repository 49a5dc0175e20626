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
        arguments.push(format!("--git={}", needs.git.as_str()));
        arguments.extend(needs.only_looks.then(|| "--only-looks".to_owned()));
        arguments.extend(needs.read.iter().map(|path| format!("--read={path}")));
        arguments.extend(needs.write.iter().map(|path| format!("--write={path}")));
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
