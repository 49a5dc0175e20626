//! Programs that wrap nothing, though their options and inline scripts may still run commands.

use super::operands::Operands;
use super::reader::CommandReader;
use super::roles;
use crate::files::Usage;
use crate::model::access::{Argument, CommandAccess, Direction, Reach, Shape, UNKNOWN};
use crate::model::limits::WORK_PER_WORD;
use crate::programs::{Invocation, Quirk, Role, Runs, ScriptAction, Used, WordRef, jq};
use crate::read::shell::{ChildShell, Field, Run, State};
use crate::text::Platform;

impl CommandReader<'_, '_> {
    pub(super) fn plain_program(
        &mut self,
        run: Run<'_>,
        invocation: &Invocation<'_>,
        mut access: CommandAccess,
        state: &State,
    ) {
        let inner = self.operands(run.fields, invocation, &mut access.words, Operands::All, state);
        self.environment(run, invocation, &mut access, &inner);
        let others = invocation.other_readings(state.option_order());
        // Only the usual reading says which words are paths, since an allow may match those as absolute.
        let mut spare_words = if others.readings.is_empty() { Vec::new() } else { access.words.clone() };
        let own = self.shell.push_command(access, run.span());
        self.shell.reveal_arguments(run.fields);
        let outer = self.shell.context.wrapper.replace(own);
        self.inner_commands(run.fields, invocation, &inner);
        for reading in &others.readings {
            if !self.shell.budget.spend(run.fields.iter().map(|word| word.value.len() + WORK_PER_WORD).sum())
            {
                break;
            }
            let inner = self.operands(run.fields, reading, &mut spare_words, Operands::All, state);
            self.inner_commands(run.fields, reading, &inner);
        }
        self.with_unset_variables(run, invocation, state);
        self.statements_on_input(run.fields, invocation);
        if others.readings.is_empty() && self.prints_listed_names(run.fields, invocation, &inner) {
            self.shell.searches.other_outputs = self.shell.searches.other_outputs.saturating_sub(1);
        }
        if others.are_cut_short {
            self.shell.unreadable(run.span(), "too many options that are not known");
        }
        self.shell.context.wrapper = outer;
    }

    /// A variable that is not set leaves an option bare, as in `-delete$unset`, or moves a script up a place.
    fn with_unset_variables(&mut self, run: Run<'_>, invocation: &Invocation<'_>, state: &State) {
        let Some(program) = invocation.program() else { return };
        let has_script = matches!(program.runs, Runs::Sed | Runs::Awk);
        let vanishes = |word: &Field| has_script && word.shape == Shape::Words && word.is_wholly_computed();
        let hides_option = |word: &Field| {
            let name = word.value.split('=').next().unwrap_or_default();
            word.shape >= Shape::Word
                && name.contains(UNKNOWN)
                && name.trim_start_matches(UNKNOWN).starts_with('-')
        };
        let (name, arguments) = run.fields.split_at(1);
        if !arguments.iter().any(|word| vanishes(word) || hides_option(word)) {
            return;
        }
        let emptied = |word: &Field| {
            if hides_option(word) { word.with_value(&word.value.replace("\0", "")) } else { word.clone() }
        };
        let fields: Vec<Field> = name
            .iter()
            .cloned()
            .chain(arguments.iter().filter(|word| !vanishes(word)).map(emptied))
            .collect();
        let reading = Invocation::parse(
            &self.shell.resolver.platform().program_name(&name[0].value),
            fields.iter().map(|word| word.value.as_str()),
        );
        let mut words: Vec<Argument> = fields.iter().map(Field::argument).collect();
        if self.shell.budget.spend(fields.iter().map(|word| word.value.len() + WORK_PER_WORD).sum()) {
            let inner = self.operands(&fields, &reading, &mut words, Operands::All, state);
            self.inner_commands(&fields, &reading, &inner);
        }
    }

    fn inner_commands(&mut self, fields: &[Field], invocation: &Invocation<'_>, state: &State) {
        self.note_search(fields, invocation, state);
        self.note_git_files(fields, invocation, state);
        self.option_scripts(fields, invocation, state);
        self.escaped_names(fields, invocation);
        self.expanded_names(fields, invocation);
        match invocation.program().map(|program| program.runs) {
            Some(Runs::Finder) => self.finder(fields, invocation, state),
            Some(Runs::Sed | Runs::Awk) => self.inline_script(fields, invocation, state),
            Some(Runs::Filter) => self.filter(fields, invocation),
            Some(Runs::EachAsScript) => {
                invocation.operands().for_each(|at| self.possible_script(&fields[at], state));
            }
            _ => self.search_filters(fields, invocation, state),
        }
    }

    fn escaped_names(&mut self, fields: &[Field], invocation: &Invocation<'_>) {
        if !invocation.has_quirk(Quirk::UndoesEscapes) || self.shell.resolver.platform() == Platform::Windows
        {
            return;
        }
        let names_file = |used: &&Used<'_>| matches!(used.role(), None | Some(Role::Folder | Role::Search));
        let values = invocation.options().filter(names_file).filter_map(|used| Some(used.value?.at));
        for at in invocation.operands().chain(values).filter(|at| fields[*at].value.contains('\\')) {
            self.shell.unreadable(fields[at].span, "a name with escapes, which tar undoes");
        }
    }

    fn expanded_names(&mut self, fields: &[Field], invocation: &Invocation<'_>) {
        if !invocation.has_quirk(Quirk::ExpandsGlobs) {
            return;
        }
        let is_upload = |used: &&Used<'_>| used.spec.is_some_and(|spec| spec.is_named("upload-file"));
        let uploads = invocation.options().filter(is_upload).filter_map(|used| Some(used.value?.at));
        let file_urls = (1..fields.len()).filter(|at| fields[*at].value.to_lowercase().starts_with("file:"));
        for at in uploads.chain(file_urls).filter(|at| fields[*at].value.contains(['{', '['])) {
            self.shell.unreadable(fields[at].span, "a name that curl expands");
        }
    }

    fn filter(&mut self, fields: &[Field], invocation: &Invocation<'_>) {
        let second = invocation
            .operands()
            .nth(1)
            .filter(|_| invocation.has_quirk(Quirk::FilterMayFollowVerb))
            .map(|at| WordRef { at, offset: 0 });
        for word in invocation.inline_scripts().chain(second) {
            if jq::loads_file(invocation.text(word)) {
                self.shell.unreadable(fields[word.at].span, "a filter that loads a file");
            }
        }
    }

    fn possible_script(&mut self, script: &Field, state: &State) {
        self.tentatively(|reader| reader.shell.child_script(script, &[], ChildShell::Sh, state));
    }

    fn inline_script(&mut self, fields: &[Field], invocation: &Invocation<'_>, state: &State) {
        let Some(script) = roles::inline_script(fields, invocation) else { return };
        for action in invocation.script_actions(&script.value) {
            match action {
                ScriptAction::Reads(file) => drop(self.operand(&script.with_value(file), Role::Read, state)),
                ScriptAction::Writes(file) => {
                    drop(self.operand(&script.with_value(file), Role::Write, state))
                }
                ScriptAction::Runs(Some(command)) => {
                    self.shell.child_script(&script.with_value(command), &[], ChildShell::Sh, state)
                }
                ScriptAction::MayRun(command) => self.possible_script(&script.with_value(command), state),
                ScriptAction::Runs(None) => {
                    self.shell.unreadable(script.span, "a sed script that runs computed text")
                }
                // The first meets a rule against all writing, and no other. The second may be any file.
                ScriptAction::Unknown | ScriptAction::WritesComputed => {
                    let shape = if action == ScriptAction::Unknown { Shape::Number } else { Shape::Word };
                    let somewhere = Field { span: script.span, ..Field::unknown(shape) };
                    let usage = Usage::new(Direction::Write, Reach::Entry);
                    self.shell.path(&somewhere, usage, UNKNOWN.encode_utf8(&mut [0; 4]), state.glob);
                }
            }
        }
    }
}
