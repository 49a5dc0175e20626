//! Programs that run a command on words found at run time: `find`, `fd`, `xargs` and `parallel`.

use std::rc::Rc;

use ecow::eco_format;

use super::reader::CommandReader;
use super::roles;
use crate::files::Entry;
use crate::model::access::{Shape, UNKNOWN};
use crate::model::limits::WORK_PER_WORD;
use crate::programs::{Invocation, Mark, Role, Used, is_spare_name, lookup};
use crate::read::shell::{ChildShell, Field, Flow, Input, Run, State, joined, span_of};
use crate::text::path_text;

const FD_PLACEHOLDERS: [&str; 5] = ["{}", "{/}", "{//}", "{.}", "{/.}"];
const PARALLEL_PLACEHOLDERS: [&str; 11] =
    ["{}", "{.}", "{/}", "{//}", "{/.}", "{#}", "{%}", "{1}", "{2}", "{3}", "{4}"];
/// Past this many combinations, the words that `parallel` supplies are taken as unknown.
const MAX_COMBINATIONS: usize = 256;

impl CommandReader<'_, '_> {
    /// Reads what `find` or `fd` does to the files that it finds.
    pub(super) fn finder(&mut self, fields: &[Field], invocation: &Invocation<'_>, state: &State) {
        let starts = roles::search_starts(fields, invocation, self.shell.settings);
        let mut chosen = self.chosen_files(fields, invocation, &starts, state);
        if invocation.finds_every_file() {
            chosen.extend(starts.iter().cloned());
        }
        if invocation.has(Mark::EditsOperands) {
            self.named_files(&chosen, Role::Remove, state);
            let removed: Vec<(usize, Role)> = (0..starts.len()).map(|at| (at, Role::Remove)).collect();
            self.note_losses(&starts, &removed, None, state);
        }
        let earlier = std::mem::replace(&mut self.shell.listed, chosen);
        self.found_commands(fields, invocation, &starts, state);
        let chosen = std::mem::replace(&mut self.shell.listed, earlier);
        self.shell.listed.extend(chosen);
    }

    /// Reads each `-exec`. `starts` are the folders that are searched.
    fn found_commands(
        &mut self,
        fields: &[Field],
        invocation: &Invocation<'_>,
        starts: &[Field],
        state: &State,
    ) {
        let is_find = invocation.is_find();
        if is_find && may_hide_action(fields, invocation) {
            self.shell.unreadable(span_of(fields), "a computed word that could be an action of find");
        }
        for used in invocation.options().filter(|used| used.role() == Some(Role::Command)) {
            let Some(word) = used.value else { continue };
            let mut template: Vec<Field> = fields[word.at..used.end].to_vec();
            template[0] = template[0].with_value(invocation.text(word));
            template.pop_if(|last| last.value == ";" || (is_find && last.value == "+"));
            let placeholders = if is_find { &FD_PLACEHOLDERS[..1] } else { &FD_PLACEHOLDERS[..] };
            let has_placeholder = |word: &Field| placeholders.iter().any(|it| word.value.contains(it));
            if !is_find && !template.iter().any(has_placeholder) {
                template.push(Field::literal("{}").placed(fields[used.end - 1].span));
            }
            let spare_end =
                is_find.then(|| end_of_spare_files(fields, invocation, used, &template)).flatten();
            if spare_end.is_some() {
                self.named_files(&self.shell.listed.clone(), Role::Remove, state);
            }
            for start in starts {
                if self.shell.budget.has_stopped() {
                    return;
                }
                let mut state = state.clone();
                let mut results = self.results_below(start, &state);
                if used.is(Mark::RunsBesideResult) {
                    state.cwd = Rc::new(vec![path_text::join(
                        self.shell.resolver.platform(),
                        &state.cwd[0],
                        &results[0].value,
                    )]);
                    results = self.results_below(&Field::literal("."), &state);
                }
                results[0].value.push_str(spare_end.as_deref().unwrap_or_default());
                let holes: usize = template.iter().map(|word| word.value.matches('{').count()).sum();
                for result in &results {
                    if !self.shell.budget.spend(holes.saturating_mul(result.value.len())) {
                        return;
                    }
                    let fill = |word: &Field| word.filled(placeholders, result);
                    let command: Vec<Field> = template.iter().map(fill).collect();
                    self.nested(state.clone(), |reader, state| reader.supplied_command(&command, state));
                }
            }
        }
    }

    /// What a search from `start` can yield: something below it, or itself if it is no folder.
    fn results_below(&self, start: &Field, state: &State) -> Vec<Field> {
        let folder = if start.value.starts_with([UNKNOWN, '*', '?']) {
            path_text::child(".", &start.value).into()
        } else {
            start.value.clone()
        };
        let below = Field {
            value: path_text::child(&folder, "\0").into(),
            shape: Shape::Word,
            glob: None,
            ..start.clone()
        };
        let entry = &self
            .shell
            .resolver
            .resolve(&path_text::join(self.shell.resolver.platform(), &state.cwd[0], &start.value))
            .entry;
        let itself = (!start.is_computed()
            && !start.value.starts_with(['*', '?'])
            && !matches!(start.value.as_str(), "." | "./")
            && *entry != Entry::Folder)
            .then(|| start.clone());
        [below].into_iter().chain(itself).collect()
    }

    pub(super) fn xargs(
        &mut self,
        run: Run<'_>,
        invocation: &Invocation<'_>,
        command: &[Field],
        state: &State,
    ) {
        let end = run.fields[run.fields.len() - 1].span;
        let mut command =
            if command.is_empty() { vec![Field::literal("echo").placed(end)] } else { command.to_vec() };
        let mut appends = true;
        let mut placeholders = Vec::new();
        for used in invocation.options() {
            if used.role() == Some(Role::Placeholder) {
                placeholders = vec![used.value.map_or("{}", |word| invocation.text(word))];
                appends = false;
            }
            let one_at_a_time =
                used.name != "L" && used.value.is_some_and(|word| invocation.text(word) == "1");
            appends |= used.is(Mark::AppendsWords) && !one_at_a_time;
        }
        // Another source, or another delimiter, would give it other words than the listed names.
        let has_other_words = |used: &Used<'_>| {
            let splits_at_lines =
                || used.value.is_some_and(|word| matches!(invocation.text(word), "\\n" | "\n"));
            used.role() == Some(Role::Read) || (matches!(used.name, "d" | "delimiter") && !splits_at_lines())
        };
        let is_listed =
            matches!(self.shell.context.input, Input::Names) && !invocation.options().any(has_other_words);
        let has_no_words =
            self.shell.has_no_input() && !invocation.options().any(|used| used.role() == Some(Role::Read));
        let supplied = |shape| Field { is_listed, may_escape: !has_no_words, ..Field::unknown(shape) };
        for word in &mut command {
            *word = word.filled(&placeholders, &supplied(Shape::Word));
        }
        command.extend(appends.then(|| supplied(Shape::Words).placed(end)));
        self.with_input_listed(|reader| drop(reader.supplied_command(&command, state.clone())));
    }

    fn supplied_command(&mut self, command: &[Field], state: State) -> Flow {
        self.shell.budget.spend(command.iter().map(|word| word.value.len() + WORK_PER_WORD).sum());
        self.shell.context.input = Input::Pipe(None);
        self.shell.context.is_fed = false;
        self.shell.run(Run::program(command), state)
    }

    pub(super) fn parallel(
        &mut self,
        run: Run<'_>,
        invocation: &Invocation<'_>,
        operands: &[Field],
        state: &State,
    ) {
        let is_separator = |word: &Field| word.value.starts_with(":::");
        let (template, lists) =
            operands.split_at(operands.iter().position(is_separator).unwrap_or(operands.len()));
        let unknown = [Field::unknown(Shape::Word).placed(run.span())];
        let mut combinations = vec![Vec::new()];
        for list in lists.chunk_by(|_, next| !is_separator(next)) {
            let from_files = list[0].value.starts_with("::::");
            let is_known = !from_files && combinations.len() * (list.len() - 1) <= MAX_COMBINATIONS;
            let values = if is_known { &list[1..] } else { &unknown[..] };
            combinations = combinations
                .iter()
                .flat_map(|before| {
                    values.iter().map(move |value| [before, std::slice::from_ref(value)].concat())
                })
                .collect();
            self.shell
                .budget
                .spend(combinations.len() * combinations.first().map_or(0, Vec::len) * WORK_PER_WORD);
            if self.shell.budget.has_stopped() {
                return;
            }
        }
        if lists.is_empty() {
            combinations = vec![vec![Field::unknown(Shape::Words).placed(run.span())]];
        }
        let script = joined(template);
        if script.value.contains("{=") {
            self.shell.unreadable(script.span, "a computed script");
        }
        let own = invocation
            .options()
            .filter(|used| used.role() == Some(Role::Placeholder))
            .filter_map(|used| Some(invocation.text(used.value?)));
        let placeholders: Vec<&str> = own
            .last()
            .into_iter()
            .chain(PARALLEL_PLACEHOLDERS)
            .filter(|placeholder| !placeholder.is_empty() && script.value.contains(placeholder))
            .collect();
        let filled = placeholders
            .iter()
            .fold(script.value.clone(), |text, placeholder| text.replace(placeholder, "\"$@\""));
        let filled = if placeholders.is_empty() { eco_format!("{filled} \"$@\"") } else { filled };
        for arguments in &combinations {
            if self.shell.budget.has_stopped() {
                return;
            }
            self.shell.context.input = Input::Pipe(None);
            self.shell.context.is_fed = false;
            let inputs = joined(arguments);
            // Inside quotes, and among words that stay apart, an input becomes a part of an inner script.
            let has_inner_script = !placeholders.is_empty()
                && template.len() > 1
                && lookup(&template[0].value).is_some_and(|row| row.program.is_wrapper());
            if has_inner_script {
                let command: Vec<Field> =
                    template.iter().map(|word| word.filled(&placeholders, &inputs)).collect();
                self.supplied_command(&command, state.clone());
            } else if script.value.contains(['\'', '"']) && !placeholders.is_empty() {
                self.shell.child_script(
                    &script.filled(&placeholders, &inputs),
                    &[],
                    ChildShell::Users,
                    state,
                );
            }
            if invocation.has(Mark::BypassesShell) && placeholders.is_empty() {
                self.supplied_command(&[template, arguments].concat(), state.clone());
            } else if template.is_empty() {
                self.shell.child_script(&inputs, &[], ChildShell::Users, state);
            } else {
                self.shell.child_script(&script.with_value(&filled), arguments, ChildShell::Users, state);
            }
        }
    }
}

/// If `action` only removes files that a tool makes again: what follows the unknown part of their paths.
///
/// That is `/__pycache__` or `.pyc`. It lets `rm` be judged as `-delete` is.
fn end_of_spare_files(
    fields: &[Field],
    invocation: &Invocation<'_>,
    action: &Used<'_>,
    command: &[Field],
) -> Option<String> {
    let [program, options @ .., last] = command else { return None };
    let is_option = |word: &Field| word.value.starts_with('-') && !word.value.contains('{');
    let only_removes = program.value == "rm" && options.iter().all(is_option) && last.value == "{}";
    if !only_removes || fields.iter().any(|word| word.shape != Shape::Literal) {
        return None;
    }
    let globs = invocation.binding_globs(action.at);
    let glob = globs.into_iter().map(|glob| invocation.text(glob)).find(|glob| is_spare_name(glob))?;
    let end = glob.strip_prefix('*').map_or_else(|| format!("/{glob}"), str::to_owned);
    (!glob.contains('/') && !end.contains(['*', '?', '[', '\\'])).then_some(end)
}

/// Whether a computed word could start an `-exec` of `find`, or end one early. The first operand is taken
/// to be a folder.
fn may_hide_action(fields: &[Field], invocation: &Invocation<'_>) -> bool {
    let has_stray_end = invocation.operands().any(|at| matches!(fields[at].value.as_str(), ";" | "+"));
    let may_start = |word: &Field| word.is_wholly_computed() && (word.shape == Shape::Words || has_stray_end);
    let may_end = |used: &Used<'_>| {
        let mut rest = fields[used.at..used.end].iter().skip_while(|word| !word.is_wholly_computed());
        rest.any(|word| word.value.starts_with("-exec") || word.value.starts_with("-ok"))
    };
    invocation.operands().skip(1).any(|at| may_start(&fields[at]))
        || invocation.options().filter(|used| used.role() == Some(Role::Command)).any(may_end)
}
