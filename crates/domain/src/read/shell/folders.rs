//! `cd`, `pushd` and `popd`.

use std::rc::Rc;

use super::field::Field;
use super::run::Run;
use super::state::{Flow, MAX_FOLDERS, State};
use super::walker::Walker;
use crate::files::{Entry, Usage};
use crate::model::access::{Direction, Reach, Shape, Standing, UNKNOWN};
use crate::text::path_text;

impl Walker<'_> {
    pub(super) fn change_folder(&mut self, run: Run<'_>, state: State) -> Flow {
        let builtin = Some(run.fields[0].value.as_str()).filter(|name| *name != "chdir").unwrap_or("cd");
        let is_option = |field: &&Field| field.value.len() > 1 && field.value.starts_with('-');
        let options = run.fields[1..].iter().take_while(is_option).count();
        let operands = &run.fields[1 + options..];
        let mut moved = state.clone();
        let unknown = || vec![Field::unknown(Shape::Word)];
        let remembered = |name: &str| {
            let values = state
                .get(name)?
                .iter()
                .map(|value| value.first().cloned().unwrap_or_else(|| Field::unknown(Shape::Word)));
            Some(values.collect::<Vec<_>>())
        };
        let is_stack_entry = |word: &Field| {
            word.value.strip_prefix(['+', '-']).is_some_and(|number| number.parse::<usize>().is_ok())
        };
        let rotates = match builtin {
            "cd" => state.is_zsh() && run.fields.iter().any(is_stack_entry),
            _ => options > 0 || operands.first().is_some_and(|first| first.value.starts_with('+')),
        };
        // In zsh, `cd old new` goes to the working folder with `old` replaced.
        let replaced = match operands {
            [old, new] if state.is_zsh() => Some(replaced_folder(&state.cwd[0], old, new)),
            _ => None,
        };
        if let Some(folder) = &replaced {
            self.path(folder, Usage::new(Direction::Read, Reach::Entry), &state.cwd[0], state.glob);
        }
        let targets: Vec<Field> = match (builtin, operands.first()) {
            _ if rotates => {
                let stacked = state.pushed.iter().flat_map(|folders| folders.iter());
                stacked.take(MAX_FOLDERS / 2).map(|folder| folder_field(folder)).chain(unknown()).collect()
            }
            _ if let Some(folder) = replaced => vec![folder],
            ("popd", _) => Rc::make_mut(&mut moved.pushed)
                .pop()
                .map_or_else(unknown, |top| top.iter().map(Field::literal).collect()),
            ("pushd", None) => unknown(),
            (_, None) => {
                remembered("HOME").unwrap_or_else(|| vec![Field::literal(&self.resolver.workspace.home)])
            }
            (_, Some(dash)) if dash.value == "-" => remembered("OLDPWD").unwrap_or_else(unknown),
            (_, Some(target)) => vec![target.clone()],
        };
        if operands.first().is_some_and(|first| first.value != "-") && !rotates {
            self.program(run, state.clone());
        } else {
            self.push_command(run.access(Standing::Ordinary, &state), run.span());
            for target in targets.iter().filter(|_| builtin == "cd" && operands.is_empty()) {
                self.path(
                    &target.clone().placed(run.span()),
                    Usage::new(Direction::Read, Reach::Entry),
                    &state.cwd[0],
                    state.glob,
                );
            }
        }

        let mut folders = Vec::new();
        let mut certain = operands.len() <= 1 && state.cwd.len() == 1;
        for target in &targets {
            certain &= self.destinations(target, &state, &mut folders);
        }
        if folders.len() > MAX_FOLDERS || state.cwd.len() >= MAX_FOLDERS {
            self.unreadable(run.span(), "too many folders that it could be in");
            folders.truncate(MAX_FOLDERS);
        }
        match builtin {
            _ if rotates || (builtin == "pushd" && operands.is_empty()) => moved.pushed = Rc::default(),
            "pushd" if moved.pushed.len() < MAX_FOLDERS => {
                Rc::make_mut(&mut moved.pushed).push(Rc::clone(&state.cwd))
            }
            "pushd" => moved.pushed = Rc::default(),
            _ => {}
        }
        moved.set("OLDPWD", state.cwd.iter().map(|folder| vec![folder_field(folder)]).collect());
        moved.unset("PWD");
        moved.cwd = Rc::new(folders);
        Flow { failed: if certain { moved.clone() } else { state }, succeeded: moved }
    }

    /// Adds the folders that `target` can lead to, and says whether the move is sure to succeed.
    pub(crate) fn destinations(&mut self, target: &Field, state: &State, folders: &mut Vec<String>) -> bool {
        let resolver = self.resolver;
        let platform = resolver.platform();
        let cwd = &state.cwd[0];
        let mut names = self.glob_matches(target, cwd, state.glob);
        let mut certain = names.len() <= 1;
        if names.is_empty() {
            names.push(target.value.as_str().into());
        }
        if state.get("CDPATH").is_some() && !matches!(target.value.split('/').next(), Some("" | "." | "..")) {
            names.push(format!("{UNKNOWN}/../{}", target.value));
        }
        for name in names {
            let joined = if name.starts_with(UNKNOWN) { name } else { path_text::join(platform, cwd, &name) };
            // Bash folds `..` as text first, and falls back to following links.
            let logical = path_text::fold_dots(platform, &joined);
            let physical = resolver.resolve(&joined);
            let removed = self.removed.may_include(platform, &physical.path);
            certain &= physical.entry == Entry::Folder && !removed;
            let differs = resolver.resolve(&logical).path != physical.path;
            for folder in [Some(logical), differs.then(|| physical.path.clone())].into_iter().flatten() {
                if !folders.contains(&folder) && folders.len() <= MAX_FOLDERS {
                    self.budget.spend(folder.len());
                    folders.push(folder);
                }
            }
        }
        certain
    }
}

fn replaced_folder(cwd: &str, old: &Field, new: &Field) -> Field {
    if old.shape != Shape::Literal || new.shape == Shape::Glob {
        return Field { span: new.span, ..Field::unknown(Shape::Word) };
    }
    Field { span: new.span, ..folder_field(&cwd.replacen(old.value.as_str(), &new.value, 1)) }
}

fn folder_field(folder: &str) -> Field {
    if folder.contains(UNKNOWN) {
        Field { value: folder.into(), ..Field::unknown(Shape::Word) }
    } else {
        Field::literal(folder)
    }
}
