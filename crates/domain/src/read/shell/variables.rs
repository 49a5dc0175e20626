//! Assignments, and the builtins that set variables or the positional parameters.

use super::context::Input;
use super::field::Field;
use super::run::Run;
use super::state::{POSITIONAL, State};
use super::syntax::{Dialect, Part, Word, is_name};
use super::value::{Value, array, unknown_value};
use super::walker::Walker;
use super::zsh;
use crate::model::access::{Shape, Span, UNKNOWN};
use crate::programs::holds_command;

/// The options of `read` whose next word is not a variable.
const READ_VALUE_OPTIONS: [char; 7] = ['p', 'd', 'n', 'N', 't', 'u', 'i'];

impl Walker<'_> {
    pub(crate) fn assign(&mut self, name: &str, value: Value, written: &str, span: Span, state: &mut State) {
        self.read_value(name, &value, span, state);
        if state.may_refuse(name) {
            self.jumps.out_of_line.add(state);
        }
        state.assign(name, vec![value], written);
    }

    /// Reads a variable's value if bash or a program would run it.
    pub(super) fn read_value(&mut self, name: &str, value: &[Field], span: Span, state: &State) {
        if zsh::is_special(name) {
            self.may_differ_in_zsh = true;
            if state.is_zsh() {
                self.zsh_assignment(name, span);
            }
        }
        for field in value {
            let field = Field { span, ..field.clone() };
            self.note_subscript(&field);
            match name {
                "BASH_CMDS" | "BASH_ALIASES" => self.unreadable(span, "an alias being defined"),
                "RANDOM" | "OPTIND" | "SECONDS" | "SRANDOM" | "HISTCMD" => self.deferred.note_evaluation(),
                "BASH_ENV" | "ENV" => {
                    self.start_up_file(&field);
                    self.evaluate_text(&field.value, span, state);
                }
                "PS4"
                    if field.is_computed()
                        || field.value.contains("\\044")
                        || field.value.contains("\\140") =>
                {
                    self.unreadable(span, "a value that is expanded as a prompt")
                }
                "PS0" | "PS1" | "PS2" | "PS4" => self.evaluate_text(&field.value, span, state),
                _ if holds_command(name) => {
                    let script = field.with_value(field.value.trim_start_matches(['|', '(', ')']));
                    self.tentatively(|walker| {
                        drop(walker.script_word(&script, state.in_dialect(Dialect::Bash)))
                    });
                }
                _ => {}
            }
        }
    }

    /// `declare`, `typeset`, `local`, `export` and `readonly`.
    pub(super) fn declare(&mut self, run: Run<'_>, state: &mut State) {
        let builtin = run.fields[0].value.as_str();
        let (options, operands): (Vec<&Field>, Vec<&Field>) =
            run.fields[1..].iter().partition(|field| field.value.starts_with(['-', '+']));
        let has = |letters: &[char]| {
            builtin != "export" && options.iter().any(|option| option.value.contains(letters))
        };
        let is_reference = has(&['n']);
        let converts = has(&['i', 'l', 'u', 'c']);
        let is_readonly = builtin == "readonly" || has(&['r']);
        state.changes_unseen |= has(&['n', UNKNOWN]);
        if has(&['i', 'n']) {
            self.deferred.note_evaluation();
        }

        let before = state.clone();
        for operand in operands {
            if !self.budget.spend(state.take_work()) {
                return;
            }
            let (target, value) = match operand.value.split_once('=') {
                Some((target, value)) => (target, Some(value)),
                None => (operand.value.as_str(), None),
            };
            let name = target.split(['[', '+']).next().unwrap_or(target);
            if target.contains(['[', UNKNOWN]) {
                self.deferred.note_evaluation();
            }
            if let Some(list) = value.filter(|value| target != name && value.starts_with('(')) {
                self.evaluate_text(list, operand.span, state);
            }
            if converts {
                state.constrain(name);
            }
            let only_exports = builtin == "export" && value.is_none() && !name.contains(UNKNOWN);
            if !only_exports {
                self.declare_one(name, value.filter(|_| target == name), operand, run.words, state);
            }
            if is_readonly {
                state.constrain(name);
            }
            if is_reference {
                self.assign(value.unwrap_or_default(), unknown_value(), "", operand.span, state);
            }
        }
        // It assigns nothing with an option such as `-p`, or as `local` outside a function.
        let assigning = if matches!(builtin, "export" | "readonly") { "-aA" } else { "-aAgilnrtux" };
        let may_not_assign =
            options.iter().any(|option| option.value.contains(|letter| !assigning.contains(letter)));
        if may_not_assign || (builtin == "local" && !self.context.in_function) {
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
        let written = if value.is_some() { &argument.written } else { "" };
        self.assign(name, values.pop().unwrap_or_else(unknown_value), written, argument.span, state);
        if !values.is_empty() {
            state.widen(name, values.into_iter());
        }
    }

    /// For builtins that put text which is not known here into the variables that they name.
    pub(super) fn assign_unknown(&mut self, builtin: &str, arguments: &[Field], state: &mut State) {
        let mut previous = "";
        for argument in arguments {
            let text = argument.value.as_str();
            let option = std::mem::replace(&mut previous, text);
            if builtin == "read"
                && option.starts_with('-')
                && option.find(READ_VALUE_OPTIONS) == Some(option.len() - 1)
            {
                continue;
            }
            // As in `printf -vname`, `read -aname` and `wait -pname`.
            let target = match text.strip_prefix('-') {
                Some(cluster) => cluster.split_once(['v', 'a', 'p']).map_or("", |(_, name)| name),
                None => text,
            };
            let name = target.split('[').next().unwrap_or(target);
            let may_be_variable = is_name(name) || (name.contains(UNKNOWN) && builtin != "wait");
            if !may_be_variable || !self.budget.spend(state.take_work()) {
                continue;
            }
            if target.contains(['[', UNKNOWN]) {
                self.deferred.note_evaluation();
            }
            if builtin == "unset" {
                state.doubt_functions(|function| function == name || name.contains(UNKNOWN));
            }
            if builtin == "unset" && name != "HOME" && !state.is_search_path(name) {
                // Taking a variable away runs no new code.
                let before = state.clone();
                state.assign(name, vec![unknown_value()], "");
                *state = state.clone().with_hazards_of(&before);
            } else if builtin == "read" && self.reads_listed_name(arguments) {
                let listed = Field { is_listed: true, ..Field::unknown(Shape::Word) };
                self.assign(name, vec![listed], "", argument.span, state);
            } else {
                self.assign(name, unknown_value(), "", argument.span, state);
            }
        }
    }

    /// As in `find src | while read -r file`. Other options, and more variables, cut a name short.
    fn reads_listed_name(&self, arguments: &[Field]) -> bool {
        let words: Vec<&str> = arguments.iter().map(|argument| argument.value.as_str()).collect();
        matches!(self.context.input, Input::Names)
            && matches!(words[..], [_] | ["-r", _] | ["-r", "-d", "", _] | ["-rd", "", _])
    }
}

pub(crate) fn set(arguments: &[Field], state: &mut State) {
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
pub(super) fn shift(arguments: &[Field], state: &mut State) {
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
