//! Commands that a launcher runs, as in `uv run pytest`, `pnpm exec tsc` and `python -m pip`.

use super::conditions::Reading;
use super::{Assessor, tasks};
use crate::model::assessment::Assessment;
use crate::model::effect::EffectKind;
use crate::programs::{Program, Risk, Row, lookup, table};

/// Launchers inside launchers are followed this far.
const MOST_LAUNCHERS: usize = 4;

impl Assessor<'_> {
    /// Anyone can publish a package under a name that its registry does not have yet.
    pub(super) fn fetch_and_launch(
        &self,
        reading: &Reading<'_>,
        start: Option<usize>,
        registry: &[Program],
        depth: usize,
    ) -> Assessment {
        let assessment = self.launch(reading, start, depth);
        let is_genuine = start.is_some_and(|at| is_among(registry, &reading.words[at].value));
        if is_genuine { assessment } else { assessment.into_code() }
    }

    /// A launcher prefers the project's own programs, so only a tool for development is taken to be itself.
    pub(super) fn launch(&self, reading: &Reading<'_>, start: Option<usize>, depth: usize) -> Assessment {
        let Some(start) = start else { return Assessment::unknown() };
        let inner = self.launched(reading, start, depth);
        let program = lookup(&reading.words[start].value);
        let is_tool = inner.effects.contains(EffectKind::Build) || program.is_some_and(is_development_tool);
        // An option that is not listed may take the word as its value.
        let is_sure_start = reading.invocation.options().all(|used| used.at > start || used.spec.is_some());
        if is_tool && is_sure_start { inner } else { inner.into_code() }
    }

    /// As in `pnpm tsc` and `pnpm test:unit`.
    pub(super) fn tool_or_task(
        &self,
        reading: &Reading<'_>,
        start: Option<usize>,
        depth: usize,
    ) -> Assessment {
        let Some(word) = start.map(|at| &reading.words[at]) else { return Assessment::unknown() };
        let task = tasks::task(word);
        if task.effects.contains(EffectKind::Execute) && lookup(&word.value).is_some() {
            return self.launch(reading, start, depth);
        }
        task
    }

    pub(super) fn module(&self, reading: &Reading<'_>, depth: usize) -> Assessment {
        let invocation = reading.invocation;
        let first_with_code = invocation.options().find(|used| matches!(used.name, "m" | "c"));
        let name = first_with_code.filter(|used| used.name == "m").and_then(|used| used.value);
        match name {
            Some(name) if name.offset == 0 && invocation.operands().all(|at| at > name.at) => {
                let inner = self.launched(reading, name.at, depth);
                if is_among(table::FROM_PYPI, &reading.words[name.at].value) {
                    inner
                } else {
                    inner.into_code()
                }
            }
            _ => Assessment::of(EffectKind::Execute),
        }
    }

    fn launched(&self, reading: &Reading<'_>, start: usize, depth: usize) -> Assessment {
        if depth >= MOST_LAUNCHERS {
            return Assessment::unknown();
        }
        let words = &reading.words[start..];
        let inner = self.words(words, &self.parse(words), depth + 1);
        Assessment { launched: Some(start + inner.launched.unwrap_or(0)), ..inner }
    }
}

pub(super) fn is_among(family: &[Program], name: &str) -> bool {
    lookup(name).is_some_and(|row| family.iter().any(|known| known.names == row.program.names))
}

fn is_development_tool(row: &Row) -> bool {
    let program = row.program;
    let develops = program.effects.contains("build") || program.effects.contains("install");
    !program.is_wrapper() && (program.risk == Risk::Interpreter || develops)
}
