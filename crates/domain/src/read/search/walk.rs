//! Goes through the folders of a search as its program would, nearest first.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::glob::Truth;
use super::ignore::{IgnoreFile, Ignores, Ruling};
use super::selection::{Candidate, Fate};
use super::suspects::Suspects;
use super::{Filter, Hidden, Links, Search};
use crate::files::{BUILD_OUTPUT, DEPENDENCIES, Entry, Kind, Resolver};
use crate::text::path_text;

/// Matching a name against this many ignore rules costs about as much as listing it.
const RULES_PER_STEP: usize = 128;

/// Why a walk has not seen every file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Unfinished {
    TooLarge,
    UnknownEntry,
}

/// Something that the search opens, and that a refusal could match.
pub(super) struct Suspect {
    /// From the start.
    pub below: String,
    pub is_folder: bool,
}

struct Folder {
    /// From the start. It is empty or ends with a slash.
    below: String,
    /// With its links resolved.
    real: String,
    depth: usize,
    ignores: Ignores,
    /// Whether a refusal could match any file in it.
    is_suspect: bool,
    /// Whether the folders in it are passed over.
    is_shallow: bool,
    /// Whether the folders in it are noted when the search yields them.
    notes_folders: bool,
}

/// The walk from one start of a search.
pub(super) struct Walk<'a> {
    filter: &'a Filter,
    resolver: &'a Resolver<'a>,
    suspects: &'a Suspects,
    /// Each of these two is empty or ends with a slash.
    printed_start: String,
    relative_start: String,
    pending: VecDeque<Folder>,
    linked_folders: FxHashSet<String>,
    pub found: Vec<Suspect>,
    /// The outermost folders that it yields, if another command searches those.
    pub yielded_folders: Vec<String>,
    pub unfinished: Option<Unfinished>,
}

impl<'a> Walk<'a> {
    /// `None` if `start` is no folder.
    pub(super) fn new(
        search: &'a Search,
        start: &str,
        suspects: &'a Suspects,
        resolver: &'a Resolver<'a>,
    ) -> Option<Self> {
        let platform = resolver.platform();
        let absolute = path_text::join(platform, &search.cwd, start);
        let real = resolver.resolve(&absolute);
        if real.entry != Entry::Folder {
            return None;
        }
        let relative = path_text::below(platform, start, &search.cwd).unwrap_or(start);
        let relative_start = match relative.trim_start_matches("./") {
            "" | "." => String::new(),
            folder => path_text::child(folder, ""),
        };
        let mut ignores = Ignores::above(&real.path, search.filter.ignore_files, resolver);
        if !platform.is_absolute(start) && !relative_start.is_empty() && !search.filter.is_gits() {
            ignores = ignores.without_anchored_exclusions();
        }
        let is_suspect = suspects.holds_all_below(&absolute) || suspects.holds_all_below(&real.path);
        let name = path_text::file_name(start);
        let itself = Candidate { name, printed_path: start, relative_path: relative, kind: Kind::Folder };
        let is_yielded = search.then.is_some()
            && search.filter.yields_start
            && search.filter.selection.fate(&itself).may_be_taken;
        let first = Folder {
            notes_folders: search.then.is_some() && !is_yielded,
            below: String::new(),
            real: real.path.clone(),
            depth: 0,
            ignores,
            is_suspect,
            is_shallow: false,
        };
        Some(Self {
            filter: &search.filter,
            resolver,
            suspects,
            printed_start: path_text::child(start, ""),
            relative_start,
            pending: VecDeque::from([first]),
            linked_folders: FxHashSet::default(),
            found: Vec::new(),
            yielded_folders: Vec::from_iter(is_yielded.then(|| start.to_owned())),
            unfinished: None,
        })
    }

    /// Walks to the end, or until `steps_left` runs out.
    pub(super) fn run(&mut self, steps_left: &mut usize) {
        while let Some(mut folder) = self.pending.pop_front() {
            if folder.depth >= self.filter.depth {
                continue;
            }
            if *steps_left == 0 {
                self.unfinished = Some(Unfinished::TooLarge);
                return;
            }
            let entries = self.resolver.contents(&folder.real);
            let holds = |wanted: &str| entries.iter().any(|listed| listed.name == wanted);
            let kinds = self.filter.ignore_files;
            folder.ignores = folder.ignores.entering(&folder.real, holds, kinds, self.resolver);
            let matching_cost = folder.ignores.rule_count() / RULES_PER_STEP;
            *steps_left = steps_left.saturating_sub(1 + entries.len() + matching_cost);
            for listed in &entries {
                self.visit(&folder, &listed.name, listed.kind);
            }
        }
    }

    /// The path of a suspect from the working folder.
    pub(super) fn relative_path(&self, below: &str) -> String {
        [&self.relative_start, below].concat()
    }

    fn visit(&mut self, folder: &Folder, name: &str, kind: Kind) {
        match kind {
            Kind::File | Kind::Unnameable { is_file: true }
                if folder.is_suspect || self.suspects.holds_file(name) =>
            {
                self.visit_file(folder, name, Kind::File);
            }
            Kind::Folder => drop(self.visit_folder(folder, name, path_text::child(&folder.real, name))),
            Kind::Link if self.filter.links != Links::Skipped => self.visit_link(folder, name),
            Kind::Unnameable { is_file: false } if self.reaches(folder, name, Kind::Folder) => {
                self.unfinished = Some(Unfinished::UnknownEntry);
            }
            _ => {}
        }
    }

    fn visit_file(&mut self, folder: &Folder, name: &str, kind: Kind) {
        if self.reaches(folder, name, kind) {
            self.found.push(Suspect { below: [&folder.below, name].concat(), is_folder: false });
        }
    }

    /// A link can lead anywhere, so each is a suspect.
    fn visit_link(&mut self, folder: &Folder, name: &str) {
        let target = self.resolver.resolve(&path_text::child(&folder.real, name));
        match target.entry {
            Entry::Missing => {}
            Entry::Folder => {
                let is_new =
                    self.filter.links == Links::Followed && !self.linked_folders.contains(&target.path);
                if is_new && self.visit_folder(folder, name, target.path.clone()) {
                    self.linked_folders.insert(target.path.clone());
                    self.found.push(Suspect { below: [&folder.below, name].concat(), is_folder: true });
                }
            }
            _ => self.visit_file(folder, name, Kind::Link),
        }
    }

    /// Says whether the folder will be walked.
    fn visit_folder(&mut self, parent: &Folder, name: &str, real: String) -> bool {
        if (parent.is_shallow || DEPENDENCIES.contains(&name)) && !self.suspects.names_folder(name) {
            return false;
        }
        let is_yielded = parent.notes_folders
            && self.fate(parent, name, Kind::Folder).may_be_taken
            && !self.is_left_out(parent, name, true);
        if is_yielded {
            self.yielded_folders.push([&self.printed_start, &parent.below, name].concat());
        }
        if !self.reaches(parent, name, Kind::Folder) {
            return false;
        }
        let is_linked = path_text::parent(&real) != parent.real || path_text::file_name(&real) != name;
        let is_suspect = parent.is_suspect
            || self.suspects.holds_all_below(name)
            || (is_linked && self.suspects.holds_all_below(&real));
        self.pending.push_back(Folder {
            below: [&parent.below, name, "/"].concat(),
            real,
            depth: parent.depth + 1,
            ignores: if is_linked { Ignores::default() } else { parent.ignores.clone() },
            is_suspect,
            is_shallow: (name == ".git" || BUILD_OUTPUT.contains(&name)) && !self.suspects.names_folder(name),
            notes_folders: parent.notes_folders && !is_yielded,
        });
        true
    }

    /// Whether the program may open this file, or enter this folder.
    fn reaches(&self, folder: &Folder, name: &str, kind: Kind) -> bool {
        let is_folder = kind == Kind::Folder;
        let fate = self.fate(folder, name, kind);
        let is_selected = if is_folder { !fate.is_pruned } else { fate.may_be_taken };
        is_selected && !self.is_left_out(folder, name, is_folder)
    }

    fn fate(&self, folder: &Folder, name: &str, kind: Kind) -> Fate {
        let printed_path = &[&self.printed_start, &folder.below, name].concat();
        let relative_path = &[&self.relative_start, &folder.below, name].concat();
        self.filter.selection.fate(&Candidate { name, printed_path, relative_path, kind })
    }

    /// Whether a glob, an ignore file or a leading dot keeps the program away.
    fn is_left_out(&self, folder: &Folder, name: &str, is_folder: bool) -> bool {
        let relative_path = &[&self.relative_start, &folder.below, name].concat();
        let ruling = self.filter.overriding(relative_path, is_folder).or_else(|| {
            folder.ignores.ruling(&path_text::child(&folder.real, name), is_folder, self.filter.ignore_files)
        });
        let skips_hidden = match self.filter.hidden {
            Hidden::Visited => false,
            Hidden::FoldersSkipped => is_folder,
            Hidden::Skipped => true,
        };
        match ruling {
            Some(ruling) => ruling == Ruling::LeftOut,
            None => skips_hidden && name.starts_with('.'),
        }
    }
}

impl Filter {
    fn is_gits(&self) -> bool {
        self.ignore_files == [IgnoreFile::Git]
    }

    /// The last glob that matches decides. Once one chooses files, a file that none matches is left out.
    fn overriding(&self, path: &str, is_folder: bool) -> Option<Ruling> {
        let name = path_text::file_name(path);
        let matched =
            self.overrides.iter().rev().find_map(|glob| match glob.matches(path, name, is_folder) {
                Truth::Yes | Truth::Maybe if !glob.is_negated => Some(Ruling::Kept),
                Truth::Yes => Some(Ruling::LeftOut),
                _ => None,
            });
        let is_unchosen = !is_folder && self.overrides.iter().any(|glob| !glob.is_negated);
        matched.or(is_unchosen.then_some(Ruling::LeftOut))
    }
}
