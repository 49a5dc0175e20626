//! Gives each operand its role, from the program table and the user's `commandEffects`.

use crate::model::access::{Direction, Shape, UNKNOWN};
use crate::model::settings::{Effect, Settings};
use crate::programs::{
    FileUse, Invocation, Mark, Program, Risk, Role, Runs, ScriptAction, Syntax, Used, WordRef, WorkingFolder,
    is_system_program,
};
use crate::read::shell::{Field, joined};

/// The index and role of each operand.
pub(super) fn operand_roles(
    fields: &[Field],
    invocation: &Invocation<'_>,
    settings: &Settings,
) -> Vec<(usize, Role)> {
    let all = |role: Role| invocation.operands().map(|at| (at, role)).collect();
    if let Some(role) = declared_role(fields, invocation, settings) {
        return all(role);
    }
    let Some(program) = invocation
        .program()
        .filter(|_| is_system_program(&fields[0].value) || invocation.subcommands().next().is_some())
    else {
        return all(Role::Unknown);
    };
    let lacks_pattern = program.leading.first() == Some(&Role::Pattern) && !invocation.starts_with_pattern();
    let leading = if lacks_pattern { &[] } else { program.leading };
    let rest = rest_role(program, fields, invocation);
    let has_into = invocation.options().any(|used| used.role() == Some(Role::Into));
    let count = invocation.operands().count();
    let last = program.last.filter(|_| !has_into && count > leading.len() + 1);
    // The expression of `find` starts at its first test. Only bfs takes folders after that.
    let expression = invocation.options().find(|used| used.name.len() > 1).filter(|_| invocation.is_find());
    let bsd_script = invocation
        .script_after_suffix()
        .filter(|&at| fields[at].shape != Shape::Glob && !fields[at].value.starts_with(UNKNOWN));
    let role = |(index, at): (usize, usize)| {
        let value = fields[at].value.as_str();
        let is_remote = program.risk == Risk::Destructive
            && program.rest == Role::Search
            && value.split('/').next().is_some_and(|host| host.contains(':'));
        let is_operator = program.runs == Runs::Finder && invocation.is_find_operator(at);
        let direction = if rest == Role::Search { Direction::Read } else { Direction::Both };
        match leading.get(index) {
            _ if is_remote || is_operator => (at, Role::Text),
            _ if expression.is_some_and(|first| at > first.at) => (at, Role::Maybe(direction)),
            _ if bsd_script == Some(at) => (at, Role::ChangeExisting),
            Some(role) => (at, *role),
            None => (at, last.filter(|_| index + 1 == count).unwrap_or(rest)),
        }
    };
    invocation.operands().enumerate().map(role).collect()
}

fn rest_role(program: &Program, fields: &[Field], invocation: &Invocation<'_>) -> Role {
    let awk_does_more = || {
        inline_script(fields, invocation)
            .is_some_and(|script| invocation.script_actions(&script.value).contains(&ScriptAction::Unknown))
    };
    // A computed word could be the option that turns a reader into a writer.
    let could_edit = || {
        let could_be_option = |field: &Field| {
            field.shape >= Shape::Word
                && field.value.starts_with('-')
                && field.value.trim_start_matches('-').chars().all(|char| char == UNKNOWN)
        };
        program.runs == Runs::Sed && fields[1..invocation.options_end].iter().any(could_be_option)
    };
    match program.rest {
        _ if program.syntax == Syntax::Bundled && invocation.has(Mark::EditsOperands) => Role::Move,
        _ if invocation.has(Mark::CreatesArchive) => Role::Search,
        _ if invocation.has(Mark::ExtractsArchive) => Role::Write,
        Role::Unknown => Role::Unknown,
        _ if invocation.has(Mark::LeavesFilesAlone) => Role::Text,
        _ if invocation.has(Mark::EditsOperands) || could_edit() => Role::ChangeAll,
        Role::Text | Role::Url => program.rest,
        _ if invocation.has(Mark::OnlyReads) => Role::Search,
        _ if program.runs == Runs::Awk && awk_does_more() => Role::Maybe(Direction::Both),
        // After `--`, a word is no revision.
        Role::Maybe(Direction::Read) if invocation.operands().all(|at| at >= invocation.options_end) => {
            Role::Search
        }
        role => role,
    }
}

/// How the command uses the working folder although no word names it.
pub(super) fn working_folder_role(
    invocation: &Invocation<'_>,
    operands: &[(usize, Role)],
    is_root: bool,
) -> Option<Role> {
    let names_files =
        operands.iter().any(|(_, role)| !matches!(role, Role::Text | Role::Pattern | Role::Maybe(_)));
    let has_output = || {
        let is_output = |used: &Used<'_>| used.role() == Some(Role::Fill) || used.is(Mark::NamesResult);
        invocation.options().any(is_output) || operands.iter().any(|(_, role)| *role == Role::Fill)
    };
    match invocation.program()?.working_folder {
        _ if invocation.has(Mark::ExtractsArchive) => Some(Role::Fill),
        _ if invocation.has(Mark::LeavesFolderAlone) => None,
        here if here == WorkingFolder::Filled || invocation.has(Mark::FillsFolder) => {
            let has_source = !operands.is_empty() || invocation.options().any(|used| used.role().is_some());
            (has_source && !has_output()).then_some(Role::Fill)
        }
        _ if names_files => None,
        here if here == WorkingFolder::Changed || invocation.has(Mark::ChangesFolder) => {
            (!is_root).then_some(Role::Fill)
        }
        WorkingFolder::Unused if !invocation.has(Mark::Recurses) => None,
        _ if invocation.has(Mark::EditsOperands) => Some(Role::Fill),
        _ => (!is_root).then_some(Role::Search),
    }
}

/// The folders that a search starts from.
pub(super) fn search_starts(
    fields: &[Field],
    invocation: &Invocation<'_>,
    settings: &Settings,
) -> Vec<Field> {
    let mut roles = operand_roles(fields, invocation, settings);
    roles.retain(|(_, role)| !matches!(role, Role::Text | Role::Pattern));
    let mut starts: Vec<Field> = roles.iter().map(|(at, _)| fields[*at].clone()).collect();
    if roles.iter().all(|(_, role)| matches!(role, Role::Maybe(_))) {
        starts.push(Field::literal("."));
    }
    starts
}

/// The whole script of `sed` or `awk`.
pub(super) fn inline_script(fields: &[Field], invocation: &Invocation<'_>) -> Option<Field> {
    let piece = |word: WordRef| fields[word.at].with_value(invocation.text(word)).with_any_number();
    let pieces: Vec<Field> = invocation.inline_scripts().map(piece).collect();
    let lines: Vec<&str> = pieces.iter().map(|piece| piece.value.as_str()).collect();
    (!pieces.is_empty()).then(|| Field { value: lines.join("\n").into(), ..joined(&pieces) })
}

/// What the user has declared about this command. It never overrides the table for a reader or a wrapper.
pub(super) fn declared_role(
    fields: &[Field],
    invocation: &Invocation<'_>,
    settings: &Settings,
) -> Option<Role> {
    let mut entry = settings.command_effects.get(fields[0].value.as_str())?;
    if invocation.root.is_some_and(|root| {
        root.program.depth == 0 && (root.program.only_reads() || root.program.is_wrapper())
    }) {
        return None;
    }
    let (mut effect, mut stems) = (entry.effect, Vec::from_iter(&entry.unless_option));
    for word in &fields[1..] {
        let Some(deeper) = entry.subcommands.get(word.value.as_str()) else { break };
        (entry, effect) = (deeper, deeper.effect);
        stems.extend(&deeper.unless_option);
    }
    if fields[1..].iter().any(|word| stems.iter().any(|stem| cancels(word, stem))) {
        return None;
    }
    effect.map(|effect| match effect {
        Effect::NoFiles => Role::Text,
        Effect::Files(Direction::Both) => Role::Unknown,
        Effect::Files(Direction::Read) => Role::Search,
        Effect::Files(Direction::Write) => Role::Write,
    })
}

/// Whether `word` could be the option `stem`: whole, abbreviated, in a cluster or with a value.
fn cancels(word: &Field, stem: &str) -> bool {
    let given = word.value.split('=').next().unwrap_or_default();
    let name = stem.trim_start_matches('-');
    let could_be_option = word.shape > Shape::Number
        && (word.shape == Shape::Words || given.starts_with(['-', UNKNOWN, '*', '?']));
    could_be_option
        || match (given.strip_prefix("--"), given.strip_prefix('-')) {
            (Some(long), _) => {
                name.len() > 1 && !long.is_empty() && (name.starts_with(long) || long.starts_with(name))
            }
            (_, Some(cluster)) => {
                if name.len() == 1 {
                    cluster.contains(name)
                } else {
                    cluster.starts_with(name)
                }
            }
            _ => false,
        }
}

/// In `-vo/tmp/x`, the text after the first letter that the table lacks may be a path.
pub(super) fn attached_path(
    used: &Used<'_>,
    fields: &[Field],
    invocation: &Invocation<'_>,
) -> Option<WordRef> {
    if used.spec.is_some() || used.long {
        return None;
    }
    let (before, after) = fields[used.at].value.strip_prefix('-')?.split_once(used.name)?;
    let is_listed = |at: usize| {
        invocation.known.zip(before.get(at..=at)).is_some_and(|(row, letter)| row.option(letter).is_some())
    };
    let is_first = (0..before.len()).all(is_listed);
    let offset = 1 + before.len() + used.name.len() + usize::from(after.starts_with('='));
    (is_first && after.contains(['/', '.'])).then_some(WordRef { at: used.at, offset })
}

/// The role of the value in `--unknown=value`.
pub(super) fn unknown_option_role(program: Option<&Program>) -> Role {
    match program {
        Some(program) if program.rest == Role::Text && program.depth == 0 => Role::Text,
        Some(program) if program.only_reads() => Role::Maybe(Direction::Read),
        _ => Role::Maybe(Direction::Both),
    }
}

/// What the program does with the operands that it reads.
pub(super) fn file_use(fields: &[Field], invocation: &Invocation<'_>) -> FileUse {
    let is_known = is_system_program(&fields[0].value) && !invocation.has(Mark::ShowsContent);
    invocation.program().filter(|_| is_known).map_or(FileUse::Opened, |program| program.file_use)
}
