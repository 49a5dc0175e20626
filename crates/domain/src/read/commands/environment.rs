//! What the variables in force do to a program: some name files, and some make a reader do more than read.

use super::reader::CommandReader;
use crate::model::access::{CommandAccess, Span, UNKNOWN};
use crate::model::effect::EffectKind;
use crate::model::limits::WORK_PER_WORD;
use crate::programs::{Invocation, Quirk, Role, is_harmless_variable, path_variable_role, steers_reader};
use crate::read::shell::{Field, Run, State, unknown_value};

impl CommandReader<'_, '_> {
    pub(super) fn environment(
        &mut self,
        run: Run<'_>,
        invocation: &Invocation<'_>,
        access: &mut CommandAccess,
        state: &State,
    ) {
        let is_reader = invocation.is_reader();
        if is_reader {
            let is_doubtful = |assignment: &mut String| !is_harmless_variable(name_in(assignment));
            access.hazards.extend(access.assignments.extract_if(.., is_doubtful));
        }
        for name in state.steering_variables() {
            if !self.shell.budget.spend(32 * WORK_PER_WORD) {
                return;
            }
            let is_noted = || access.hazards.iter().any(|hazard| name_in(hazard) == name);
            if (is_reader || invocation.is_git()) && steers_reader(name, invocation.is_git()) && !is_noted() {
                let prefix = access.assignments.iter().position(|assignment| name_in(assignment) == name);
                let written = prefix.map(|at| access.assignments.remove(at));
                access.hazards.push(written.unwrap_or_else(|| format!("{name}={UNKNOWN}")));
            }
            // Caches and build folders mean nothing to a program that only reads or prints.
            let fills_nothing = !invocation.is_git() && (is_reader || invocation.is_textual());
            match path_variable_role(name) {
                Some(Role::Fill) if fills_nothing => {}
                Some(Role::Fill)
                    if name.ends_with("TARGET_DIR") && invocation.has_quirk(Quirk::EmptiesItsFolder) =>
                {
                    self.variable_paths(name, Role::Remove, run.span(), state);
                    self.effect(EffectKind::Discard, &format!("${name}"), run.span());
                }
                Some(role) => self.variable_paths(name, role, run.span(), state),
                None => {}
            }
        }
    }

    fn variable_paths(&mut self, name: &str, role: Role, span: Span, state: &State) {
        let values = state.get(name).map_or_else(unknown_value, |values| values.concat());
        for value in values {
            // As in `GIT_TRACE=1`.
            let is_switch =
                value.value.parse::<u8>().is_ok() || matches!(value.value.as_str(), "true" | "false");
            // Scripts use this name for what `mktemp` gives them.
            let is_fresh_folder = name == "TMPDIR" && value.is_wholly_computed();
            if !is_switch && !is_fresh_folder {
                self.operand(&Field { span, ..value }, role, state);
            }
        }
    }
}

/// The variable of `NAME=value`, `NAME+=value` or `NAME[key]=value`.
fn name_in(assignment: &str) -> &str {
    assignment.split(['=', '+', '[']).next().unwrap_or(assignment)
}
