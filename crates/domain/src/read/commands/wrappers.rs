//! Programs that are judged by what they run.

use super::launched_shells::ShellSource;
use super::operands::Operands;
use super::reader::CommandReader;
use crate::model::access::{CommandAccess, Shape, Standing, UNKNOWN};
use crate::programs::{Invocation, Mark, Program, Role, Runs, Wrapping, is_system_program, lookup};
use crate::read::shell::{ChildShell, Field, Flow, Input, Run, State, joined, span_of};
use crate::text::pattern::pattern_matches;

/// How far into a wrapper with an unknown option a denied program is still looked for.
const GUESSED_STARTS: usize = 8;

/// What became of a command that may have been a wrapper.
pub(super) enum Wrapped {
    /// It was one, and has been read with all that it runs.
    Read(Flow),
    /// It wraps nothing, and is still to be read as a plain program.
    Nothing(CommandAccess),
}

impl CommandReader<'_, '_> {
    /// Reads a wrapper and what it runs, or hands `access` back if the command wraps nothing.
    pub(super) fn wrapper(
        &mut self,
        run: Run<'_>,
        invocation: &Invocation<'_>,
        access: CommandAccess,
        state: &State,
    ) -> Wrapped {
        if let Some(start) = self.declared_wrapper(run.fields.iter()) {
            return Wrapped::Read(self.declared(run, start, access, state));
        }
        let Some(program) = invocation.program().filter(|program| program.is_wrapper()) else {
            return Wrapped::Nothing(access);
        };
        let wrapping =
            if is_system_program(&run.fields[0].value) { program.wrapping } else { Wrapping::Launcher };
        let standing = match wrapping {
            Wrapping::Transparent => Standing::Incidental,
            _ if program.wrapping == Wrapping::Privileged => Standing::Privileged,
            _ => Standing::Ordinary,
        };
        let operands = invocation.operands().next().map_or(&[][..], |first| &run.fields[first..]);
        if program.runs == Runs::Shell {
            self.shell_files(run, invocation, operands, state);
        }
        let has_unknown_option = invocation.options().any(|used| used.spec.is_none());
        // A launcher's row lists only some of its options.
        let unknown_option = has_unknown_option && program.wrapping != Wrapping::Launcher;
        if unknown_option && !invocation.has(Mark::RunsNothing) {
            self.shell.unreadable(run.span(), "an option of a wrapper that is not known");
        }
        if !self.runs_something(run, invocation, program, operands) && !unknown_option {
            if run.fields.len() == 1 && run.fields[0].value == "exec" {
                self.shell.push_inert(access, run.span());
                return Wrapped::Read(state.clone().into());
            }
            let standing = if standing == Standing::Incidental { Standing::Ordinary } else { standing };
            return Wrapped::Nothing(CommandAccess { standing, ..access });
        }

        let mut access = CommandAccess { standing, ..access };
        let own_operands = if wrapping == Wrapping::Launcher { Operands::All } else { Operands::Leading };
        let inner_state = self.operands(run.fields, invocation, &mut access.words, own_operands, state);
        let own = self.shell.push_wrapper(access, run.span());
        // As in `uv -q run` under `uv run *`.
        // The options need the wrapper's own rule, and its command needs one too.
        let positional = invocation.subcommands().chain(invocation.operands());
        let is_declared =
            self.declared_wrapper([0].into_iter().chain(positional).map(|at| &run.fields[at])).is_some();
        let flow = self.nested(inner_state, |reader, state| {
            reader.shell.context.wrapper = Some(own);
            reader.shell.context.tentative |= wrapping == Wrapping::Launcher && !is_declared;
            if unknown_option || program.wrapping == Wrapping::Launcher {
                reader.guess_command(operands, if has_unknown_option { GUESSED_STARTS } else { 0 }, &state);
            }
            reader.option_scripts(run.fields, invocation, &state);
            reader.wrapped(run, invocation, program, operands, state)
        });
        Wrapped::Read(if program.runs == Runs::InShell && run.in_shell { flow } else { state.clone().into() })
    }

    fn runs_something(
        &self,
        run: Run<'_>,
        invocation: &Invocation<'_>,
        program: &Program,
        operands: &[Field],
    ) -> bool {
        let has_script =
            invocation.options().any(|used| matches!(used.role(), Some(Role::Script | Role::Split)));
        match program.runs {
            _ if invocation.has(Mark::RunsNothing) || invocation.has(Mark::EditsOperands) => false,
            Runs::Shell => !matches!(self.shell_source(run, invocation), ShellSource::File),
            Runs::Supplied | Runs::Parallel | Runs::Login => true,
            _ => {
                has_script
                    || invocation.has(Mark::StartsShell)
                    || command_start(program, operands) < operands.len()
            }
        }
    }

    fn wrapped(
        &mut self,
        run: Run<'_>,
        invocation: &Invocation<'_>,
        program: &Program,
        operands: &[Field],
        mut state: State,
    ) -> Flow {
        let start = command_start(program, operands);
        let (leading, command) = operands.split_at(start.min(operands.len()));
        let before_command = &run.fields[1..run.fields.len() - command.len()];
        if program.runs != Runs::Login
            && before_command.iter().any(|word| matches!(word.shape, Shape::Words | Shape::Glob))
        {
            self.shell.unreadable(span_of(before_command), "a computed word before a wrapped command");
        }
        // In `timeout "$x" 5 rm`, the computed word may be an option rather than the duration.
        let may_be_leading = |next: &Field| match program.leading {
            [Role::Change] => lookup(&next.value).is_none(),
            _ => next.value.starts_with(|char: char| char.is_ascii_digit()),
        };
        if command.first().is_some_and(may_be_leading)
            && leading.iter().any(|word| word.value.starts_with(UNKNOWN))
        {
            self.guess_command(command.get(1..).unwrap_or_default(), 1, &state);
        }
        let mut assignments = Vec::new();
        for word in leading.iter().skip(program.leading.len()) {
            let Some((name, value)) = word.value.split_once('=') else { continue };
            self.shell.assign(name, vec![word.with_value(value)], &word.written, word.span, &mut state);
            assignments.push(word.written.to_string());
        }
        let has_script = invocation.options().any(|used| used.role() == Some(Role::Script));
        if let Some(word) =
            invocation.options().find(|used| used.role() == Some(Role::Split)).and_then(|used| used.value)
        {
            self.split_string(run, &run.fields[word.at].with_value(invocation.text(word)), &state);
            return state.into();
        }
        match (program.runs, command) {
            (Runs::Shell, _) => self.launched_shell(run, invocation, &state),
            (Runs::Supplied, _) => self.xargs(run, invocation, command, &state),
            (Runs::Parallel, _) => self.parallel(run, invocation, command, &state),
            (Runs::Login, _) | (_, []) if has_script => {}
            (Runs::Login, _) | (_, []) => self.shell.input_script(run, |shell, script| {
                shell.child_script(script, &[], ChildShell::Users, &state)
            }),
            (Runs::Joined, _) if !invocation.has(Mark::BypassesShell) => {
                self.shell.child_script(&joined(command), &[], ChildShell::Sh, &state)
            }
            // As in `flock FILE -c SCRIPT`.
            (_, [option, script, ..]) if matches!(option.value.as_str(), "-c" | "--command") => {
                self.shell.child_script(script, &[], ChildShell::Users, &state)
            }
            _ => {
                let in_shell = program.runs == Runs::InShell && run.in_shell;
                return self
                    .shell
                    .run(Run { assignments: &assignments, in_shell, ..Run::program(command) }, state);
            }
        }
        state.into()
    }

    /// `env -S` splits its string much as a shell would, and puts the words in its own place.
    fn split_string(&mut self, run: Run<'_>, string: &Field, state: &State) {
        if string.value.contains(['\\', '#', ';', '&', '|', '<', '>', '(', ')', '`']) {
            self.shell.unreadable(string.span, "characters that env reads in its own way");
        }
        let rest: Vec<Field> =
            run.fields.iter().filter(|field| field.span.start >= string.span.end).cloned().collect();
        let tail = if rest.is_empty() { "" } else { " \"$@\"" };
        // It splits at more kinds of blank than a shell does.
        let words = string.value.as_str().replace("\\_", " ").replace(['\n', '\r', '\x0b', '\x0c'], " ");
        self.shell.child_script(
            &string.with_value(&format!("env {words}{tail}")),
            &rest,
            ChildShell::Bash,
            state,
        );
    }

    /// Where an option is not known, any of the next `starts` words may be the program.
    fn guess_command(&mut self, operands: &[Field], starts: usize, state: &State) {
        let after_dashes = operands.iter().position(|word| word.value == "--").map(|at| at + 1);
        // Guesses inside guesses multiply.
        let starts = if self.shell.context.tentative && self.shell.budget.depth() >= 3 {
            0
        } else {
            starts.min(operands.len())
        };
        for start in (0..starts).chain(after_dashes) {
            self.tentatively(|reader| {
                drop(reader.nested(state.clone(), |reader, state| {
                    reader.shell.run(Run::program(&operands[start..]), state)
                }))
            });
        }
    }

    /// Where the wrapped command starts, if one of the user's `commandWrappers` matches.
    fn declared_wrapper<'f>(&self, fields: impl Iterator<Item = &'f Field>) -> Option<usize> {
        let patterns = self.shell.settings.command_wrappers.as_ref()?;
        let fields: Vec<&Field> = fields.collect();
        let starts = patterns.iter().filter_map(|pattern| {
            let words: Vec<&str> = pattern.strip_suffix(" *")?.split_whitespace().collect();
            let same = |(at, (word, field)): (usize, (&&str, &Field))| {
                let bare = || {
                    at == 0
                        && is_system_program(&field.value)
                        && pattern_matches(word, crate::text::path_text::file_name(&field.value))
                };
                field.shape < Shape::Words && (pattern_matches(word, &field.value) || bare())
            };
            (fields.len() > words.len() && words.iter().zip(fields.iter().copied()).enumerate().all(same))
                .then_some(words.len())
        });
        starts.filter(|&start| start > 0).max()
    }

    fn declared(&mut self, run: Run<'_>, start: usize, access: CommandAccess, state: &State) -> Flow {
        let command = &run.fields[start + usize::from(run.fields[start].value == "--")..];
        let own = self.shell.push_wrapper(
            CommandAccess {
                standing: if command.is_empty() { Standing::Ordinary } else { Standing::Incidental },
                ..access
            },
            run.span(),
        );
        self.nested(state.clone(), |reader, state| {
            reader.shell.context.wrapper = Some(own);
            if command.first().is_some_and(|first| first.value.starts_with('-')) {
                reader.shell.unreadable(run.span(), "an option of a wrapper that is not known");
                reader.guess_command(command, GUESSED_STARTS, &state);
                return state.into();
            }
            reader.shell.run(Run::program(command), state)
        });
        state.clone().into()
    }

    /// Runs the commands that a program's options name, as `rg --pre` and `git -c core.pager=` do.
    pub(super) fn option_scripts(&mut self, fields: &[Field], invocation: &Invocation<'_>, state: &State) {
        for (used, word) in invocation.options().filter_map(|used| Some((used, used.value?))) {
            let value = || fields[word.at].with_value(invocation.text(word));
            match used.role() {
                Some(Role::Script) => {
                    let input = std::mem::replace(&mut self.shell.context.input, Input::Pipe(None));
                    self.shell.child_script(&value(), &[], ChildShell::Users, state);
                    self.shell.context.input = input;
                }
                Some(Role::LabelledScripts) => {
                    let list = value();
                    for (_, script) in list.value.split(',').filter_map(|labelled| labelled.split_once(':')) {
                        self.shell.child_script(&list.with_value(script), &[], ChildShell::Sh, state);
                    }
                }
                Some(Role::Config) => self.config_script(&value(), state),
                _ => {}
            }
        }
    }

    fn config_script(&mut self, setting: &Field, state: &State) {
        let (key, command) = setting.value.split_once(['=', ' ']).unwrap_or((&setting.value, ""));
        if key.to_ascii_lowercase().starts_with("alias.") || key.contains(UNKNOWN) {
            self.shell.unreadable(setting.span, "an alias being defined");
        }
        if key == "exec" || crate::programs::config_runs_command(key) {
            let script = setting.with_value(command.trim_start_matches('!'));
            self.tentatively(|reader| reader.shell.child_script(&script, &[], ChildShell::Sh, state));
        }
    }
}

/// The index, among a wrapper's operands, of the program that it runs.
fn command_start(program: &Program, operands: &[Field]) -> usize {
    let leading = if program.runs == Runs::Shell { 0 } else { program.leading.len() };
    let assigns = |word: &&Field| program.runs == Runs::WithEnvironment && word.value.contains('=');
    leading + operands.iter().skip(leading).take_while(assigns).count()
}
