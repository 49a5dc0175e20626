//! Programs that `PATH` finds where a confined program can write, as in `.venv/bin`. They are the project's code.

use std::sync::Arc;

use crate::files::{Entry, PathProbe, Resolved, Resolver};
use crate::model::access::{Access, CommandAccess, Target, UNKNOWN};
use crate::model::call::ToolCall;
use crate::model::search_path::SearchPath;
use crate::programs::lookup;
use crate::text::{Platform, path_text};

/// Most programs that work through a login start one of these.
const USUAL_HELPERS: [&str; 4] = ["git", "less", "sh", "ssh"];
const CHANGING_FOLDER: [&str; 3] = ["cd", "env", "pushd"];

/// Looks for the programs of one call as its shell would.
pub(crate) struct ProgramFinder<'a> {
    search_path: &'a SearchPath,
    call: &'a ToolCall,
    resolver: &'a Resolver<'a>,
    probe: &'a dyn PathProbe,
}

enum Found {
    Nowhere,
    /// At this path, which no confined program can change.
    Installed(String),
    Planted,
}

impl<'a> ProgramFinder<'a> {
    pub(crate) fn new(
        search_path: &'a SearchPath,
        call: &'a ToolCall,
        resolver: &'a Resolver<'a>,
        probe: &'a dyn PathProbe,
    ) -> Self {
        Self { search_path, call, resolver, probe }
    }

    /// Whether a confined program could have written the program of `command`, or its interpreter.
    pub(super) fn is_planted(&self, command: &CommandAccess, all: &[Arc<Access>]) -> bool {
        let Some(name) = command.words.first().map(|word| &word.value).filter(|it| !it.contains('/')) else {
            return false;
        };
        match self.find(name, all) {
            Found::Nowhere => false,
            Found::Planted => true,
            Found::Installed(path) => {
                let text = self.has_writable_folder().then(|| self.probe.small_text(&path)).flatten();
                text.as_deref().and_then(interpreter).is_some_and(|name| self.finds_planted(name, all))
            }
        }
    }

    /// The same for the programs that it starts in turn: its helpers, and plugins such as `docker-credential-x`.
    pub(super) fn starts_planted(&self, command: &CommandAccess, all: &[Arc<Access>]) -> bool {
        let Some(name) = command.program() else { return false };
        let own = lookup(name).map_or("", |row| row.program.starts);
        let is_plugin = |file: &str| file.strip_prefix(name).is_some_and(|rest| rest.starts_with('-'));
        let has_plugin = |folder: String| {
            self.is_writable(&self.resolver.resolve(&folder))
                && self.probe.list(&folder).iter().any(|file| is_plugin(file))
        };
        USUAL_HELPERS.into_iter().chain(own.split_ascii_whitespace()).any(|it| self.finds_planted(it, all))
            || self.folders().any(has_plugin)
    }

    fn finds_planted(&self, name: &str, all: &[Arc<Access>]) -> bool {
        matches!(self.find(name, all), Found::Planted)
    }

    fn find(&self, name: &str, all: &[Arc<Access>]) -> Found {
        let is_planted = |real: &Resolved| {
            (is_program(real) || all.iter().any(|it| may_make(it, &real.path))) && self.is_writable(real)
        };
        for (written, folder) in self.search_path.folders.iter().zip(self.folders()) {
            let in_folder = |folder: &str| self.resolver.resolve(&path_text::child(folder, name));
            let is_planted_below = |start: &str| {
                start.contains(UNKNOWN)
                    || is_planted(&in_folder(&path_text::join(Platform::Linux, start, written)))
            };
            let real = in_folder(&folder);
            // After a `cd`, a relative entry stands for another folder.
            if is_planted(&real) || (!written.starts_with('/') && entered_folders(all).any(is_planted_below))
            {
                return Found::Planted;
            } else if is_program(&real) {
                return Found::Installed(real.path.clone());
            }
        }
        Found::Nowhere
    }

    fn folders(&self) -> impl Iterator<Item = String> {
        let start = self.call.cwd.as_deref().unwrap_or(".");
        let cwd = path_text::join(Platform::Linux, &self.resolver.workspace.cwd, start);
        self.search_path.folders.iter().map(move |folder| path_text::join(Platform::Linux, &cwd, folder))
    }

    fn has_writable_folder(&self) -> bool {
        self.folders().any(|folder| self.is_writable(&self.resolver.resolve(&folder)))
    }

    /// A link on the way counts too, since it can be made to lead anywhere.
    fn is_writable(&self, real: &Resolved) -> bool {
        let home = self.resolver.resolve(&self.resolver.workspace.home);
        self.search_path.writable.iter().any(|folder| {
            let folder = self.resolver.resolve(folder);
            // The home folder stays hidden even if it lies in a temporary one.
            let is_hidden = |path: &str| holds(&folder.path, &home.path) && holds(&home.path, path);
            real.links.iter().chain([&real.path]).any(|path| holds(&folder.path, path) && !is_hidden(path))
        })
    }
}

fn holds(folder: &str, path: &str) -> bool {
    path_text::below(Platform::Linux, path, folder).is_some()
}

/// As in `cp tool .venv/bin/gh && gh pr view`.
fn may_make(access: &Access, program: &str) -> bool {
    let Target::Path(path) = &access.target else { return false };
    path.direction.writes()
        && match path.resolved.split_once([UNKNOWN, '*', '?', '[']) {
            Some((start, _)) => program.starts_with(start),
            None => holds(&path.resolved, program),
        }
}

fn is_program(real: &Resolved) -> bool {
    matches!(real.entry, Entry::File | Entry::Unknown)
}

fn entered_folders(all: &[Arc<Access>]) -> impl Iterator<Item = &str> {
    let commands = all.iter().filter_map(|access| match &access.target {
        Target::Command(command) if CHANGING_FOLDER.contains(&command.program()?) => Some(command),
        _ => None,
    });
    commands.flat_map(|command| &command.words).filter_map(|word| word.absolute.as_deref())
}

/// The program that a script's first line looks for on `PATH`, as in `#!/usr/bin/env node`.
fn interpreter(script: &str) -> Option<&str> {
    let mut words = script.strip_prefix("#!")?.lines().next()?.split_ascii_whitespace();
    words.next().filter(|program| path_text::file_name(program) == "env")?;
    words.find(|word| !word.starts_with('-') && !word.contains('='))
}
