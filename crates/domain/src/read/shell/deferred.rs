//! Code that runs at no place that the script shows, and is read once the script has been.

use std::collections::VecDeque;
use std::rc::Rc;

use ecow::EcoString;
use rustc_hash::FxHashSet;

use super::field::Field;
use super::state::State;
use super::syntax::{Command, Dialect};
use crate::model::access::Span;

/// One piece of code that is still to be read.
pub(super) enum DeferredCode {
    /// A function that the script never calls, with the state in which it was defined.
    Function { body: Rc<Command>, state: State },
    /// A trap's handler, with every state in which it can fire.
    Trap { script: Field, state: State },
    /// Text such as `a[$(cmd)]`, which runs `cmd` when arithmetic evaluates it.
    Subscript { text: String, span: Span, also_in_zsh: bool },
}

#[derive(Default)]
pub(super) struct Deferred {
    definitions: VecDeque<(Rc<Command>, State)>,
    /// The bodies that have been read. Holding each keeps its address from being used again.
    called: FxHashSet<*const Command>,
    kept_bodies: Vec<Rc<Command>>,
    traps: Vec<(Field, Dialect)>,
    known_traps: FxHashSet<(EcoString, Dialect)>,
    /// Every state since the first trap was set, merged.
    trap_state: Option<State>,
    subscripts: Vec<(String, Span)>,
    known_subscripts: FxHashSet<String>,
    evaluates_variables: bool,
    has_started_zsh: bool,
}

impl Deferred {
    pub(super) fn define_function(&mut self, body: &Rc<Command>, state: &State) {
        self.definitions.push_back((Rc::clone(body), state.clone()));
    }

    /// Notes that a function's body is being read, and says whether that is the first time.
    pub(super) fn mark_called(&mut self, body: &Rc<Command>) -> bool {
        let is_first = self.called.insert(Rc::as_ptr(body));
        if is_first {
            self.kept_bodies.push(Rc::clone(body));
        }
        is_first
    }

    pub(super) fn set_trap(&mut self, script: &Field, state: &State) {
        if self.known_traps.insert((script.value.clone(), state.dialect)) {
            self.traps.push((script.clone(), state.dialect));
        }
        self.trap_state.get_or_insert_with(|| state.before_exit());
    }

    /// Notes a state that the script reaches, since a trap can fire in it.
    pub(crate) fn reach(&mut self, state: &State) {
        self.trap_state = self.trap_state.take().map(|so_far| so_far.merged(&state.before_exit()));
    }

    pub(super) fn add_subscript(&mut self, text: &str, span: Span) {
        if self.known_subscripts.insert(text.to_owned()) {
            self.subscripts.push((text.to_owned(), span));
        }
    }

    /// Notes that the script evaluates some variable as arithmetic, which any subscript may have reached.
    pub(super) fn note_evaluation(&mut self) {
        self.evaluates_variables = true;
    }

    /// Notes that a zsh is started, in which any subscript may be evaluated.
    pub(super) fn note_zsh(&mut self) {
        self.has_started_zsh = true;
    }

    pub(super) fn take_next(&mut self) -> Option<DeferredCode> {
        while let Some((body, state)) = self.definitions.pop_front() {
            if self.mark_called(&body) {
                return Some(DeferredCode::Function { body, state });
            }
        }
        if let Some(state) = &self.trap_state
            && let Some((script, dialect)) = self.traps.pop()
        {
            return Some(DeferredCode::Trap { script, state: state.in_dialect(dialect) });
        }
        if !self.evaluates_variables {
            return None;
        }
        let (text, span) = self.subscripts.pop()?;
        Some(DeferredCode::Subscript { text, span, also_in_zsh: self.has_started_zsh })
    }
}
