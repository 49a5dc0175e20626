//! Reads a shell command as every command that it could run and every path that it could use.

mod braces;
mod budget;
mod builtins;
mod choices;
mod command;
mod conditions;
mod context;
mod deferred;
mod descriptors;
mod expand;
mod field;
mod flow;
mod folders;
mod found;
mod jumps;
mod listings;
mod open_files;
mod paths;
mod redirects;
mod removed;
mod revealed;
mod run;
mod secret_words;
mod shells;
mod side_effects;
mod state;
mod substitutions;
mod syntax;
mod value;
mod variables;
mod walker;
mod zsh;

pub(super) use braces::expand_braces;
pub(super) use context::Input;
pub(super) use descriptors::may_name_descriptor;
pub(super) use expand::Expander;
pub(super) use field::{Field, joined, span_of};
pub(super) use listings::GitChange;
pub(super) use paths::{Location, spell_path};
pub(super) use run::Run;
pub(super) use shells::{ChildShell, STANDARD_INPUT};
pub(super) use state::{Flow, State};
pub(super) use syntax::{Command, CommandKind, Redirect, RedirectKind};
pub(super) use value::unknown_value;
pub(super) use walker::Walker;

use super::search::Search;
use crate::files::Resolver;
use crate::model::access::{Access, Span, Target, UNKNOWN};
use crate::model::limits::{Limit, MAX_COMMAND_BYTES};
use crate::model::settings::Settings;
use syntax::{Dialect, Placement};

/// The shell knows its own syntax and builtins, and hands every other command to this.
pub(crate) trait Programs {
    /// Records what the command does. A script or a command that it runs goes back to `shell`.
    fn read(&self, shell: &mut Walker<'_>, run: Run<'_>, state: State) -> Flow;

    /// What a pipeline prints, if that is known.
    fn output(&self, shell: &mut Expander<'_>, stages: &[Command]) -> Option<Field>;
}

/// A command, and what is known of the shell that will run it.
pub(crate) struct ShellCommand<'a> {
    pub text: &'a str,
    pub cwd: &'a str,
    /// If not, the shell may be bash or zsh.
    pub in_bash: bool,
}

/// Adds the accesses that `command` could make. Under `deepPaths`, returns its recursive searches.
pub(crate) fn read_command(
    command: &ShellCommand<'_>,
    programs: &dyn Programs,
    settings: &Settings,
    resolver: &Resolver<'_>,
    accesses: &mut Vec<Access>,
) -> Vec<Search> {
    let text = command.text;
    let whole = Span { start: 0, end: text.len() };
    let state = State::new(command.cwd);
    let mut walker = Walker::new(text, programs, settings, resolver, accesses);
    if text.len() > MAX_COMMAND_BYTES {
        walker.budget.stop(Limit::CommandSize);
    } else {
        // Shells disagree on a NUL: some drop it, and some end the command there.
        let readable = if text.contains(UNKNOWN) {
            walker.unreadable(whole, "a NUL character");
            &text.replace(UNKNOWN, "")
        } else {
            text
        };
        let placement =
            if readable.len() == text.len() { Placement::At(0) } else { Placement::Within(whole) };
        walker.read_whole(readable, placement, state.clone());
        if walker.may_differ_in_zsh && !command.in_bash && !walker.budget.has_stopped() {
            walker.read_whole(readable, placement, state.in_dialect(Dialect::Zsh));
        }
    }
    let searches = std::mem::take(&mut walker.searches.opening);
    if let Some(limit) = walker.finish() {
        accesses.push(Access::new(Target::Refused { why: limit.to_string() }, None));
    }
    searches
}
