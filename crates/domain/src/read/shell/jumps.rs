//! The states in which the shell leaves a construct before its end.

use super::state::State;

/// The states at some jumps, merged. It is empty until there is one.
#[derive(Default)]
pub(super) struct JumpStates(Option<State>);

impl JumpStates {
    pub(super) fn add(&mut self, state: &State) {
        self.0 = Some(self.merged_into(state.clone()));
    }

    pub(super) fn add_all(&mut self, other: &Self) {
        if let Some(state) = &other.0 {
            self.add(state);
        }
    }

    /// What holds if the shell either reached `state` or jumped.
    pub(super) fn merged_into(&self, state: State) -> State {
        self.0.iter().fold(state, State::merged)
    }

    pub(crate) fn take(&mut self) -> Option<State> {
        self.0.take()
    }
}

#[derive(Default)]
pub(super) struct Jumps {
    /// At each `break`, `continue` and `return`.
    pub explicit: JumpStates,
    /// At each error after which bash skips the rest of the line and goes on.
    pub out_of_line: JumpStates,
}
