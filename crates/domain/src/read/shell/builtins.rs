//! Builtins that change the shell, run text, or need no rule.

use super::field::{Field, joined};
use super::run::Run;
use super::state::{Flow, State};
use super::value::unknown_value;
use super::walker::Walker;
use super::{variables, zsh};
use crate::model::access::{CommandAccess, Shape, Standing};

const INERT: [&str; 15] = [
    "[[", "true", "false", ":", "test", "[", "break", "continue", "return", "shift", "wait", "exit", "read",
    "local", "export",
];

impl Walker<'_> {
    /// `None` if the command is no builtin that matters here.
    pub(super) fn builtin(&mut self, run: Run<'_>, state: &State) -> Option<Flow> {
        let (name, arguments) = run.fields.split_first()?;
        let name = name.value.as_str();
        if zsh::treats_differently(name, arguments) {
            self.may_differ_in_zsh = true;
            if state.is_zsh() {
                let mut state = state.clone();
                self.zsh_builtin_effects(run, &mut state);
                let flow = self.zsh_command(run, &state).or_else(|| self.shared_builtin(run, &state));
                return Some(flow.unwrap_or_else(|| self.program(run, state)));
            }
        }
        self.shared_builtin(run, state)
    }

    fn shared_builtin(&mut self, run: Run<'_>, state: &State) -> Option<Flow> {
        let name = run.fields[0].value.as_str();
        let arguments = &run.fields[1..];
        let mut after = state.clone();
        match name {
            "cd" | "pushd" | "popd" => return Some(self.change_folder(run, after)),
            "chdir" if state.is_posix() => return Some(self.change_folder(run, after)),
            "eval" | "trap" => return Some(self.evaluating_builtin(run, after)),
            "true" | "false" | ":" => {}
            "test" | "[" | "[[" => self.test_operands(arguments, false, &mut after),
            "exit" => after.exited = run.in_shell && arguments.len() < 2,
            "break" | "continue" | "return" => self.jumps.explicit.add(state),
            "shift" => variables::shift(arguments, &mut after),
            "set" if changes_syntax(arguments) => {
                self.unreadable(run.span(), "an option that changes how commands are read")
            }
            "set" => variables::set(arguments, &mut after),
            "shopt" => shopt(arguments, &mut after),
            "export" | "declare" | "typeset" | "local" | "readonly" => self.declare(run, &mut after),
            "read" | "mapfile" | "readarray" | "getopts" | "unset" | "wait" => {
                self.assign_unknown(name, arguments, &mut after)
            }
            "printf" if arguments.first().is_some_and(|first| first.value.starts_with("-v")) => {
                self.assign_unknown(
                    name,
                    &arguments[..arguments.len().min(if arguments[0].value == "-v" { 2 } else { 1 })],
                    &mut after,
                );
            }
            "let" => arguments.iter().for_each(|argument| self.evaluate_arithmetic(argument, &mut after)),
            "compgen" => arguments.iter().for_each(|list| self.evaluate_text(&list.value, list.span, state)),
            "jobs"
                if arguments
                    .first()
                    .is_some_and(|first| first.value.starts_with('-') && first.value.contains('x')) =>
            {
                let command = Run { fields: &arguments[1..], words: &[], ..run };
                after = self.nested(after, |walker, state| walker.run(command, state)).either();
            }
            "source" | "." => self.source_file(run, &mut after),
            "alias" | "hash" | "enable" | "fc" | "bind" => self.redefinition(run, state),
            _ => return None,
        }
        // With no name after it, `export` prints every variable.
        let prints_all = name == "export" && arguments.iter().all(|word| word.value.starts_with('-'));
        if (INERT.contains(&name) && !prints_all) || (name == "set" && sets_only_error_handling(arguments)) {
            self.push_inert(
                CommandAccess { hazards: Vec::new(), ..run.access(Standing::Incidental, state) },
                run.span(),
            );
        } else {
            self.program(run, state.clone());
        }
        Some(after.into())
    }

    fn evaluating_builtin(&mut self, run: Run<'_>, mut state: State) -> Flow {
        let arguments = match &run.fields[1..] {
            [dashes, rest @ ..] if dashes.value == "--" => rest,
            all => all,
        };
        let is_trap = run.fields[0].value == "trap";
        let resets = arguments.len() < 2 && arguments.iter().all(|argument| argument.shape == Shape::Literal);
        // After `--`, and in zsh always, other text that starts with a dash is a script.
        let is_option = |word: &Field| matches!(word.value.as_str(), "-" | "-l" | "-p" | "-P" | "-lp");
        if arguments.first().is_none_or(|first| is_trap && (resets || is_option(first))) {
            return self.program(run, state);
        }
        let wrapper = self.push_command(
            CommandAccess { hazards: Vec::new(), ..run.access(Standing::Incidental, &state) },
            run.span(),
        );
        let outer = self.context.wrapper.replace(wrapper);
        let flow = if is_trap {
            self.deferred.set_trap(&arguments[0], &state);
            let handled = self.script_word(&arguments[0], state.clone()).either();
            let fires_beyond =
                |signals: &[&str]| arguments[1..].iter().any(|it| !signals.contains(&it.value.as_str()));
            let returns_changed = !handled.exited && !state.covers(&handled);
            // A trap that returns to the script can change anything at any point of it.
            // In zsh, the `EXIT` of a function is its return.
            let exit_returns = state.is_zsh() && self.context.in_function;
            if (returns_changed && exit_returns)
                || fires_beyond(&["EXIT", "0", "INT", "TERM", "HUP", "QUIT"])
                || (returns_changed && fires_beyond(&["EXIT", "0"]))
            {
                state = state.merged(&handled);
                state.changes_unseen = true;
            }
            state.into()
        } else if state.is_zsh() {
            // An error anywhere in it ends the `eval`, and the script goes on.
            let mut flow = self.script_word(&joined(arguments), state.clone());
            flow.failed = flow.failed.merged(&state);
            flow
        } else {
            self.script_word(&joined(arguments), state)
        };
        self.context.wrapper = outer;
        flow
    }

    fn redefinition(&mut self, run: Run<'_>, state: &State) {
        let builtin = run.fields[0].value.as_str();
        let arguments = &run.fields[1..];
        let defines = |argument: &Field| {
            let option =
                |letters: &[char]| argument.value.starts_with('-') && argument.value.contains(letters);
            argument.is_computed()
                || match builtin {
                    "alias" => argument.value.contains('='),
                    "hash" => option(&['p']),
                    "enable" => option(&['f', 'n']),
                    _ => option(&['x']),
                }
        };
        if builtin == "fc" || arguments.iter().any(defines) {
            self.unreadable(run.span(), "an alias being defined");
        }
        for (argument, (_, body)) in
            arguments.iter().filter_map(|argument| Some((argument, argument.value.split_once('=')?)))
        {
            self.tentatively(|walker| drop(walker.script_word(&argument.with_value(body), state.clone())));
        }
    }
}

/// `set -k` makes assignments of arguments, and `set -H` makes commands of `!` words.
fn changes_syntax(arguments: &[Field]) -> bool {
    arguments.iter().map(|argument| argument.value.as_str()).take_while(|word| *word != "--").any(|word| {
        matches!(word, "keyword" | "histexpand") || (word.starts_with('-') && word.contains(['k', 'H']))
    })
}

/// Such as `set -euo pipefail`.
fn sets_only_error_handling(arguments: &[Field]) -> bool {
    let is_flags = |text: &str| {
        text.strip_prefix(['-', '+']).is_some_and(|flags| flags.chars().all(|flag| "euxvEo".contains(flag)))
    };
    let is_name =
        |text: &str| ["pipefail", "errexit", "nounset", "xtrace", "errtrace", "verbose"].contains(&text);
    !arguments.is_empty()
        && arguments.iter().all(|argument| is_flags(&argument.value) || is_name(&argument.value))
}

fn shopt(arguments: &[Field], state: &mut State) {
    let names =
        |option: &str| arguments.iter().any(|argument| argument.value == option || argument.is_computed());
    state.glob.matches_hidden |= names("dotglob");
    state.glob.ignores_case |= names("nocaseglob");
    state.glob.recurses |= names("globstar");
    state.glob.may_vanish |= names("nullglob");
    if names("cdable_vars") {
        state.set("CDPATH", vec![unknown_value()]);
    }
}
