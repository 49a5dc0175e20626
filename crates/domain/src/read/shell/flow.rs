//! Control flow: which states each command can be reached in.

use std::rc::Rc;

use super::context::Input;
use super::field::Field;
use super::state::{Flow, MAX_FOLDERS, POSITIONAL, State};
use super::syntax::{Chain, Command, CommandKind, Condition, Pipeline, Script, Word};
use super::value::{Value, array, unknown_value};
use super::walker::Walker;
use super::{redirects, zsh};
use crate::model::access::{CommandAccess, NamedAccess, Span, Standing, Target, UNKNOWN};
use crate::model::effect::EffectKind;

/// After this many readings of a loop, whatever it still changes becomes unknown.
const PRECISE_ROUNDS: usize = 2;
const MAX_ROUNDS: usize = 5;

impl Walker<'_> {
    pub(super) fn script(&mut self, script: &[Chain], state: State) -> Flow {
        let mut flow = Flow::from(state);
        for chain in script {
            let before = flow.either();
            flow = self.chain(chain, before.clone());
            if chain.background {
                flow = before.into();
            }
        }
        flow
    }

    fn chain(&mut self, chain: &Chain, state: State) -> Flow {
        let mut flow: Option<Flow> = None;
        for (condition, pipeline) in &chain.links {
            if self.budget.has_stopped() {
                break;
            }
            flow = Some(match (flow, condition) {
                (None, _) => self.pipeline(pipeline, state.clone()),
                (Some(Flow { succeeded, failed }), Condition::OnSuccess) => {
                    let next = self.pipeline(pipeline, succeeded);
                    Flow { failed: failed.merged(&next.failed), ..next }
                }
                (Some(Flow { succeeded, failed }), Condition::OnFailure) => {
                    let next = self.pipeline(pipeline, failed);
                    Flow { succeeded: succeeded.merged(&next.succeeded), ..next }
                }
            });
        }
        flow.unwrap_or_else(|| state.into())
    }

    fn pipeline(&mut self, pipeline: &Pipeline, state: State) -> Flow {
        let context = self.context.clone();
        let earlier_listings = self.searches.listing_count();
        let earlier_outputs = self.searches.other_outputs;
        self.time_keyword(pipeline);
        let mut flow = Flow::from(state.clone());
        for (at, stage) in pipeline.stages.iter().enumerate() {
            self.context.is_captured = context.is_captured || at + 1 < pipeline.stages.len();
            if let Some(previous) = at.checked_sub(1) {
                let feeder = pipeline.stages[previous].span;
                self.context.piped_from =
                    Some(self.context.piped_from.map_or(feeder, |span| span.to(feeder)));
                self.context.is_fed = true;
                self.context.is_own_input = true;
                self.context.input = if self.searches.other_outputs == earlier_outputs {
                    Input::Names
                } else {
                    Input::Pipe(self.printed_by(&pipeline.stages[previous], &state).map(Rc::new))
                };
                self.searches.other_outputs = earlier_outputs;
            }
            flow = self.command(stage, state.clone());
        }
        self.context = context;
        if !self.context.is_captured && !self.context.writes_file {
            self.searches.forget_listings_after(earlier_listings);
        }
        if pipeline.stages.len() > 1 {
            // The last stage runs in this shell under zsh, and under `lastpipe`.
            flow = state.merged(&flow.either()).into();
        }
        if pipeline.negated { Flow { succeeded: flow.failed, failed: flow.succeeded } } else { flow }
    }

    fn time_keyword(&mut self, pipeline: &Pipeline) {
        let Some(keyword) = pipeline.timed.first() else { return };
        let inner = match pipeline.stages.first().map(|stage| &stage.kind) {
            Some(CommandKind::Simple { words, .. }) => words.as_slice(),
            _ => &[],
        };
        let as_written = |word: &Word| Field::literal(&word.written).placed(word.span).argument();
        let words = pipeline.timed.iter().chain(inner).map(as_written).collect();
        let command = CommandAccess { words, standing: Standing::Incidental, ..CommandAccess::default() };
        self.context.wrapper = Some(self.push_command(command, keyword.span));
    }

    pub(super) fn command(&mut self, command: &Command, mut state: State) -> Flow {
        if !self.budget.spend(state.take_work()) {
            return state.into();
        }
        let context = self.context.clone();
        let before = state.clone();
        if let CommandKind::Simple { assignments, words } = &command.kind {
            assignments.iter().chain(words).for_each(|word| self.word_effects(word, &mut state));
        }
        let opened = self.redirects(&command.redirects, &mut state);
        self.context.is_own_input = false;
        let flow = match &command.kind {
            CommandKind::Simple { assignments, words } => {
                self.simple(assignments, words, command.span, &state)
            }
            kind => self.nested(state, |walker, state| walker.compound(kind, command.span, state)),
        };
        if keeps_redirects(command) {
            self.has_lasting_redirect = true;
        } else {
            self.open_files.close(opened);
        }
        if self.context.writes_file {
            self.searches.keep_listings();
        }
        self.deferred.reach(&flow.succeeded);
        // A redirect that fails skips the command.
        let may_be_skipped = command.redirects.iter().any(redirects::may_fail);
        self.context = context;
        if may_be_skipped { Flow { failed: flow.failed.merged(&before), ..flow } } else { flow }
    }

    fn compound(&mut self, kind: &CommandKind, span: Span, mut state: State) -> Flow {
        match kind {
            CommandKind::Simple { .. } => state.into(),
            CommandKind::Group(script) => self.script(script, state),
            CommandKind::Subshell(script) => {
                self.script(script, state.clone());
                state.into()
            }
            CommandKind::Coprocess(command) => {
                self.context.input = Input::Pipe(None);
                self.context.is_own_input = true;
                self.command(command, state.clone());
                state.into()
            }
            CommandKind::If { branches, otherwise } => self.conditional(branches, otherwise, state),
            CommandKind::While { condition, body } => self.repeat(state, |walker, state| {
                let tested = walker.script(condition, state).either();
                walker.script(body, tested.clone()).either().merged(&tested)
            }),
            CommandKind::For { name, words, body } => {
                self.for_loop(name, words.as_deref(), body, span, state)
            }
            CommandKind::ArithmeticFor { header, body } => {
                self.arithmetic_command(header, &mut state);
                self.repeat(state, |walker, state| walker.script(body, state).either())
            }
            CommandKind::Case { subject, arms } => {
                self.word_effects(subject, &mut state);
                // An arm can fall through to the next, so each starts from all that came before.
                for (patterns, body) in arms {
                    patterns.iter().for_each(|pattern| self.word_effects(pattern, &mut state));
                    state = self.script(body, state.clone()).either().merged(&state);
                }
                state.into()
            }
            CommandKind::Function { name, body } => {
                if state.is_zsh() && zsh::is_hook(name) {
                    self.unreadable(span, "a function that zsh calls on its own");
                }
                state.define(name, body);
                self.deferred.define_function(body, &state);
                state.into()
            }
            CommandKind::Arithmetic(expression) => {
                self.arithmetic_command(expression, &mut state);
                self.push_inert(
                    CommandAccess {
                        words: vec![Field::literal(&expression.written).placed(span).argument()],
                        ..CommandAccess::default()
                    },
                    span,
                );
                state.into()
            }
            CommandKind::Test(words) => self.double_brackets(words, span, state),
        }
    }

    fn conditional(&mut self, branches: &[(Script, Script)], otherwise: &Script, mut state: State) -> Flow {
        let mut taken: Option<Flow> = None;
        for (condition, body) in branches {
            let tested = self.script(condition, state);
            let flow = self.script(body, tested.succeeded);
            taken = Some(taken.iter().fold(flow, Flow::merged));
            state = tested.failed;
        }
        taken.iter().fold(self.script(otherwise, state), Flow::merged)
    }

    fn for_loop(
        &mut self,
        name: &str,
        words: Option<&[Word]>,
        body: &Script,
        span: Span,
        mut state: State,
    ) -> Flow {
        words.into_iter().flatten().for_each(|word| self.word_effects(word, &mut state));
        let mut items = Vec::new();
        self.each_choice(&state, span, |_, expander| match words {
            Some(words) => words.iter().for_each(|word| expander.fields(word, &mut items)),
            None => items.append(&mut expander.variable(POSITIONAL)),
        });
        items.iter().for_each(|item| self.read_value(name, std::slice::from_ref(item), item.span, &state));
        let mut values: Vec<Value> = items.into_iter().map(|item| vec![item]).collect();
        if values.is_empty() {
            values.push(unknown_value());
        }
        // Otherwise the loop's own variable would always call for a second round.
        state.widen(name, values.iter().cloned());
        self.repeat(state, |walker, mut state| {
            state.assign(name, values.clone(), "");
            walker.script(body, state).either()
        })
    }

    /// Reads a loop's body until no round can start in a state that has not been read.
    fn repeat(&mut self, mut state: State, round: impl Fn(&mut Self, State) -> State) -> Flow {
        let outer_jumps = std::mem::take(&mut self.jumps.explicit);
        for count in 1..=MAX_ROUNDS {
            let after = round(self, state.clone());
            let mut next = self.jumps.explicit.merged_into(state.clone().merged(&after));
            let has_news = count == 1 && state.lacks_literals_of(&next);
            let settled = (state.covers(&next) && !has_news) || self.budget.has_stopped();
            if !settled && count >= PRECISE_ROUNDS {
                next.forget_variables();
            }
            if !settled && count >= PRECISE_ROUNDS && next.cwd != state.cwd {
                // A loop that keeps moving has no list of folders.
                let unknown = UNKNOWN.to_string();
                let kept =
                    state.cwd.iter().filter(|folder| **folder != unknown).take(MAX_FOLDERS - 1).cloned();
                next.cwd = Rc::new(kept.chain([unknown.clone()]).collect());
            }
            state = next;
            if settled {
                break;
            }
        }
        // A `break 2` or a `return` leaves the enclosing constructs too.
        self.jumps.explicit.add_all(&outer_jumps);
        state.into()
    }

    pub(super) fn call_function(
        &mut self,
        bodies: &[Rc<Command>],
        arguments: &[Field],
        caller: &State,
    ) -> Flow {
        let mut state = caller.clone();
        state.set(POSITIONAL, vec![array(arguments)]);
        // In zsh, `$0` is the name of the function.
        if state.is_zsh() {
            state.unset("0");
        }
        let mut after: Option<State> = None;
        for body in bodies {
            let recursions = self.call_stack.iter().filter(|active| Rc::ptr_eq(active, body)).count();
            let mut state = state.clone();
            if recursions > 0 {
                state.forget_variables();
            }
            // A function that pipes into itself doubles its processes until the machine stops.
            if recursions > 0 && self.context.piped_from.is_some() {
                let bomb = NamedAccess::effect(EffectKind::Destroy, "by a function that forks itself");
                self.push(Target::Named(bomb), body.span);
            }
            self.deferred.mark_called(body);
            let end = if recursions > 1 { state } else { self.function_body(body, state) };
            after = Some(after.iter().fold(end, State::merged));
        }
        let mut after = after.unwrap_or(state);
        // What the function assigned may have been local to it.
        after.merge_variables(caller);
        after.restore(POSITIONAL, caller);
        after.into()
    }

    pub(super) fn function_body(&mut self, body: &Rc<Command>, state: State) -> State {
        let outer_jumps = std::mem::take(&mut self.jumps.explicit);
        let was_in_function = std::mem::replace(&mut self.context.in_function, true);
        self.call_stack.push(Rc::clone(body));
        let end = self.command(body, state).either();
        self.call_stack.pop();
        self.context.in_function = was_in_function;
        std::mem::replace(&mut self.jumps.explicit, outer_jumps).merged_into(end)
    }
}

/// Whether it may be an `exec`, whose redirects outlast it.
fn keeps_redirects(command: &Command) -> bool {
    let CommandKind::Simple { words, .. } = &command.kind else { return false };
    words.last().is_some_and(|word| word.written == "exec")
}
