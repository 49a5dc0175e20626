//! The variables and functions that mean something to zsh.

use crate::model::access::Span;
use crate::read::shell::state::State;
use crate::read::shell::walker::Walker;

/// They define commands, set options, or say where commands, folders and temporary files are.
const CONTROLS: [&str; 21] = [
    "aliases",
    "argv",
    "cdpath",
    "commands",
    "dirstack",
    "fpath",
    "functions",
    "galiases",
    "mapfile",
    "module_path",
    "nameddirs",
    "options",
    "saliases",
    "userdirs",
    "ARGV0",
    "MODULE_PATH",
    "OLDPWD",
    "PROMPT4",
    "STTY",
    "TMPPREFIX",
    "USERNAME",
];

/// They name the program that a lone redirect runs, and a new shell takes them from its environment.
const REDIRECT_COMMANDS: [&str; 2] = ["NULLCMD", "READNULLCMD"];

/// What is assigned to them is evaluated as arithmetic.
const INTEGERS: [&str; 15] = [
    "COLUMNS",
    "EGID",
    "EUID",
    "FUNCNEST",
    "GID",
    "HISTSIZE",
    "KEYTIMEOUT",
    "LINES",
    "LISTMAX",
    "MAILCHECK",
    "SAVEHIST",
    "SHLVL",
    "TRY_BLOCK_ERROR",
    "TRY_BLOCK_INTERRUPT",
    "UID",
];

fn is_control(name: &str) -> bool {
    CONTROLS.contains(&name.strip_prefix("dis_").unwrap_or(name))
        || REDIRECT_COMMANDS.contains(&name)
        || name.strip_suffix("_functions").is_some_and(is_hook)
}

/// Whether assigning to the variable does more in zsh than in bash.
pub(in crate::read::shell) fn is_special(name: &str) -> bool {
    name == "path" || is_control(name) || INTEGERS.contains(&name)
}

/// Whether zsh calls a function of this name on its own, in the middle of other commands.
pub(in crate::read::shell) fn is_hook(name: &str) -> bool {
    let is_trap = name.strip_prefix("TRAP").is_some_and(|signal| signal != "EXIT");
    is_trap || ["chpwd", "zsh_directory_name", "zshexit"].contains(&name)
}

impl Walker<'_> {
    pub(in crate::read::shell) fn zsh_assignment(&mut self, name: &str, span: Span) {
        if is_control(name) {
            self.unreadable(span, "a variable that changes what zsh runs");
        } else if INTEGERS.contains(&name) {
            self.deferred.note_evaluation();
        }
    }

    /// Accounts for what a new zsh takes from the variables that were set before it.
    pub(in crate::read::shell) fn zsh_environment(&mut self, state: &State, span: Span) {
        for name in REDIRECT_COMMANDS.into_iter().chain(["TMPPREFIX"]).chain(INTEGERS) {
            if state.get(name).is_some() {
                self.zsh_assignment(name, span);
            }
        }
    }
}
