//! Shells that are started as programs, and where each finds its script.

use super::reader::CommandReader;
use crate::files::is_stream;
use crate::model::access::{Shape, UNKNOWN};
use crate::programs::{Invocation, Mark, Role};
use crate::read::shell::{ChildShell, Field, Input, Run, STANDARD_INPUT, State, may_name_descriptor};

/// Where a shell gets its commands.
pub(super) enum ShellSource<'a> {
    Word {
        script: &'a Field,
        arguments: &'a [Field],
    },
    Input {
        arguments: &'a [Field],
    },
    /// A script file, which is not read.
    File,
}

impl CommandReader<'_, '_> {
    pub(super) fn shell_source<'f>(&self, run: Run<'f>, invocation: &Invocation<'_>) -> ShellSource<'f> {
        let operands = invocation.operands().next().map_or(&[][..], |first| &run.fields[first..]);
        let from_input = |arguments| match self.shell.context.input {
            Input::File => ShellSource::File,
            _ => ShellSource::Input { arguments },
        };
        match operands {
            [script, rest @ ..] if invocation.has(Mark::ScriptIsOperand) => {
                // An unknown number of words in the place of `$0` reaches `$1` too.
                let spills = rest.first().is_some_and(|name| name.shape >= Shape::Words);
                ShellSource::Word {
                    script,
                    arguments: if spills { rest } else { rest.get(1..).unwrap_or_default() },
                }
            }
            _ if invocation.has(Mark::RunsNothing) || invocation.has(Mark::ScriptIsOperand) => {
                ShellSource::File
            }
            [] => from_input(operands),
            _ if invocation.has(Mark::ScriptIsInput) => from_input(operands),
            [file, ..]
                if file.is_wholly_computed()
                    || (file.shape == Shape::Words && file.value.starts_with(UNKNOWN)) =>
            {
                ShellSource::Word { script: file, arguments: &[] }
            }
            [file, rest @ ..] if STANDARD_INPUT.contains(&file.value.as_str()) => from_input(rest),
            [file, rest @ ..] if is_stream(&file.value) || may_name_descriptor(&file.value) => {
                ShellSource::Input { arguments: rest }
            }
            _ => ShellSource::File,
        }
    }

    pub(super) fn shell_files(
        &mut self,
        run: Run<'_>,
        invocation: &Invocation<'_>,
        operands: &[Field],
        state: &State,
    ) {
        let start_up_files = invocation.options().filter(|used| used.role() == Some(Role::Read));
        for word in start_up_files.filter_map(|used| used.value) {
            self.shell.start_up_file(&run.fields[word.at].with_value(invocation.text(word)));
        }
        if invocation.has(Mark::ScriptIsOperand) && invocation.has(Mark::ScriptIsInput) {
            self.shell.unreadable(run.span(), "a shell that may run both a script and its input");
        }
        // Zsh and ksh take the rest of `-opipefail` for the value, and bash takes the next word.
        if invocation.options().any(|used| used.name == "o" && !run.fields[used.at].value.ends_with('o')) {
            self.shell.unreadable(run.span(), "an option that shells read differently");
        }
        let only_checks = invocation.options().any(|used| used.name == "n");
        if !only_checks && matches!(self.shell_source(run, invocation), ShellSource::File) {
            self.shell.script_file(operands, state);
        }
    }

    pub(super) fn launched_shell(&mut self, run: Run<'_>, invocation: &Invocation<'_>, state: &State) {
        let child = ChildShell::named(&run.fields[0].value);
        let mut state = state.clone();
        if invocation.options().any(|used| used.name == "O") {
            state.glob.matches_hidden = true;
            state.glob.ignores_case = true;
            state.glob.recurses = true;
        }
        match self.shell_source(run, invocation) {
            ShellSource::Word { script, arguments } => {
                // The word between the script and its arguments is `$0`.
                state.unset("0");
                let before_arguments = run.fields.iter().rev().nth(arguments.len());
                if let Some(name) = before_arguments.filter(|name| !std::ptr::eq(*name, script)) {
                    state.set("0", vec![vec![name.clone()]]);
                }
                self.shell.child_script(script, arguments, child, &state);
            }
            ShellSource::Input { arguments } => self
                .shell
                .input_script(run, |shell, script| shell.child_script(script, arguments, child, &state)),
            ShellSource::File => {}
        }
    }
}
