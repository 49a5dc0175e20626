//! What a project's task does, as far as its name says.

use crate::model::access::{Argument, Shape};
use crate::model::assessment::Assessment;
use crate::model::effect::{EffectKind, EffectSet};

const BUILDING: &str = "assemble bench benchmark benchmarks biome build bundle check checks checkstyle \
    clippy compile cov coverage doc docs e2e eslint fmt format jar javadoc jest lint lints mypy package \
    prettier pytest ruff shellcheck spec spotless stylelint test tests tsc typecheck types unit unittest \
    validate verify vet vitest";

const PUBLISHING: &str = "deploy jib promote publish push redeploy release ship upload";

const DISCARDING: &str = "destroy drop nuke teardown terminate undeploy wipe";

/// The only other words that the name of a build may hold. Any word that is not known could be its real verb.
const QUALIFIERS: &str = "all android api app apps backend browser changed ci cjs cli client code common \
    component components core css debug dev dist esm fast fix frontend full go html integration ios java js \
    json kotlin lib libs linux local macos main markdown md mobile only packages py python quick race \
    report rs run rust scripts sdk server shared short slow smoke src staged strict style styles ts type ui \
    verbose wasm watch web windows worker workspace write yaml";

fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

pub(super) fn task(name: &Argument) -> Assessment {
    // Anything else may be a file, an assignment, or text that a recipe hands to a shell.
    let is_name = name.value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":-_#".contains(&byte));
    if name.shape != Shape::Literal || !is_name {
        return Assessment::unknown();
    }
    // In `:app:test` and `web#build`, what comes first names a part of the project.
    let has_module = name.value.starts_with(':') || name.value.contains('#');
    let separator = if name.value.contains('#') { '#' } else { ':' };
    let own_name = name.value.rsplit(separator).next().filter(|_| has_module).unwrap_or(&name.value);
    let words = words_in(own_name);
    let has = |list: &str| words.iter().any(|word| is_listed(list, word));
    // `build:prod` and `assembleRelease` name a profile.
    let is_profile = matches!(words[..], ["build" | "assemble" | "compile", profile]
        if is_listed("prod production release staging", profile));
    let is_known = |word: &&str| is_listed(BUILDING, word) || is_listed(QUALIFIERS, word);
    if is_profile || words == ["all"] || (has(BUILDING) && words.iter().all(is_known)) {
        Assessment::of(EffectKind::Build)
    } else if has(PUBLISHING) {
        Assessment::of(EffectSet::of(EffectKind::Execute) | EffectKind::Publish)
    } else if has(DISCARDING) || (has("db database") && has("reset")) {
        Assessment::of(EffectSet::of(EffectKind::Execute) | EffectKind::Discard)
    } else {
        Assessment::of(EffectKind::Execute)
    }
}

/// As in `tox -e py312,lint` and `nox -s tests`, where an option names the tasks.
pub(super) fn environments<'a>(lists: impl Iterator<Item = &'a str>) -> Assessment {
    let is_python = |name: &&str| {
        name.strip_prefix("py").is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let names = lists.flat_map(|list| list.split(',')).filter(|name| !is_python(name));
    let names: Vec<Argument> =
        names.map(|name| Argument { value: name.to_owned(), ..Argument::default() }).collect();
    tasks(names.iter())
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
