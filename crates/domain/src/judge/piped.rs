//! Judges a pipeline by the rules that are written across a pipe.

use super::loose::Loose;
use super::pipe_rule::{PipeRule, Stage};
use super::section::{Entry, Section};
use super::spelling::Spellings;
use super::{Judge, Part};
use crate::model::access::{Access, CommandAccess, Target};
use crate::text::pattern::pattern_matches;

/// Behind a longer pipeline than this, a refusal that fits its last command holds unread.
const MOST_FEEDERS: usize = 256;

impl Judge<'_> {
    /// The ask or deny across a pipe that the command ends, unless a later allow or catch-all cancels it.
    pub(super) fn refused_pipe<'s>(
        &self,
        section: &'s Section,
        part: &Part<'_>,
        spellings: &Spellings<'_>,
    ) -> Option<&'s Entry> {
        let input = spellings.command.piped_from?;
        let earlier = &self.call.accesses[..part.index];
        let is_in_input = |access: &Access| access.span.is_some_and(|span| input.covers(span));
        // What a function runs has a span of its own, but it follows the call.
        let feeders = || {
            earlier.iter().skip_while(|access| !is_in_input(access)).filter_map(|access| {
                match &access.target {
                    Target::Command(command) => Some(command),
                    _ => None,
                }
            })
        };
        let applies = |rule: &&PipeRule| {
            let entry = &section.entries[rule.position];
            let fits = |stage: &Stage, command: &CommandAccess| {
                self.stage_fits(stage, entry, &Spellings::new(command, self.call.resolver.platform()))
            };
            if !self.stage_fits(&rule.last, entry, spellings) {
                return false;
            }
            if feeders().nth(MOST_FEEDERS).is_some() {
                return entry.refuses();
            }
            let mut remaining = feeders();
            rule.feeders.iter().all(|stage| remaining.any(|command| fits(stage, command)))
        };
        let entry = &section.entries[section.pipes.iter().rev().find(applies)?.position];
        let is_cancelled =
            section.last_catch_all().is_some_and(|catch_all| catch_all.position > entry.position);
        (entry.refuses() && !is_cancelled).then_some(entry)
    }

    fn stage_fits(&self, stage: &Stage, entry: &Entry, spellings: &Spellings<'_>) -> bool {
        if !entry.refuses() {
            return spellings.exact.iter().any(|spelling| spelling.is_allowed_by(&stage.pattern));
        }
        spellings.exact.iter().any(|spelling| pattern_matches(&stage.pattern, &spelling.text))
            || Loose::new(spellings, &self.call.resolver.workspace.home).matches(&stage.loose, false)
    }
}
