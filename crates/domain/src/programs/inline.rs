//! The files and commands that an inline script of `sed` or `awk` names.

use super::grammar::Grammar;
use super::sed::Sed;
use super::{Invocation, Mark, Role, Runs, ScriptAction, Used, WordRef, awk};

impl Invocation<'_> {
    /// The pieces of its inline script, which the program joins with line breaks.
    pub(crate) fn inline_scripts(&self) -> impl Iterator<Item = WordRef> {
        let given =
            self.options().filter(|used| used.role() == Some(Role::Pattern)).filter_map(|used| used.value);
        let operand = if self.has(Mark::GivesPattern) { None } else { self.operands().next() };
        given.chain(operand.map(|at| WordRef { at, offset: 0 }))
    }

    /// What `script`, which is the text of [`Self::inline_scripts`], does.
    pub(crate) fn script_actions<'a>(&self, script: &'a str) -> Vec<ScriptAction<'a>> {
        match (self.program().map(|program| program.runs), self.grammar) {
            (Some(Runs::Awk), _) => awk::actions(script),
            (Some(Runs::Sed), Grammar::Dialect(_)) => Sed::Bsd.actions(script),
            (Some(Runs::Sed), _) => {
                let mut actions = Sed::Gnu.actions(script);
                actions.extend(Sed::Bsd.actions(script));
                actions
            }
            _ => Vec::new(),
        }
    }

    /// The word that BSD's `sed -i '' SCRIPT FILE` takes as its script, and GNU's as a file.
    pub(crate) fn script_after_suffix(&self) -> Option<usize> {
        self.program().filter(|program| program.runs == Runs::Sed && !self.has(Mark::GivesPattern))?;
        let mut operands = self.operands();
        let suffix = operands.next()?;
        let script = operands.next()?;
        let has_file = operands.next().is_some();
        let takes_suffix =
            |used: &Used<'_>| used.is(Mark::EditsOperands) && used.value.is_none() && used.end == suffix;
        (has_file && self.words[suffix].is_empty() && self.options().any(takes_suffix)).then_some(script)
    }
}
