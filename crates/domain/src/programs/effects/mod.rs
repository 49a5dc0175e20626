//! Gives a command its effects, from the rows of the program table.

mod cases;
mod conditions;
mod declared;
mod found;
mod hosts;
mod launch;
#[cfg(test)]
mod page;
mod removal;
mod scripts;
mod statements;
mod tasks;

pub(crate) use removal::{is_spare_name, is_spare_path};

use super::grammar::Grammar;
use super::{Invocation, OptionOrder, Wrapping, is_system_program};
use crate::model::access::{Argument, CommandAccess, Shape, Standing};
use crate::model::assessment::Assessment;
use crate::model::effect::{EffectKind, EffectSet};
use crate::model::settings::Settings;
use crate::model::workspace::Workspace;
use crate::text::path_text;
use crate::text::pattern::{expand_home, is_catch_all, pattern_matches};

/// Assignments that change what runs, but give a build nothing that the project's own code does not have.
const HARMLESS_TO_BUILDS: [&str; 12] = [
    "PYTHONPATH=*",
    "NODE_PATH=*",
    "NODE_OPTIONS=--max-old-space-size=*",
    "NODE_OPTIONS=--experimental-vm-modules",
    "RUSTFLAGS=-D*",
    "RUSTFLAGS=-A*",
    "RUSTDOCFLAGS=-D*",
    "GOFLAGS=-mod=*",
    "CC=clang",
    "CC=gcc",
    "CXX=clang++",
    "CXX=g++",
];

/// Where commands are made, and what the user says of their own programs.
#[derive(Clone, Copy)]
pub(crate) struct Assessor<'a> {
    pub workspace: &'a Workspace,
    /// The project's root with its links resolved.
    pub root: &'a str,
    pub settings: &'a Settings,
}

impl Assessor<'_> {
    /// `invocation` is the usual reading of the command's words.
    pub(crate) fn assess(&self, command: &CommandAccess, invocation: &Invocation<'_>) -> Assessment {
        // A bare redirect, whose edit is an access of its own.
        if command.words.is_empty() {
            return Assessment::of(EffectKind::Inspect);
        }
        let wrapping =
            invocation.program().filter(|program| program.is_wrapper()).map(|program| program.wrapping);
        // What such a wrapper runs is a command of its own.
        if command.standing == Standing::Incidental && wrapping == Some(Wrapping::Transparent) {
            return Assessment::unknown();
        }
        // A slash in an assigned value does not make it a script.
        if command.standing == Standing::Incidental && is_assignment(&command.words[0].written) {
            return Assessment::unknown();
        }
        let mut assessment = self.words(&command.words, invocation, 0);
        let only_builds = assessment.effects.without(EffectKind::Execute) == EffectSet::of(EffectKind::Build);
        assessment.is_open |=
            !command.hazards.iter().all(|hazard| only_builds && is_harmless_to_builds(hazard));
        assessment
    }

    /// The effects that the words of a `bash` pattern have by themselves, through any wrapper that they name.
    pub(crate) fn of_pattern(&self, pattern: &str) -> EffectSet {
        let written = pattern.split_ascii_whitespace().skip_while(|word| word.contains('='));
        let words: Vec<Argument> =
            written.filter(|word| !is_catch_all(word)).map(|word| self.argument(word)).collect();
        let mut effects = EffectSet::EMPTY;
        let mut rest = &words[..];
        while !rest.is_empty() {
            let invocation = self.parse(rest);
            effects |= self.words(rest, &invocation, 0).effects;
            let Some(wrapper) = invocation.program().filter(|program| program.is_wrapper()) else { break };
            rest = invocation.operands().nth(wrapper.leading.len()).map_or(&[], |start| &rest[start..]);
        }
        effects
    }

    fn argument(&self, written: &str) -> Argument {
        let value = written.trim_matches(['"', '\'']);
        let path = expand_home(value, &self.workspace.home)
            .or_else(|| value.starts_with('/').then(|| value.to_owned()));
        Argument {
            written: written.to_owned(),
            value: value.to_owned(),
            absolute: path,
            ..Argument::default()
        }
    }

    fn parse<'w>(&self, words: &'w [Argument]) -> Invocation<'w> {
        let name =
            words.first().map(|word| self.workspace.platform.program_name(&word.value)).unwrap_or_default();
        Invocation::parse(&name, words.iter().map(|word| word.value.as_str()))
    }

    /// `depth` counts the launchers around the words.
    fn words(&self, words: &[Argument], invocation: &Invocation<'_>, depth: usize) -> Assessment {
        let Some(program) = words.first().filter(|program| program.shape == Shape::Literal) else {
            return Assessment::unknown();
        };
        let mut assessment = self.reading(words, invocation, depth);
        let others = invocation.other_readings(OptionOrder::Anywhere);
        assessment.is_open |= others.are_cut_short;
        for other in &others.readings {
            // That a flag might be taken for a value is far-fetched, so it adds effects but takes none away.
            let is_far_fetched = other.grammar == Grammar::Usual;
            let other = self.reading(words, other, depth);
            let is_other_command = is_far_fetched && other.is_open && other.effects.is_empty();
            assessment.add(Assessment {
                is_open: other.is_open && !is_other_command,
                hosts: Vec::new(),
                ..other
            });
        }
        if !is_system_program(&program.value) && !self.is_installed_tool(program, &assessment) {
            assessment = assessment.into_code();
        }
        declared::apply(self.settings, words, invocation, assessment)
    }

    /// Whether a program that is given with its folder is the tool that its name says.
    fn is_installed_tool(&self, program: &Argument, assessment: &Assessment) -> bool {
        let Some(path) = program.absolute.as_deref() else { return false };
        let written_folder = path_text::file_name(path_text::parent(&program.value));
        let is_in_bin = matches!(written_folder, "bin" | ".bin" | "shims");
        let is_build_wrapper = matches!(path_text::file_name(&program.value), "gradlew" | "mvnw");
        let is_in_home = path_text::below(self.workspace.platform, path, &self.workspace.home).is_some();
        // A virtual environment's programs are links that lead out of the project.
        let is_projects_own = program.relative.is_some()
            || (!program.value.starts_with('/') && path_text::climbs(&program.value) == 0);
        if is_projects_own {
            (is_in_bin || is_build_wrapper) && assessment.effects.contains(EffectKind::Build)
        } else {
            is_in_bin && (is_in_home || path.starts_with("/usr/") || path.starts_with("/opt/"))
        }
    }
}

fn is_assignment(written: &str) -> bool {
    written.split_once('=').is_some_and(|(name, _)| !name.contains('/'))
}

fn is_harmless_to_builds(hazard: &str) -> bool {
    let hazard = hazard.replace(['"', '\''], "");
    let value = hazard.split_once('=').map_or("", |(_, value)| value);
    let stays_in_project =
        value.split(':').all(|path| !path.starts_with(['/', '~']) && path_text::climbs(path) == 0);
    let is_one_setting = !value.contains(['$', '`']) && !value.contains(" -");
    stays_in_project
        && is_one_setting
        && HARMLESS_TO_BUILDS.iter().any(|known| pattern_matches(known, &hazard))
}
