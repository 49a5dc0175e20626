//! Confines a command that a host will give to its own shell.
//!
//! One line goes before the text, so the host still sees the text, and its own rules still meet it.

use sayso_adapters_fs::RandomIds;
use sayso_authority::ports::IdSource;

use super::Launcher;

/// A host's prompt shows the added line, and may remark on its variables.
const COMMENT: &str =
    "# sayso added the next line, and any variables in it, to run the command below in the sandbox.\n";
const RESTART: &str = r#"[ "${SAYSO_RUN-}" = "#;
const COPY: &str = "exec ";
/// The kernel takes no longer one.
const LONGEST_ARGUMENT: usize = 128 << 10;
const END: &str = " || exit 125\n";
/// bash and zsh each keep what `-c` was given. Any other shell has neither, and runs nothing.
const SAME_AGAIN: &str = r#""${ZSH_ARGZERO:-$BASH}" -c "${ZSH_EXECUTION_STRING:-$BASH_EXECUTION_STRING}""#;

/// Starts the host's whole shell line again inside the sandbox, where the added line does nothing.
///
/// So the host's shell functions still work, and it still learns the working folder.
pub(crate) fn by_restart(command: &str, launcher: &Launcher) -> String {
    explained(&restart(command, launcher))
}

/// A wrapped command, with a comment for the person who sees it in a prompt.
pub(crate) fn explained(wrapped: &str) -> String {
    format!("{COMMENT}{wrapped}")
}

fn restart(command: &str, launcher: &Launcher) -> String {
    // A fixed mark could be left in a start-up file, to skip the sandbox.
    let mark = RandomIds.next_id();
    format!("{RESTART}{mark} ] || SAYSO_RUN={mark} exec {} {SAME_AGAIN}{END}{command}", launch(launcher))
}

/// Gives a copy of the text to `shell` inside the sandbox. The text itself never runs.
///
/// It is for a host whose rules pass over any script that has a variable or a comment. A text that is too long
/// to be given twice is wrapped in the other way.
pub(crate) fn by_copy(command: &str, shell: &str, launcher: &Launcher) -> String {
    let line = format!("{COPY}{} {} -c {}{END}{command}", launch(launcher), quoted(shell), quoted(command));
    if line.len() + COMMENT.len() < LONGEST_ARGUMENT { line } else { restart(command, launcher) }
}

/// The command that was wrapped, if `text` was made here.
pub(crate) fn unwrap(text: &str) -> Option<&str> {
    let (line, command) = text.strip_prefix(COMMENT).unwrap_or(text).split_once(END)?;
    (line.starts_with(RESTART) || line.starts_with(COPY)).then_some(command)
}

fn launch(launcher: &Launcher) -> String {
    launcher.words().map(quoted).collect::<Vec<_>>().join(" ")
}

/// In a form that bash, zsh and the hosts' own parsers read alike.
fn quoted(word: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_./=".contains(it);
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(is_plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r#"'"'"'"#))
}
