//! The names that a file must have for `find` to reach an action.

use super::{Invocation, Role, WordRef};

const OPERATOR_WORDS: [&str; 4] = ["(", ")", "!", ","];
/// With any of these, a test does not have to hold of every file that is acted on.
const LOOSENING_OPTIONS: [&str; 6] = ["o", "or", "not", "exclude", "L", "follow"];

impl Invocation<'_> {
    /// The globs that every file has matched before the action at `action_at`.
    ///
    /// There are none in an expression with operators. The caller must know that no computed word hides one.
    pub(crate) fn binding_globs(&self, action_at: usize) -> Vec<WordRef> {
        let has_operator = self.operands().any(|at| self.is_find_operator(at))
            || self.options().any(|used| LOOSENING_OPTIONS.contains(&used.name));
        if has_operator {
            return Vec::new();
        }
        self.options()
            .take_while(|used| used.at < action_at)
            .filter(|used| matches!(used.role(), Some(Role::Glob | Role::AnyCaseGlob)))
            .filter_map(|used| used.value)
            .collect()
    }

    pub(super) fn is_find_operator(&self, at: usize) -> bool {
        OPERATOR_WORDS.contains(&self.text(WordRef { at, offset: 0 }))
    }
}
