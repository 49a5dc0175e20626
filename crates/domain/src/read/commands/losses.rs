//! Losses that no word of one command shows: they lie in its input, its variables or an earlier command.

use super::reader::CommandReader;
use crate::files::Entry;
use crate::model::access::{NamedAccess, Span, Target};
use crate::model::effect::EffectKind;
use crate::programs::{Invocation, Quirk, Role, is_spare_path, lookup, sql};
use crate::read::shell::{Field, State};
use crate::text::path_text;

/// Later moves are not remembered.
const MOST_MOVES: usize = 64;
/// Words of Redis and MongoDB, in lower case.
const EMPTYING: [&str; 4] = ["flushall", "flushdb", ".drop", ".deletemany"];

impl CommandReader<'_, '_> {
    /// A folder that is moved among temporary files, and then removed, is discarded.
    pub(super) fn note_losses(
        &mut self,
        fields: &[Field],
        roles: &[(usize, Role)],
        destination: Option<&Field>,
        state: &State,
    ) {
        let resolver = self.shell.resolver;
        let platform = resolver.platform();
        let resolve = |word: &Field| resolver.resolve(&path_text::join(platform, &state.cwd[0], &word.value));
        let holds = |folder: &str, path: &str| path_text::below(platform, path, folder).is_some();
        for &(at, role) in roles.iter().filter(|(_, role)| matches!(role, Role::Move | Role::Remove)) {
            let (word, moved) = (&fields[at], &self.shell.moved);
            if role == Role::Remove && moved.is_empty() {
                continue;
            }
            let real = resolve(word);
            let start = real.path.split(['*', '?', '[']).next().unwrap_or_default();
            let has_moved = moved.iter().any(|place| {
                holds(&real.path, place)
                    || holds(place, &real.path)
                    || (word.glob.is_some() && place.starts_with(start))
            });
            let is_spare = path_text::below(platform, &real.path, resolver.root()).is_none_or(is_spare_path);
            let is_work = !is_spare && (real.entry == Entry::Folder || word.glob.is_some());
            match destination {
                _ if role == Role::Remove && has_moved => {
                    self.effect(EffectKind::Discard, &word.value, word.span)
                }
                Some(place) if role == Role::Move && (is_work || has_moved) && moved.len() < MOST_MOVES => {
                    let folder = resolve(place);
                    let lands_inside = folder.entry == Entry::Folder && word.glob.is_none();
                    let name = if lands_inside { path_text::file_name(&real.path) } else { "" };
                    self.shell
                        .moved
                        .push(path_text::child(&folder.path, name).trim_end_matches('/').to_owned());
                }
                _ => {}
            }
        }
    }

    /// The statements that a client is fed, also where it runs in a container or on another machine.
    pub(super) fn statements_on_input(&mut self, fields: &[Field], invocation: &Invocation<'_>) {
        let Some(input) = self.shell.context.input.clone().into_text() else { return };
        let client = |word: &str| {
            let quirk = lookup(path_text::file_name(word))?.program.quirk?;
            matches!(quirk, Quirk::ReadsSql | Quirk::ReadsOwnCommands).then_some(quirk)
        };
        let mut words = fields.iter().flat_map(|word| word.value.split_ascii_whitespace());
        let effects = match (!invocation.is_reader()).then(|| words.find_map(client)).flatten() {
            Some(_) if !self.shell.budget.spend(input.value.len()) => return,
            Some(Quirk::ReadsSql) => sql::changes(&input.value),
            Some(_) if empties_database(&input.value) => EffectKind::Destroy.into(),
            _ => return,
        };
        for effect in effects.iter() {
            self.effect(effect, &format!("{:.100}", input.value.trim()), input.span);
        }
    }

    pub(super) fn effect(&mut self, effect: EffectKind, subject: &str, span: Span) {
        self.shell.push(Target::Named(NamedAccess::effect(effect, subject)), span);
    }
}

fn empties_database(commands: &str) -> bool {
    let commands = commands.to_lowercase();
    EMPTYING.iter().any(|word| commands.contains(word))
}
