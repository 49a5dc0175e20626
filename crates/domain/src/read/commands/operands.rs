//! The files that a program's operands and options name.

use std::rc::Rc;

use super::copies::copies_template;
use super::reader::CommandReader;
use super::roles;
use crate::files::Usage;
use crate::model::access::{Argument, Certainty, Direction, Reach, Shape, UNKNOWN};
use crate::programs::filters::after_colons;
use crate::programs::mounts::mounted;
use crate::programs::{FileUse, Invocation, Mark, Quirk, Role, Runs, Syntax, WordRef};
use crate::read::shell::{Field, Input, Location, State, spell_path};
use crate::text::file_url_path;

/// Which operands are the program's own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operands {
    All,
    /// Those before the command that it wraps.
    Leading,
}

impl CommandReader<'_, '_> {
    /// Judges the files in `fields`, and returns the state that the program works in.
    pub(super) fn operands(
        &mut self,
        fields: &[Field],
        invocation: &Invocation<'_>,
        words: &mut [Argument],
        own: Operands,
        state: &State,
    ) -> State {
        let program = invocation.program();
        let (inside, mut destination) = self.option_values(fields, invocation, words, state);
        let mut roles = roles::operand_roles(fields, invocation, self.shell.settings);
        if own == Operands::Leading {
            roles.truncate(
                program
                    .filter(|program| program.runs != Runs::Shell)
                    .map_or(0, |program| program.leading.len()),
            );
        }
        self.shell.context.file_use = roles::file_use(fields, invocation);
        self.shell.context.copies_template = copies_template(fields, invocation, &roles);
        for &(at, role) in &roles {
            let located = self.operand_of(invocation, &fields[at], role, &inside);
            spell_path(&mut words[at], located);
            destination = if role == Role::Destination { Some(fields[at].clone()) } else { destination };
        }
        if own == Operands::All {
            self.spilled_words(fields, invocation, &roles, &inside);
        }
        if let Some(&(at, _)) = roles.first().filter(|_| invocation.has_quirk(Quirk::TakesRepository))
            && let Some(folder) = local_repository(&fields[at])
        {
            self.operand(&folder, Role::Search, &inside);
        }
        self.shell.context.file_use = FileUse::Opened;
        self.note_losses(fields, &roles, destination.as_ref(), &inside);
        if let Some(destination) = destination {
            let sources: Vec<&Field> = roles
                .iter()
                .filter(|(_, role)| *role != Role::Destination)
                .map(|(at, _)| &fields[*at])
                .collect();
            self.copies(&sources, &destination, invocation, &inside);
        }
        self.shell.context.copies_template = false;
        // Words supplied at run time may be none, and then the operand before them is the destination.
        let is_supplied = |at: usize| fields[at].shape == Shape::Words && fields[at].is_wholly_computed();
        if let [_, middle @ .., (last, Role::Destination)] = roles.as_slice()
            && is_supplied(*last)
            && let Some((before, _)) = middle.iter().rfind(|(at, _)| !is_supplied(*at))
        {
            self.operand(&fields[*before], Role::Destination, &inside);
        }
        if let Some(role) = roles::working_folder_role(
            invocation,
            &roles,
            inside.cwd[0] == self.shell.resolver.workspace.root,
        ) {
            self.operand(&Field::literal(".").placed(fields[0].span), role, &inside);
            for (at, _) in roles.iter().filter(|(_, its)| role == Role::Fill && *its == Role::Url) {
                self.download(&fields[*at], &inside);
            }
        }
        inside
    }

    /// A computed pattern or value that is not quoted may split, and so give the program a further file.
    fn spilled_words(
        &mut self,
        fields: &[Field],
        invocation: &Invocation<'_>,
        roles: &[(usize, Role)],
        state: &State,
    ) {
        let Some(program) = invocation.program() else { return };
        if matches!(program.rest, Role::Text | Role::Url | Role::Unknown | Role::Maybe(_)) {
            return;
        }
        let patterns =
            roles.iter().filter(|(_, role)| matches!(role, Role::Pattern | Role::Text)).map(|(at, _)| *at);
        let values = invocation.options().filter(|used| used.role() != Some(Role::Command));
        let mut words = patterns.chain(values.flat_map(|used| used.at..used.end)).map(|at| &fields[at]);
        if let Some(word) = words.find(|word| word.shape == Shape::Words && word.may_escape) {
            let spilled = Field {
                span: word.span,
                written: word.written.clone(),
                is_listed: word.is_listed,
                ..Field::unknown(Shape::Word)
            };
            self.operand(&spilled, program.rest, state);
        }
    }

    /// Judges the files that options name. Returns the state after `-C` and its kin, and the folder of `-t`.
    fn option_values(
        &mut self,
        fields: &[Field],
        invocation: &Invocation<'_>,
        words: &mut [Argument],
        state: &State,
    ) -> (State, Option<Field>) {
        let program = invocation.program();
        let declared = roles::declared_role(fields, invocation, self.shell.settings);
        let is_tar = program.is_some_and(|program| program.syntax == Syntax::Bundled);
        let mut inside = state.clone();
        let mut destination = None;
        for used in invocation.options() {
            if self.shell.budget.has_stopped() {
                break;
            }
            let attached = used.value.or_else(|| roles::attached_path(used, fields, invocation));
            let Some(word) = attached else { continue };
            let word = if used.role() == Some(Role::NamedFile) {
                WordRef { at: used.end - 1, offset: 0 }
            } else {
                word
            };
            let value = fields[word.at].with_value(invocation.text(word));
            let role = match used.role() {
                // Only another reading gives an unlisted option a word of its own.
                None if word.offset == 0 => Role::Maybe(Direction::Read),
                None => declared.unwrap_or_else(|| roles::unknown_option_role(program)),
                Some(Role::Archive) if invocation.has(Mark::CreatesArchive) => Role::Write,
                Some(Role::Folder) if is_tar && invocation.has(Mark::ExtractsArchive) => Role::Fill,
                Some(Role::Folder)
                    if is_tar
                        || (invocation.has(Mark::OnlyReads) && invocation.operands().next().is_none())
                        || program.is_some_and(|program| program.only_reads()) =>
                {
                    Role::Read
                }
                Some(role) => role,
            };
            let located =
                self.operand(&value, role, if role == Role::Write && is_tar { state } else { &inside });
            if word.offset == 0 {
                spell_path(&mut words[word.at], located);
            }
            match used.role() {
                Some(Role::Into) => destination = Some(value),
                Some(Role::Folder) => {
                    let mut folders = Vec::new();
                    self.shell.destinations(&value, &inside, &mut folders);
                    inside.cwd = Rc::new(folders.pop().into_iter().collect());
                    inside.unset("PWD");
                }
                _ => {}
            }
        }
        (inside, destination)
    }

    fn operand_of(
        &mut self,
        invocation: &Invocation<'_>,
        field: &Field,
        role: Role,
        state: &State,
    ) -> Option<Location> {
        let is_file = !matches!(role, Role::Text | Role::Pattern | Role::Url);
        if is_file && invocation.is_git() && !self.pathspec(field, role, state) {
            return None;
        }
        // Another reading takes scripts and patterns for files. One that is not there cannot be opened.
        let must_exist =
            is_file && !matches!(role, Role::Write | Role::Create | Role::Destination | Role::Fill);
        if must_exist && !invocation.is_usual_reading() && !self.shell.exists(field, state) {
            self.tentatively(|reader| drop(reader.operand(field, role, state)));
            return None;
        }
        self.operand(field, role, state)
    }

    /// Judges the files that `field` may name in `role`.
    pub(super) fn operand(&mut self, field: &Field, role: Role, state: &State) -> Option<Location> {
        if role == Role::NameList {
            let is_input = matches!(field.value.as_str(), "-" | "/dev/stdin");
            let is_listed = is_input && matches!(self.shell.context.input, Input::Names);
            let name = Field { is_listed, ..Field::unknown(Shape::Word).placed(field.span) };
            self.with_input_listed(|reader| drop(reader.operand(&name, Role::Search, state)));
        }
        self.listed_files(field, role, state);
        self.literal_operand(field, role, state)
    }

    /// As [`Self::operand`], without the files that an earlier command may supply.
    pub(super) fn literal_operand(&mut self, field: &Field, role: Role, state: &State) -> Option<Location> {
        let value = field.value.as_str();
        let (direction, reach) = match role {
            _ if value.is_empty() || value == "-" => return None,
            Role::Read | Role::Archive | Role::NamedFile | Role::NameList => (Direction::Read, Reach::Entry),
            Role::Search => (Direction::Read, Reach::Tree),
            Role::Write | Role::WriteFormatted => (Direction::Write, Reach::Entry),
            Role::Create => (Direction::Write, Reach::Creation),
            Role::ChangeExisting if !self.shell.exists(field, state) => return None,
            Role::Change | Role::ChangeExisting => (Direction::Both, Reach::Entry),
            Role::ChangeAll => (Direction::Both, Reach::Tree),
            Role::Remove => (Direction::Write, Reach::Removal),
            Role::Move => (Direction::Both, Reach::Removal),
            Role::Fill => (Direction::Write, Reach::Contents),
            Role::Folder => (Direction::Both, Reach::Contents),
            Role::Destination | Role::Into => {
                let usage =
                    Usage { certainty: Certainty::IfNamed, ..Usage::new(Direction::Write, Reach::Creation) };
                return self.shell.path(field, usage, &state.cwd[0], state.glob);
            }
            Role::Url => {
                return self.operand(&field.with_value(&file_url_path(value)?), Role::Read, state).and(None);
            }
            Role::Data => {
                let attached = attached_file(value)?;
                // A form's field may list several files, each in quotes.
                let listed = attached.split(',').map(|file| file.trim_matches('"'));
                for file in listed.filter(|file| *file != attached).chain([attached]) {
                    self.operand(&field.with_value(file), Role::Read, state);
                }
                return None;
            }
            Role::ReadList => {
                value
                    .split(':')
                    .for_each(|file| drop(self.operand(&field.with_value(file), Role::Read, state)));
                return None;
            }
            Role::LineRange => {
                let files: Vec<Field> = after_colons(value).map(|file| field.with_value(file)).collect();
                self.named_files(&files, Role::Read, state);
                return None;
            }
            Role::BackupName if value.contains('*') => {
                let backup = value.replace('*', UNKNOWN.encode_utf8(&mut [0; 4]));
                return self.operand(&field.with_value(&backup), Role::Write, state).and(None);
            }
            Role::Mount => {
                let (source, direction) = mounted(value)?;
                return self.shell.possible_path(&field.with_value(source), direction, true, state).and(None);
            }
            Role::Maybe(direction) => return self.shell.possible_path(field, direction, false, state),
            Role::Unknown => return self.shell.possible_path(field, Direction::Both, true, state),
            _ => return None,
        };
        let may_stray = direction.writes() && role != Role::Folder;
        self.shell.path(field, Usage { may_stray, ..Usage::new(direction, reach) }, &state.cwd[0], state.glob)
    }
}

/// The file in curl's `@file`, `name@file`, `name=@file` or `name=<file;type=text`.
fn attached_file(data: &str) -> Option<&str> {
    let (name, file) = data.split_once(['@', '<'])?;
    let is_text = name.contains([' ', '{', '"']) || (name.contains('=') && !name.ends_with('='));
    if is_text { None } else { file.split(';').next() }
}

/// The folder that git takes `word` for, unless it is a remote's name or an address.
fn local_repository(word: &Field) -> Option<Field> {
    if let Some(path) = file_url_path(&word.value) {
        return Some(word.with_value(&path));
    }
    let has_slash_first =
        word.value.split_once('/').is_some_and(|(start, _)| !start.contains([':', UNKNOWN]));
    (has_slash_first || word.value.starts_with('.')).then(|| word.clone())
}
