//! A rule that is written across a pipe, such as `curl * | sh`, taken apart.

use ecow::EcoString;

use super::forms::loose_pattern;
use crate::text::pattern::is_catch_all;

#[derive(Debug)]
pub(super) struct PipeRule {
    /// The position of its entry in the section.
    pub position: usize,
    /// The commands that must feed the last one, in order, though others may stand between.
    pub feeders: Vec<Stage>,
    pub last: Stage,
}

#[derive(Debug)]
pub(super) struct Stage {
    pub pattern: EcoString,
    /// With any further arguments, and its paths as loose spellings write them.
    pub loose: EcoString,
}

impl PipeRule {
    /// `None` unless `pattern` has a command on each side of a single `|`.
    pub(super) fn parse(pattern: &str, position: usize, home: &str, root: &str) -> Option<Self> {
        if !pattern.contains('|') {
            return None;
        }
        let stage = |text: &str| {
            let text = text.trim_start_matches('&').trim();
            // In `curl * |* sh`, the star stands for spaces or a wrapper, and both are seen through.
            let text = text.strip_prefix("* ").filter(|rest| !rest.starts_with('-')).unwrap_or(text);
            let open_ended = if text.ends_with('*') { text.into() } else { ecow::eco_format!("{text} *") };
            (!text.is_empty())
                .then(|| Stage { pattern: text.into(), loose: loose_pattern(&open_ended, home, root) })
        };
        let mut feeders: Vec<Stage> = pattern.split('|').map(stage).collect::<Option<_>>()?;
        let last = feeders.pop()?;
        feeders.retain(|stage| !is_catch_all(&stage.pattern));
        Some(Self { position, feeders, last })
    }
}
