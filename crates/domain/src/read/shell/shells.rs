//! Scripts that are handed to a shell: with `-c`, to `eval`, or on its input.

use super::context::Input;
use super::descriptors::may_name_descriptor;
use super::field::{Field, joined};
use super::run::Run;
use super::state::{Flow, POSITIONAL, State};
use super::syntax::{Command, CommandKind, Dialect, RedirectKind};
use super::value::array;
use super::walker::Walker;
use crate::model::access::{Shape, Standing};

pub(crate) const STANDARD_INPUT: [&str; 3] = ["/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"];

/// The shell that a program starts to run a script.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ChildShell {
    Bash,
    Zsh,
    /// `sh`, which may be bash or dash.
    Sh,
    /// Whichever the user has, as for `su -c`.
    Users,
}

impl ChildShell {
    pub(crate) fn named(program: &str) -> Self {
        match program {
            _ if program.ends_with("bash") => Self::Bash,
            _ if program.ends_with("zsh") => Self::Zsh,
            _ => Self::Sh,
        }
    }
}

impl Walker<'_> {
    /// Reads the text of `script` as commands of the shell in `state`.
    pub(super) fn script_word(&mut self, script: &Field, state: State) -> Flow {
        let computed = script.shape > Shape::Number;
        if computed {
            self.unreadable(script.span, "a computed script");
        }
        let text = &script.with_any_number().value;
        let placement = self.placement(script);
        let flow = self.nested(state, |walker, state| match script.is_wholly_computed() {
            true => state.into(),
            false => walker.source(text, placement, state),
        });
        flow.map(|mut state| {
            if computed {
                state.forget_variables();
            }
            state
        })
    }

    /// Reads a script that a new shell runs. `arguments` starts at `$1`.
    pub(crate) fn child_script(
        &mut self,
        script: &Field,
        arguments: &[Field],
        shell: ChildShell,
        parent: &State,
    ) {
        if self.budget.has_stopped() {
            return;
        }
        let mut state = parent.before_exit();
        // Only what was exported gets there.
        state.merge_variables(&parent.without_own_variables());
        state.doubt_functions(|_| true);
        state.set(POSITIONAL, vec![array(arguments)]);
        let outer_jumps = std::mem::take(&mut self.jumps.explicit);
        let was_in_function = std::mem::replace(&mut self.context.in_function, false);
        self.script_word(script, state.in_dialect(Dialect::Bash));
        if matches!(shell, ChildShell::Sh | ChildShell::Users) && dash_may_differ(&script.value) {
            self.script_word(script, state.in_dialect(Dialect::Posix));
        }
        if matches!(shell, ChildShell::Zsh | ChildShell::Users) {
            self.deferred.note_zsh();
            self.zsh_environment(&state, script.span);
            self.script_word(script, state.in_dialect(Dialect::Zsh));
        }
        self.jumps.explicit = outer_jumps;
        self.context.in_function = was_in_function;
    }

    /// Reads the script that a shell would take from its input, with `read`.
    pub(crate) fn input_script(&mut self, run: Run<'_>, read: impl FnOnce(&mut Self, &Field)) {
        let from_descriptor = run.fields.iter().any(|field| {
            field.value.contains('/')
                && may_name_descriptor(&field.value)
                && !STANDARD_INPUT.contains(&field.value.as_str())
        });
        match std::mem::replace(&mut self.context.input, Input::Pipe(None)) {
            Input::Text(script) if !from_descriptor => read(self, &script),
            Input::Text(script) | Input::Pipe(Some(script)) => {
                self.piped_script(run.span());
                self.tentatively(|walker| read(walker, &script));
            }
            Input::Inherited if !from_descriptor => self.unreadable(run.span(), "an interactive shell"),
            _ => self.piped_script(run.span()),
        }
    }

    pub(super) fn source_file(&mut self, run: Run<'_>, state: &mut State) {
        match run.fields[1..].iter().find(|field| field.value != "--") {
            Some(file) if file.is_wholly_computed() => self.unreadable(run.span(), "a computed script"),
            Some(file) if may_name_descriptor(&file.value) => {
                self.input_script(run, |walker, script| {
                    *state = walker.script_word(script, state.clone()).either()
                });
            }
            _ => self.script_file(&run.fields[1..], state),
        }
        state.forget_variables();
    }

    /// A script file is not read, but `bash deploy.sh` meets a rule that names `deploy.sh`.
    pub(crate) fn script_file(&mut self, command: &[Field], state: &State) {
        if command.first().is_some_and(|file| file.shape == Shape::Literal) {
            let run = Run::program(command);
            self.tentatively(|walker| {
                walker.push_command(run.access(Standing::Incidental, state), run.span());
            });
        }
    }

    /// A shell also runs its start-up file, which is as unreadable as any other script if it is piped.
    pub(crate) fn start_up_file(&mut self, file: &Field) {
        if may_name_descriptor(&file.value) && file.value.contains('/') {
            self.piped_script(file.span);
        }
    }

    /// What `command` prints, if it is a plain `echo`, `printf` or `cat` of a heredoc.
    pub(super) fn printed_by(&mut self, command: &Command, state: &State) -> Option<Field> {
        let CommandKind::Simple { words, .. } = &command.kind else { return None };
        let mut fields = Vec::new();
        match (words.first()?.bare()?, command.redirects.first().map(|redirect| &redirect.kind)) {
            ("echo" | "printf", _) => self.each_choice(state, command.span, |_, expander| {
                fields.clear();
                words[1..].iter().for_each(|word| expander.fields(word, &mut fields));
            }),
            ("cat", Some(RedirectKind::HereDocument(body))) => {
                let body = body.get()?;
                self.each_choice(state, body.span, |_, expander| {
                    fields = vec![Field { span: body.span, ..expander.whole(&body.parts, false) }]
                });
            }
            _ => return None,
        }
        let text =
            joined(&fields[fields.iter().take_while(|field| field.value.starts_with(['-', '%'])).count()..]);
        Some(text.with_value(&text.value.replace("\\n", "\n")))
    }
}

/// Whether `script` has syntax that means something else to dash, and so can hide a command from bash's reading.
fn dash_may_differ(script: &str) -> bool {
    let joined = script.replace("\\\n", "");
    let is_long_descriptor = |bytes: &[u8; 3]| matches!(bytes, [b'0'..=b'9', b'0'..=b'9', b'<' | b'>']);
    ["$'", "((", "[[", "&>", "$[", "chdir"].iter().any(|syntax| joined.contains(syntax))
        || joined.as_bytes().array_windows().any(is_long_descriptor)
}
