//! The reader of one command, which hands back to the shell whatever a program gives to one.

use crate::read::shell::{Flow, State, Walker};

pub(super) struct CommandReader<'w, 'a> {
    pub shell: &'w mut Walker<'a>,
}

impl<'a> CommandReader<'_, 'a> {
    /// As [`Walker::nested`].
    pub(super) fn nested(
        &mut self,
        state: State,
        read: impl FnOnce(&mut CommandReader<'_, 'a>, State) -> Flow,
    ) -> Flow {
        self.shell.nested(state, |shell, state| read(&mut CommandReader { shell }, state))
    }

    /// As [`Walker::tentatively`].
    pub(super) fn tentatively(&mut self, read: impl FnOnce(&mut CommandReader<'_, 'a>)) {
        self.shell.tentatively(|shell| read(&mut CommandReader { shell }));
    }
}
