//! Simple commands: assignments, and the choice between a function, a builtin and a program.

use super::expand::Expander;
use super::field::Field;
use super::run::Run;
use super::state::{Flow, State};
use super::syntax::{Part, Word};
use super::walker::Walker;
use crate::model::access::{CommandAccess, Shape, Span, Standing};

/// In POSIX mode, these come before a function of the same name.
const SPECIAL_BUILTINS: [&str; 9] =
    ["eval", "exec", "trap", "source", ".", "export", "readonly", "set", "unset"];

impl Walker<'_> {
    pub(super) fn simple(&mut self, assignments: &[Word], words: &[Word], span: Span, state: &State) -> Flow {
        let mut flow: Option<Flow> = None;
        self.each_choice(state, span, |walker, expander| {
            let next = walker.simple_with(assignments, words, span, expander);
            flow = Some(match flow.take() {
                Some(known) => known.merged(&next),
                None => next,
            });
        });
        flow.unwrap_or_else(|| state.clone().into())
    }

    fn simple_with(
        &mut self,
        assignments: &[Word],
        words: &[Word],
        span: Span,
        expander: &mut Expander<'_>,
    ) -> Flow {
        let mut fields = Vec::with_capacity(words.len());
        words.iter().for_each(|word| expander.fields(word, &mut fields));
        let before = expander.state.clone();
        if !self.budget.spend(std::mem::take(&mut expander.work)) {
            return before.into();
        }
        fields.iter().for_each(|field| self.note_subscript(field));
        for word in assignments {
            let name = word.assigns.as_ref().map_or("", |assignee| &assignee.name);
            let value = expander.assigned(word);
            self.assign(name, value, &word.written, word.span, &mut expander.state);
        }
        if let Some(program) = words.first().filter(|word| is_computed_name(word, &before)) {
            self.unreadable(program.span, "a computed program name");
        }
        if fields.is_empty() {
            // A bare redirect can print its file.
            self.searches.other_outputs += 1;
            let written = |word: &Word| Field::literal(&word.written).placed(word.span).argument();
            self.push_inert(
                CommandAccess {
                    words: assignments.iter().map(written).collect(),
                    ..CommandAccess::default()
                },
                span,
            );
            return expander.state.clone().into();
        }

        let written: Vec<String> = assignments.iter().map(|word| word.written.as_str().into()).collect();
        let run =
            Run { fields: &fields, assignments: &written, words, finds_functions: true, in_shell: true };
        let with_assignments = expander.state.clone();
        let flow = self.run(run, with_assignments.clone());
        if assignments.is_empty() {
            return flow;
        }
        // The assignments end with the command, unless it is one that can itself assign.
        let may_persist =
            with_assignments.function(&fields[0].value).is_some() || may_keep_assignments(&fields[0].value);
        flow.map(|mut after| {
            if may_persist {
                after.merge_variables(&before);
                return after;
            }
            for name in assignments.iter().filter_map(|word| Some(&word.assigns.as_ref()?.name)) {
                after.restore(name, &before);
            }
            after.with_hazards_of(&before)
        })
    }

    pub(crate) fn run(&mut self, run: Run<'_>, state: State) -> Flow {
        let Some((program, arguments)) = run.fields.split_first() else { return state.into() };
        self.searches.other_outputs += 1;
        self.note_tracing(program, arguments);
        // The judge spells the command once with each assignment.
        let length: usize = run.fields.iter().map(|field| field.value.len() + 1).sum();
        if !self.budget.spend(run.assignments.len() * length / 2) {
            return state.into();
        }
        if program.shape != Shape::Literal {
            return self.computed_program(run, program, state);
        }
        let Some(function) = state.function(&program.value).filter(|_| run.finds_functions).cloned() else {
            return self.builtin(run, &state).unwrap_or_else(|| self.program(run, state));
        };
        self.push_inert(
            CommandAccess { hazards: Vec::new(), ..run.access(Standing::Incidental, &state) },
            run.span(),
        );
        let called = self.call_function(&function.bodies, arguments, &state);
        if function.certain && !SPECIAL_BUILTINS.contains(&program.value.as_str()) {
            called
        } else {
            called.merged(&self.run(Run { finds_functions: false, ..run }, state))
        }
    }

    fn computed_program(&mut self, run: Run<'_>, program: &Field, mut state: State) -> Flow {
        self.unreadable(program.span, "a computed program name");
        self.program(run, state.clone());
        // It may be nothing, or a wrapper; or a glob, whose matches are known.
        self.tentatively(|walker| {
            if program.is_wholly_computed() && walker.budget.depth() < 4 {
                walker.nested(state.clone(), |walker, state| {
                    walker.run(Run { fields: &run.fields[1..], words: &[], ..run }, state)
                });
            }
            for name in walker.glob_matches(program, &state.cwd[0], state.glob).into_iter().take(64) {
                let fields = [&[Field::literal(name).placed(program.span)], &run.fields[1..]].concat();
                walker.nested(state.clone(), |walker, state| walker.run(Run::program(&fields), state));
            }
        });
        state.forget_variables();
        state.into()
    }

    /// A command that is neither a function nor a builtin with effects of its own.
    pub(crate) fn program(&mut self, run: Run<'_>, state: State) -> Flow {
        self.programs.read(self, run, state)
    }
}

/// Even a variable whose value is known makes a program name computed. The home and working folders do not.
fn is_computed_name(word: &Word, state: &State) -> bool {
    word.parts.iter().any(|part| match part {
        Part::Parameter(parameter) => {
            !matches!(parameter.name.as_str(), "HOME" | "PWD" | "@")
                || (parameter.name != "@" && state.get(&parameter.name).is_some())
        }
        Part::Substitution { .. } => !word.written.contains("$(pwd)/"),
        _ => false,
    })
}

/// Whether `NAME=value builtin` can leave `NAME` changed.
fn may_keep_assignments(name: &str) -> bool {
    ["eval", "source", ".", "export", "declare", "typeset", "local", "readonly", ":", "command", "builtin"]
        .contains(&name)
}
