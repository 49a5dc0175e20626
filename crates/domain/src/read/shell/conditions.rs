//! `test`, `[` and `[[`.

use super::field::Field;
use super::state::{Flow, State};
use super::syntax::Word;
use super::walker::Walker;
use crate::files::Usage;
use crate::model::access::{CommandAccess, Direction, Reach, Span};
use crate::programs::FileUse;

const FILE_TESTS: [&str; 15] =
    ["-e", "-f", "-d", "-r", "-w", "-x", "-s", "-L", "-h", "-b", "-c", "-p", "-S", "-O", "-G"];
const ARITHMETIC_TESTS: [&str; 6] = ["-eq", "-ne", "-lt", "-le", "-gt", "-ge"];

impl Walker<'_> {
    pub(super) fn double_brackets(&mut self, words: &[Word], span: Span, mut state: State) -> Flow {
        words.iter().for_each(|word| self.word_effects(word, &mut state));
        let mut after = state.clone();
        self.each_choice(&state, span, |walker, expander| {
            let operand = |word: &Word| Field {
                written: word.written.as_str().into(),
                span: word.span,
                ..expander.whole(&word.parts, true)
            };
            let operands: Vec<Field> = words.iter().map(operand).collect();
            operands.iter().for_each(|operand| walker.note_subscript(operand));
            let mut tested = expander.state.clone();
            walker.test_operands(&operands, true, &mut tested);
            if tested.is_zsh() {
                walker.zsh_test_operands(&operands, &mut tested);
            }
            after.merge_variables(&tested);
            let [open, close] = ["[[", "]]"].map(|bracket| Field::literal(bracket).placed(span));
            let words = [&open].into_iter().chain(&operands).chain([&close]).map(Field::argument).collect();
            walker.push_inert(CommandAccess { words, ..CommandAccess::default() }, span);
        });
        after.into()
    }

    /// Only `[[` `evaluates` the sides of a comparison as arithmetic.
    pub(super) fn test_operands(&mut self, operands: &[Field], evaluates: bool, state: &mut State) {
        for (at, pair) in operands.windows(2).enumerate() {
            let operator = pair[0].value.as_str();
            if FILE_TESTS.contains(&operator) {
                self.context.file_use = FileUse::Tested;
                self.path(&pair[1], Usage::new(Direction::Read, Reach::Entry), &state.cwd[0], state.glob);
                self.context.file_use = FileUse::Opened;
            } else if operator == "-v" || pair[0].is_wholly_computed() && !evaluates {
                if pair[1].value.contains('[') || (operator == "-v" && pair[1].is_computed()) {
                    self.deferred.note_evaluation();
                }
            } else if evaluates && ARITHMETIC_TESTS.contains(&operator) {
                operands
                    .get(at.wrapping_sub(1))
                    .into_iter()
                    .chain([&pair[1]])
                    .for_each(|side| self.evaluate_arithmetic(side, state));
            }
        }
    }
}
