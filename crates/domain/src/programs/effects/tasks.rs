//! What a project's task does, as far as its name says.

use crate::model::access::{Argument, Shape};
use crate::model::assessment::Assessment;
use crate::model::effect::{EffectKind, EffectSet};

const BUILDING: &str = "all assemble bench benchmark benchmarks biome build bundle check checks checkstyle \
    clippy compile cov coverage doc docs e2e eslint fmt format jar javadoc jest lint lints mypy package \
    prettier pytest ruff shellcheck spec spotless stylelint test tests tsc typecheck types unit unittest \
    validate verify vet vitest";

const PUBLISHING: &str = "deploy jib promote publish push release ship upload";

const DISCARDING: &str = "destroy drop nuke teardown wipe";

/// A name with one of these is about more than the project's own files, whatever else it holds.
const RISKY: &str = "apply aws cloud db delete destroy docker drop infra install k8s kill live migrate \
    migration migrations nuke prod production prune purge remote remove reset restart rm rollback seed \
    serve setup ssh stage staging start sudo sync teardown terraform uninstall wipe";

fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

pub(super) fn task(name: &Argument) -> Assessment {
    // Anything else may be a file, an assignment, or text that a recipe hands to a shell.
    let is_name = name.value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":-_#".contains(&byte));
    if name.shape != Shape::Literal || !is_name {
        return Assessment::unknown();
    }
    let words = words_in(&name.value);
    let has = |list: &str| words.iter().any(|word| is_listed(list, word));
    // `build:prod` and `assembleRelease` name a profile.
    let is_profile = matches!(words[..], ["build" | "assemble" | "compile", profile]
        if is_listed("prod production release staging", profile));
    if is_profile {
        Assessment::of(EffectKind::Build)
    } else if has(PUBLISHING) {
        Assessment::of(EffectSet::of(EffectKind::Execute) | EffectKind::Publish)
    } else if !has(BUILDING) && (has(DISCARDING) || (has("db database") && has("reset"))) {
        Assessment::of(EffectSet::of(EffectKind::Execute) | EffectKind::Discard)
    } else if has(BUILDING) && !has(RISKY) {
        Assessment::of(EffectKind::Build)
    } else {
        Assessment::of(EffectKind::Execute)
    }
}

/// With no name, a runner builds its default.
pub(super) fn tasks<'a>(names: impl Iterator<Item = &'a Argument>) -> Assessment {
    let mut assessment = Assessment::default();
    // `clean` removes only what a build makes, and a number belongs to `-j`.
    let matters = |name: &&Argument| name.value != "clean" && name.value.parse::<u16>().is_err();
    names.filter(matters).for_each(|name| assessment.add(task(name)));
    if assessment.effects.is_empty() && !assessment.is_open {
        assessment.effects |= EffectKind::Build;
    }
    assessment
}

/// The words of a name such as `test:unit`, `type-check` or `spotlessCheck`.
fn words_in(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for piece in name.split(|char: char| !char.is_ascii_alphanumeric()).filter(|piece| !piece.is_empty()) {
        let mut start = 0;
        for (at, pair) in piece.as_bytes().windows(2).enumerate() {
            if pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase() {
                words.push(&piece[start..=at]);
                start = at + 1;
            }
        }
        words.push(&piece[start..]);
    }
    words
}
