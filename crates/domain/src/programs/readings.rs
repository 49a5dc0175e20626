//! The other ways in which a program may read the same words.
//!
//! They differ where the table does not list an option, and where several programs go by one name.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::grammar::{Forks, Grammar};
use super::parser::Parser;
use super::{Invocation, Item, Syntax};

/// A command with more readings than this is unreadable.
const MAX_READINGS: usize = 32;

/// Where the environment lets a GNU program look for options.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum OptionOrder {
    Anywhere,
    /// `POSIXLY_CORRECT` may be set.
    MayEndAtOperand,
}

pub(crate) struct OtherReadings<'w> {
    pub readings: Vec<Invocation<'w>>,
    /// Whether some were left out, because there are too many.
    pub are_cut_short: bool,
}

impl<'w> Invocation<'w> {
    /// The readings besides this usual one. Most commands have none.
    pub(crate) fn other_readings(&self, order: OptionOrder) -> OtherReadings<'w> {
        let same_grammar = self.forks.next().map(|forks| (Grammar::Usual, forks));
        let grammars = self.other_grammars(order).into_iter().map(|grammar| (grammar, Forks::default()));
        let mut pending: VecDeque<_> = same_grammar.into_iter().chain(grammars).collect();
        let mut readings = Vec::new();
        while readings.len() + 1 < MAX_READINGS
            && let Some((grammar, forks)) = pending.pop_front()
        {
            let reading = Parser::parse(&self.name, self.words.clone(), grammar, forks);
            pending.extend(reading.forks.next().map(|forks| (grammar, forks)));
            readings.push(reading);
        }
        OtherReadings { readings, are_cut_short: !pending.is_empty() }
    }

    pub(crate) fn is_usual_reading(&self) -> bool {
        self.grammar == Grammar::Usual && self.forks.are_all_first()
    }

    /// The grammars under which these words would mean something else.
    fn other_grammars(&self, order: OptionOrder) -> SmallVec<[Grammar; 2]> {
        let mut grammars = SmallVec::new();
        let Some(row) = self.known else { return grammars };
        for (at, dialect) in row.program.dialects.iter().enumerate() {
            let differs_in_syntax = match dialect.syntax {
                Syntax::Ordered | Syntax::MostlyOrdered => self.has_option_after_operand(),
                Syntax::Detached => self.options().any(|used| !used.long && used.end == used.at + 1),
                _ => false,
            };
            if differs_in_syntax || self.options().any(|used| row.dialect_option(at, used.name).is_some()) {
                grammars.push(Grammar::Dialect(at));
            }
        }
        let obeys_posix = row.program.syntax == Syntax::Gnu && row.program.depth == 0;
        if order == OptionOrder::MayEndAtOperand && obeys_posix && self.has_option_after_operand() {
            grammars.push(Grammar::Posix);
        }
        grammars
    }

    fn has_option_after_operand(&self) -> bool {
        let mut from_first_operand = self.items.iter().skip_while(|item| !matches!(item, Item::Operand(_)));
        from_first_operand.any(|item| matches!(item, Item::Option(_)))
    }
}
