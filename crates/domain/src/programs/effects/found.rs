//! How much `find -delete` loses, by where it starts and what it chooses.

use super::conditions::Reading;
use super::removal::is_spare_name;
use super::{Assessment, Assessor};
use crate::access::{Argument, Shape};
use crate::effect::EffectKind;
use crate::programs::{Mark, Role, Used};

/// With any of these, a test does not have to hold of every file that is removed.
const OPERATORS: [&str; 10] = ["(", ")", "!", ",", "o", "or", "not", "exclude", "L", "follow"];

impl Assessor<'_> {
    pub(super) fn found_removal(&self, reading: &Reading<'_>) -> Assessment {
        let tests = binding_tests(reading);
        let chooses_by_name =
            tests.iter().any(|used| chosen_name(reading, used).is_some_and(|name| name != "*"));
        let chooses_spare = tests.iter().any(|used| chosen_name(reading, used).is_some_and(is_spare_name));

        let operands = reading.invocation.operands().map(|at| &reading.words[at]);
        let starts: Vec<&Argument> = operands.filter(|word| !is_operator(word)).collect();
        let mut assessment = Assessment::default();
        if starts.is_empty() {
            assessment.effects |= EffectKind::Discard;
        }
        for start in starts {
            let path = start.absolute.as_deref().unwrap_or(&start.value);
            let is_in_project = start.relative.is_some() || path == self.root;
            if start.shape <= Shape::Glob && (self.is_spare(path, start) || (chooses_spare && is_in_project))
            {
                assessment.effects |= EffectKind::Edit;
                continue;
            }
            assessment.effects |= EffectKind::Discard;
            if !chooses_by_name && (self.is_vital(path) || self.holds_history(path)) {
                assessment.effects |= EffectKind::Destroy;
            }
        }
        assessment
    }
}

fn is_operator(word: &Argument) -> bool {
    word.absolute.is_none() && OPERATORS[..4].contains(&word.value.as_str())
}

/// The tests that every removed file has passed: those before `-delete`, in an expression without operators.
fn binding_tests<'a>(reading: &'a Reading<'_>) -> Vec<&'a Used<'a>> {
    let invocation = reading.invocation;
    let has_operator = invocation.operands().any(|at| is_operator(&reading.words[at]))
        || invocation.options().any(|used| OPERATORS.contains(&used.name));
    if has_operator || reading.may_hide_option {
        return Vec::new();
    }
    invocation.options().take_while(|used| !used.is(Mark::EditsOperands)).collect()
}

fn chosen_name<'a>(reading: &Reading<'a>, used: &Used<'_>) -> Option<&'a str> {
    let word = used.value.filter(|_| matches!(used.role(), Some(Role::Glob | Role::AnyCaseGlob)))?;
    (reading.words[word.at].shape == Shape::Literal).then(|| reading.invocation.text(word))
}
