//! How much `find -delete` loses, by where it starts and what it chooses.

use super::Assessor;
use super::conditions::Reading;
use super::removal::is_spare_name;
use crate::model::access::{Argument, Shape};
use crate::model::assessment::Assessment;
use crate::model::effect::EffectKind;
use crate::programs::{Mark, WordRef};

impl Assessor<'_> {
    pub(super) fn found_removal(&self, reading: &Reading<'_>) -> Assessment {
        let names = chosen_names(reading);
        let chooses_by_name = names.iter().any(|name| *name != "*");
        let chooses_spare = names.iter().any(|name| is_spare_name(name));

        let operands = reading.invocation.operands();
        let is_start =
            |at: &usize| reading.words[*at].absolute.is_some() || !reading.invocation.is_find_operator(*at);
        let starts: Vec<&Argument> = operands.filter(is_start).map(|at| &reading.words[at]).collect();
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

/// The globs that every removed file has matched, where they are spelled out.
fn chosen_names<'a>(reading: &Reading<'a>) -> Vec<&'a str> {
    let invocation = reading.invocation;
    if reading.may_hide_option {
        return Vec::new();
    }
    let deletion = invocation.options().find(|used| used.is(Mark::EditsOperands));
    let globs = invocation.binding_globs(deletion.map_or(reading.words.len(), |used| used.at));
    let is_spelled_out = |glob: &&WordRef| reading.words[glob.at].shape == Shape::Literal;
    globs.iter().filter(is_spelled_out).map(|glob| invocation.text(*glob)).collect()
}
