//! The statements that a command gives to a database.

use super::Assessor;
use super::conditions::Reading;
use super::launch::is_among;
use crate::model::assessment::Assessment;
use crate::model::effect::{EffectKind, EffectSet};
use crate::programs::{Role, sql, table};
use crate::text::path_text;

/// A container or a service may be named as a client is, so several words are tried as the program.
const MOST_STARTS: usize = 4;

/// The values of the options that take SQL, and the words at `operands`.
pub(super) fn statements(reading: &Reading<'_>, operands: &[usize]) -> Assessment {
    let texts =
        reading.values_in(Role::Pattern).chain(operands.iter().map(|&at| reading.words[at].value.as_str()));
    let mut assessment = Assessment::default();
    texts.for_each(|text| assessment.add(sql::assess(text)));
    assessment.is_open |= assessment.effects.is_empty();
    assessment
}

impl Assessor<'_> {
    /// What a command destroys of a database from inside a container or another machine.
    ///
    /// Its files are not this machine's, so nothing else that it does there is judged.
    pub(super) fn elsewhere(&self, reading: &Reading<'_>) -> Assessment {
        let may_empty_database = |word: &str| {
            table::EMPTYING_DATABASES.iter().any(|rows| is_among(rows, path_text::file_name(word)))
        };
        let mut effects = EffectSet::EMPTY;
        let starts =
            (1..reading.words.len()).filter(|at| reading.words[*at].value.split(' ').any(may_empty_database));
        for at in starts.take(MOST_STARTS) {
            let word = &reading.words[at].value;
            // A word with spaces is a script for a shell there.
            let script: Vec<_> = word
                .split(' ')
                .skip_while(|it| !may_empty_database(it))
                .map(|it| self.argument(it))
                .collect();
            let words = if word.contains(' ') { &script } else { &reading.words[at..] };
            effects |= self.words(words, &self.parse(words), 1).effects;
            if word.contains(' ') {
                effects |= sql::changes(word);
            }
        }
        let destroys = effects.contains(EffectKind::Destroy);
        Assessment::of(if destroys { EffectKind::Destroy.into() } else { EffectSet::EMPTY })
    }
}
