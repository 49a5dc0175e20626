//! What a command substitution prints, where that is known.

use super::expand::Expander;
use super::field::Field;
use super::syntax::{Command, CommandKind, RedirectKind, Script};

impl Expander<'_> {
    pub(super) fn known_output(&mut self, script: &Script) -> Option<Field> {
        let [chain] = script.as_slice() else { return None };
        let [(_, pipeline)] = chain.links.as_slice() else { return None };
        if !self.state.hazards().is_empty() || chain.background || !pipeline.timed.is_empty() {
            return None;
        }
        if let [command] = pipeline.stages.as_slice()
            && let Some(text) = self.known_text(command)
        {
            return Some(text);
        }
        self.programs.output(self, &pipeline.stages)
    }

    /// What `$(pwd)` or `$(cat <<EOF ...)` prints. Agents pass most messages through the second.
    fn known_text(&mut self, command: &Command) -> Option<Field> {
        let CommandKind::Simple { assignments, words } = &command.kind else { return None };
        let [word] = words.as_slice() else { return None };
        let name =
            word.bare().filter(|name| assignments.is_empty() && self.state.function(name).is_none())?;
        match (name, command.redirects.as_slice()) {
            ("pwd", []) => Some(self.folder()),
            ("cat", [redirect]) if redirect.descriptor.is_none() => {
                let RedirectKind::HereDocument(body) = &redirect.kind else { return None };
                let text = self.whole(&body.get()?.parts, false);
                Some(text.with_value(text.value.trim_end_matches('\n')))
            }
            _ => None,
        }
    }
}
