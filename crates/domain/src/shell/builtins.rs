//! Builtins that change the shell, run text, or need no rule.

use super::command::Run;
use super::field::{Field, joined};
use super::state::{Flow, POSITIONAL, State, Value, array, unknown_value};
use super::syntax::{Dialect, Part, Word, is_name};
use super::walker::Walker;
use crate::access::{CommandAccess, Direction, Reach, Shape, Span, Standing, UNKNOWN};
use crate::path::Usage;

const INERT: [&str; 15] = [
    "[[", "true", "false", ":", "test", "[", "break", "continue", "return", "shift", "wait", "exit", "read",
    "local", "export",
];
const FILE_TESTS: [&str; 15] =
    ["-e", "-f", "-d", "-r", "-w", "-x", "-s", "-L", "-h", "-b", "-c", "-p", "-S", "-O", "-G"];
const ARITHMETIC_TESTS: [&str; 6] = ["-eq", "-ne", "-lt", "-le", "-gt", "-ge"];

/// Whether `NAME=value builtin` can leave `NAME` changed.
pub(super) fn may_keep_assignments(name: &str) -> bool {
    ["eval", "source", ".", "export", "declare", "typeset", "local", "readonly", ":", "command", "builtin"]
        .contains(&name)
}

impl Walker<'_> {
    /// `None` if the command is no builtin that matters here.
    pub(super) fn builtin(&mut self, run: Run<'_>, state: &State) -> Option<Flow> {
        let (name, arguments) =
            run.fields.split_first().map(|(name, arguments)| (name.value.as_str(), arguments))?;
        let mut after = state.clone();
        match name {
            "cd" | "pushd" | "popd" => return Some(self.change_folder(run, after)),
            "eval" | "trap" => return Some(self.evaluating_builtin(run, after)),
            "true" | "false" | ":" => {}
            "test" | "[" | "[[" => self.test_operands(arguments, false, &mut after),
            "exit" => after.exited = run.in_shell && arguments.len() < 2,
            "break" | "continue" | "return" => {
                self.jumped = Some(self.jumped.iter().fold(state.clone(), State::merged))
            }
            "shift" => shift(arguments, &mut after),
            "set" => set(arguments, &mut after),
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
        if INERT.contains(&name) || (name == "set" && sets_only_error_handling(arguments)) {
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
        if arguments.first().is_none_or(|first| is_trap && (resets || first.value.starts_with('-'))) {
            return self.program(run, state);
        }
        let wrapper = self.push_command(
            CommandAccess { hazards: Vec::new(), ..run.access(Standing::Incidental, &state) },
            run.span(),
        );
        let outer = self.context.wrapper.replace(wrapper);
        let flow = if is_trap {
            self.traps.push(arguments[0].clone());
            self.trapped.get_or_insert_with(|| state.revived());
            let handled = self.script_word(&arguments[0], Dialect::Bash, state.clone()).either();
            if arguments[1..].iter().any(|signal| {
                !matches!(signal.value.as_str(), "EXIT" | "0" | "INT" | "TERM" | "HUP" | "QUIT")
            }) {
                state = state.merged(&handled);
                state.volatile = true;
            }
            state.into()
        } else {
            self.script_word(&joined(arguments), Dialect::Bash, state)
        };
        self.context.wrapper = outer;
        flow
    }

    fn declare(&mut self, run: Run<'_>, state: &mut State) {
        let (builtin, arguments) = (run.fields[0].value.as_str(), &run.fields[1..]);
        let is_option = |field: &&Field| field.value.starts_with(['-', '+']);
        let has = |letters: &[char]| {
            builtin != "export"
                && arguments.iter().filter(is_option).any(|option| option.value.contains(letters))
        };
        state.volatile |= has(&['n', UNKNOWN]);
        self.evaluates_variables |= has(&['i', 'n']);
        let before = state.clone();
        for argument in arguments.iter().filter(|argument| !is_option(argument)) {
            let (target, value) = argument
                .value
                .split_once('=')
                .map_or((argument.value.as_str(), None), |(name, value)| (name, Some(value)));
            let name = target.split(['[', '+']).next().unwrap_or(target);
            self.evaluates_variables |= target.contains(['[', UNKNOWN]);
            if builtin == "readonly" || has(&['r', 'i', 'l', 'u', 'c']) {
                let converts = has(&['i', 'l', 'u', 'c']);
                if converts {
                    state.make_stubborn(name);
                }
                self.declare_one(name, value.filter(|_| target == name), argument, run.words, state);
                state.make_stubborn(name);
            } else if value.is_some() || builtin != "export" || name.contains(UNKNOWN) {
                self.declare_one(name, value.filter(|_| target == name), argument, run.words, state);
            }
            if has(&['n']) {
                self.assign(value.unwrap_or_default(), unknown_value(), "", argument.span, state);
            }
        }
        if builtin == "local" && !self.context.in_function {
            state.merge_variables(&before);
        }
    }

    fn declare_one(
        &mut self,
        name: &str,
        value: Option<&str>,
        argument: &Field,
        words: &[Word],
        state: &mut State,
    ) {
        let is_array =
            |word: &&Word| word.span == argument.span && matches!(word.parts.as_slice(), [Part::Array(_)]);
        let mut values = Vec::new();
        match (words.iter().take(64).find(is_array), value) {
            (Some(array), _) => {
                self.each_choice(state, array.span, |_, expander| values.push(expander.assigned(array)))
            }
            (None, Some(text)) if text.starts_with('(') => self.evaluate_text(text, argument.span, state),
            (None, Some(text)) => values.push(vec![argument.with_value(text)]),
            (None, None) => values
                .extend(state.get(name).iter().flat_map(|old| old.iter().cloned()).chain([unknown_value()])),
        }
        let written = if value.is_some() { argument.written.as_str() } else { "" };
        self.assign(name, values.pop().unwrap_or_else(unknown_value), written, argument.span, state);
        if !values.is_empty() {
            state.widen(name, values.into_iter());
        }
    }

    /// For builtins that put text which is not known here into the variables that they name.
    fn assign_unknown(&mut self, builtin: &str, arguments: &[Field], state: &mut State) {
        let mut is_value = false;
        for argument in arguments {
            let text = argument.value.as_str();
            let was_value = std::mem::replace(
                &mut is_value,
                builtin == "read"
                    && text.starts_with('-')
                    && text.ends_with(['p', 'd', 'n', 'N', 't', 'u', 'i']),
            );
            let attached = text
                .strip_prefix('-')
                .map(|cluster| cluster.split_once(['v', 'a', 'p']).map_or("", |(_, name)| name));
            let target = attached.unwrap_or(text);
            let name = target.split('[').next().unwrap_or(target);
            if was_value || !(is_name(name) || (name.contains(UNKNOWN) && builtin != "wait")) {
                continue;
            }
            self.evaluates_variables |= target.contains(['[', UNKNOWN]);
            if builtin == "unset" {
                state.doubt_functions(|function| function == name || name.contains(UNKNOWN));
            }
            if builtin == "unset" && !matches!(name, "PATH" | "HOME") {
                // Taking a variable away runs no new code.
                let hazards = state.clone();
                state.assign(name, vec![unknown_value()], "");
                *state = state.clone().with_hazards_of(&hazards);
            } else {
                self.assign(name, unknown_value(), "", argument.span, state);
            }
        }
    }

    fn redefinition(&mut self, run: Run<'_>, state: &State) {
        let (builtin, arguments) = (run.fields[0].value.as_str(), &run.fields[1..]);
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
            self.tentatively(|walker| {
                drop(walker.script_word(&argument.with_value(body), Dialect::Bash, state.clone()))
            });
        }
    }

    pub(super) fn double_brackets(&mut self, words: &[Word], span: Span, mut state: State) -> Flow {
        words.iter().for_each(|word| self.word_effects(word, &mut state));
        let mut after = state.clone();
        self.each_choice(&state, span, |walker, expander| {
            let operand = |word: &Word| Field {
                written: word.written.clone(),
                span: word.span,
                ..expander.whole(&word.parts, true)
            };
            let operands: Vec<Field> = words.iter().map(operand).collect();
            operands.iter().for_each(|operand| walker.note_latent(operand));
            let mut tested = expander.state.clone();
            walker.test_operands(&operands, true, &mut tested);
            after.merge_variables(&tested);
            let [open, close] = ["[[", "]]"].map(|bracket| Field::literal(bracket).placed(span));
            let words = [&open].into_iter().chain(&operands).chain([&close]).map(Field::argument).collect();
            walker.push_inert(CommandAccess { words, ..CommandAccess::default() }, span);
        });
        after.into()
    }

    fn test_operands(&mut self, operands: &[Field], evaluates: bool, state: &mut State) {
        for (at, pair) in operands.windows(2).enumerate() {
            let operator = pair[0].value.as_str();
            if FILE_TESTS.contains(&operator) {
                self.path(
                    &pair[1],
                    Usage::new(Direction::Read, Reach::Entry),
                    &state.cwd[0].clone(),
                    state.glob,
                );
            } else if operator == "-v" || pair[0].is_wholly_computed() && !evaluates {
                self.evaluates_variables |=
                    pair[1].value.contains('[') || (operator == "-v" && pair[1].is_computed());
            } else if evaluates && ARITHMETIC_TESTS.contains(&operator) {
                operands
                    .get(at.wrapping_sub(1))
                    .into_iter()
                    .chain([&pair[1]])
                    .for_each(|side| self.evaluate_arithmetic(side, state));
            }
        }
    }
}

fn set(arguments: &[Field], state: &mut State) {
    let is_option =
        |field: &Field| field.value.starts_with(['-', '+']) && !matches!(field.value.as_str(), "--" | "-");
    let takes_name =
        |at: usize| at > 0 && is_option(&arguments[at - 1]) && arguments[at - 1].value.ends_with('o');
    let Some(first) = (0..arguments.len()).find(|&at| !is_option(&arguments[at]) && !takes_name(at)) else {
        return;
    };
    let operands = &arguments[first + usize::from(matches!(arguments[first].value.as_str(), "--" | "-"))..];
    state.set(POSITIONAL, vec![if operands.is_empty() { unknown_value() } else { operands.to_vec() }]);
}

/// A `shift` past the end fails and changes nothing.
fn shift(arguments: &[Field], state: &mut State) {
    let count = arguments.first().map_or(Some(1), |count| count.value.parse::<usize>().ok());
    let shifted = |all: &Value| {
        let is_known =
            !all.is_empty() && all.iter().all(|word| word.shape < Shape::Glob || word.shape == Shape::Word);
        match count.filter(|_| is_known) {
            Some(count) => array(all.get(count..).unwrap_or(all)),
            None => unknown_value(),
        }
    };
    if let Some(alternatives) = state.get(POSITIONAL) {
        state.set(POSITIONAL, alternatives.iter().map(shifted).collect());
    }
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
    if names("cdable_vars") {
        state.set("CDPATH", vec![unknown_value()]);
    }
}
