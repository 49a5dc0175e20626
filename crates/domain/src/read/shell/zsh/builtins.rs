//! The builtins that only zsh has, and those that do more there.

use crate::model::access::{CommandAccess, Standing};
use crate::read::shell::field::Field;
use crate::read::shell::run::Run;
use crate::read::shell::state::{Flow, State};
use crate::read::shell::walker::Walker;

/// They load or run code, assign variables, or change how later commands are read, in ways not followed.
const OPAQUE: [&str; 23] = [
    "autoload",
    "coproc",
    "disable",
    "emulate",
    "enable",
    "float",
    "foreach",
    "getln",
    "integer",
    "nocorrect",
    "private",
    "r",
    "repeat",
    "sched",
    "unfunction",
    "unhash",
    "vared",
    "zcompile",
    "zformat",
    "zmodload",
    "zparseopts",
    "zregexparse",
    "zstyle",
];

/// They run the rest of their words, which may name a function.
const PRECOMMANDS: [&str; 5] = ["-", "noglob", "exec", "builtin", "command"];

/// Their operands are evaluated as arithmetic.
const COUNTING: [&str; 7] = ["break", "bye", "continue", "exit", "logout", "return", "shift"];

const DECLARATIONS: [&str; 5] = ["declare", "export", "local", "readonly", "typeset"];

/// The options that change neither how a word expands nor what it runs, without a leading `no`.
const HARMLESS_OPTIONS: [&str; 16] = [
    "allexport",
    "clobber",
    "errexit",
    "errreturn",
    "errtrace",
    "exec",
    "functrace",
    "glob",
    "history",
    "match",
    "monitor",
    "nomatch",
    "pipefail",
    "unset",
    "verbose",
    "xtrace",
];
const HARMLESS_FLAGS: &str = "abCeEfhmnouvx";
const OPTION: &str = "an option that changes how zsh reads commands";

/// Whether zsh may do more with these words than bash.
pub(in crate::read::shell) fn treats_differently(name: &str, arguments: &[Field]) -> bool {
    match name {
        "cd" | "pushd" => arguments.len() > 1 || arguments.iter().any(is_option),
        "test" | "[" => arguments.iter().any(|argument| argument.value == "-t"),
        "chdir" | "dirs" | "eval" | "functions" | "hash" | "print" | "printf" | "read" => true,
        "set" | "setopt" | "trap" | "unset" | "unsetopt" => true,
        _ => [&OPAQUE[..], &PRECOMMANDS, &COUNTING, &DECLARATIONS].iter().any(|names| names.contains(&name)),
    }
}

impl Walker<'_> {
    /// Reads a command in place of the usual reading, if zsh calls for that.
    pub(in crate::read::shell) fn zsh_command(&mut self, run: Run<'_>, state: &State) -> Option<Flow> {
        let name = run.fields[0].value.as_str();
        if name == "chdir" {
            return Some(self.change_folder(run, state.clone()));
        }
        if !PRECOMMANDS.contains(&name) {
            return None;
        }
        let called = self.function_after_precommands(run, state);
        let flow = match name {
            "-" => {
                let access = CommandAccess { hazards: Vec::new(), ..run.access(Standing::Incidental, state) };
                self.push_inert(access, run.span());
                let rest = Run { fields: &run.fields[1..], ..run };
                self.nested(state.clone(), |walker, state| walker.run(rest, state))
            }
            // It runs a program even where there is a builtin, so `command cd` moves nothing.
            "command" => self.program(run, state.clone()).merged(&state.clone().into()),
            _ => self.program(run, state.clone()),
        };
        Some(called.iter().fold(flow, Flow::merged))
    }

    fn function_after_precommands(&mut self, run: Run<'_>, state: &State) -> Option<Flow> {
        let is_prefix = |at: &usize| {
            let word = &run.fields[*at];
            PRECOMMANDS.contains(&word.value.as_str()) || is_option(word) || run.fields[at - 1].value == "-a"
        };
        let start = (1..run.fields.len()).find(|at| !is_prefix(at))?;
        if matches!(run.fields[0].value.as_str(), "command" | "builtin") {
            return None;
        }
        let function = state.function(&run.fields[start].value)?.clone();
        Some(self.nested(state.clone(), |walker, state| {
            walker.call_function(&function.bodies, &run.fields[start + 1..], &state)
        }))
    }

    /// Accounts for what a builtin does in zsh besides what it does in bash.
    pub(in crate::read::shell) fn zsh_builtin_effects(&mut self, run: Run<'_>, state: &mut State) {
        let name = run.fields[0].value.as_str();
        let arguments = &run.fields[1..];
        if let Some(why) = why_unreadable(name, arguments) {
            self.unreadable(run.span(), why);
        }
        match name {
            "emulate" => {
                for pair in arguments.windows(2).filter(|pair| pair[0].value == "-c") {
                    self.script_word(&pair[1], state.clone());
                }
            }
            // The options of `read` take other values than in bash, and `name?text` is a prompt.
            "read" => {
                let name_of =
                    |word: &Field| word.with_value(word.value.split('?').next().unwrap_or_default());
                let names: Vec<Field> =
                    arguments.iter().filter(|word| !word.is_wholly_computed()).map(name_of).collect();
                self.assign_unknown("zsh's read", &names, state);
                self.zsh_test_operands(arguments, state);
            }
            "printf" => {
                let format = arguments.iter().position(takes_numbers).unwrap_or(arguments.len());
                for argument in arguments.iter().skip(format + 1) {
                    self.evaluate_arithmetic(argument, state);
                }
            }
            "test" | "[" => self.zsh_test_operands(arguments, state),
            _ if COUNTING.contains(&name) => {
                arguments.iter().for_each(|argument| self.evaluate_arithmetic(argument, state));
                if name == "shift" && arguments.iter().all(|argument| !argument.is_computed()) {
                    self.assign_unknown(name, arguments, state);
                }
            }
            _ => {}
        }
    }

    /// The descriptor after `-t` is arithmetic.
    pub(in crate::read::shell) fn zsh_test_operands(&mut self, operands: &[Field], state: &mut State) {
        for pair in operands.windows(2).filter(|pair| pair[0].value == "-t") {
            self.evaluate_arithmetic(&pair[1], state);
        }
    }

    /// Accounts for the options with which the program `zsh` is started.
    pub(crate) fn zsh_start_options(&mut self, run: Run<'_>) {
        if !sets_harmless_options(&run.fields[1..], "cils-") {
            self.unreadable(run.span(), OPTION);
        }
    }
}

fn why_unreadable(name: &str, arguments: &[Field]) -> Option<&'static str> {
    let options = arguments.iter().filter(|argument| is_option(argument));
    let letters: String = options.flat_map(|option| option.value.chars().skip(1)).collect();
    let has_other_than = |known: &str| letters.contains(|letter| letter != '-' && !known.contains(letter));
    let assigns = || arguments.iter().any(|argument| argument.value.contains('='));
    let is_opaque = match name {
        "set" => return (!sets_harmless_options(arguments, "")).then_some(OPTION),
        "setopt" | "unsetopt" => return (!arguments.iter().all(is_harmless_option)).then_some(OPTION),
        "export" | "readonly" => has_other_than("aAfgnprx"),
        "declare" | "local" | "typeset" => {
            let autoloads = letters.contains('f') && letters.contains('u');
            has_other_than("aAfFgilnprtux") || autoloads || (letters.contains('F') && assigns())
        }
        "dirs" => !arguments.iter().all(is_option),
        "functions" => !letters.is_empty(),
        "hash" => assigns(),
        "print" => {
            let options = arguments.iter().take_while(|word| is_option(word) && word.value != "--");
            options.into_iter().any(|option| option.value.contains(['f', 'P', 'v', 'u', 'C', 'x', 'X']))
        }
        "printf" => arguments.iter().take(2).any(|format| conversions(format).any(|letter| letter == 'n')),
        "unset" => letters.contains('m'),
        _ => OPAQUE.contains(&name),
    };
    is_opaque.then_some("a builtin of zsh whose effect is not followed")
}

fn is_option(word: &Field) -> bool {
    word.value.len() > 1 && word.value.starts_with(['-', '+'])
}

fn is_harmless_option(name: &Field) -> bool {
    let name = name.value.as_str().to_ascii_lowercase().replace('_', "");
    HARMLESS_OPTIONS.contains(&name.strip_prefix("no").unwrap_or(&name))
}

/// Whether the options at the start of `arguments` are harmless ones, or flags among `more_flags`.
fn sets_harmless_options(arguments: &[Field], more_flags: &str) -> bool {
    let mut words = arguments.iter();
    while let Some(option) = words.next().filter(|word| is_option(word) && word.value != "--") {
        // Long options are in the table of programs, where an unknown one is unreadable.
        if option.value.starts_with("--") {
            continue;
        }
        let flags = &option.value[1..];
        let (flags, attached) =
            flags.split_once('o').map_or((flags, None), |(flags, name)| (flags, Some(name)));
        let name_is_harmless = match attached {
            Some("") => words.next().is_none_or(is_harmless_option),
            Some(name) => is_harmless_option(&option.with_value(name)),
            None => true,
        };
        let is_known = |flag: char| HARMLESS_FLAGS.contains(flag) || more_flags.contains(flag);
        if !name_is_harmless || !flags.chars().all(is_known) {
            return false;
        }
    }
    true
}

/// The letters of the conversions in a format of `printf`, with a star for a width that is an argument.
fn conversions(format: &Field) -> impl Iterator<Item = char> {
    let is_letter = |char: &char| char.is_ascii_alphabetic() && !"hlL".contains(*char);
    let specifications = format.value.split("%%").flat_map(|text| text.split('%').skip(1));
    specifications.filter_map(move |text| text.chars().find(|char| is_letter(char) || *char == '*'))
}

fn takes_numbers(format: &Field) -> bool {
    format.is_computed() || conversions(format).any(|letter| !"bcqs".contains(letter))
}
