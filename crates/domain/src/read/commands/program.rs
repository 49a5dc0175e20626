//! Reads one program's command: its files, and whatever it runs.

use super::reader::CommandReader;
use super::wrappers::Wrapped;
use crate::files::Usage;
use crate::model::access::{Certainty, Direction, Reach, Standing};
use crate::model::limits::WORK_PER_WORD;
use crate::programs::Invocation;
use crate::read::shell::{Field, Flow, Run, State, spell_path};

impl CommandReader<'_, '_> {
    pub(super) fn program(&mut self, run: Run<'_>, state: State) -> Flow {
        let Some(program) = run.fields.first() else { return state.into() };
        if !self.shell.budget.spend(run.fields.iter().map(parsing_cost).sum()) {
            return state.into();
        }
        let name = self.shell.resolver.platform().program_name(&program.value);
        let invocation = Invocation::parse(&name, run.fields.iter().map(|field| field.value.as_str()));
        let mut access = run.access(Standing::Ordinary, &state);
        if name.ends_with("zsh") {
            self.shell.zsh_start_options(run);
        }
        if program.value.contains('/') {
            let usage = Usage { certainty: Certainty::Program, ..Usage::new(Direction::Read, Reach::Entry) };
            let located = self.shell.path(program, usage, &state.cwd[0], state.glob);
            spell_path(&mut access.words[0], located);
        }
        match self.wrapper(run, &invocation, access, &state) {
            Wrapped::Read(flow) => flow,
            Wrapped::Nothing(access) => {
                self.plain_program(run, &invocation, access, &state);
                state.into()
            }
        }
    }
}

/// Each wrapper copies the words inside it, and each letter of a cluster becomes an option.
fn parsing_cost(word: &Field) -> usize {
    let cluster = word.value.strip_prefix('-').unwrap_or_default();
    let letters = cluster.bytes().take_while(u8::is_ascii_alphanumeric).count();
    word.value.len() + (1 + letters) * WORK_PER_WORD / 2
}
