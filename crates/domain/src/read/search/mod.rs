//! `deepPaths`: the files that a recursive search or copy would open, though no word names them.
//!
//! The readers describe each [`Search`]. It is then walked, and the refused files that it meets become
//! accesses of the call.

mod file_types;
mod git;
mod glob;
mod ignore;
mod omission;
mod refused;
mod selection;
mod suspects;
mod walk;

pub(crate) use file_types::of_type;
pub(crate) use glob::{Case, Glob, IgnoreRule};
pub(crate) use ignore::{IgnoreFile, is_ignored_by_git};
pub(crate) use omission::Omission;
pub(crate) use refused::Inspection;
pub(crate) use selection::Selection;
pub(crate) use suspects::Suspects;

use crate::files::{BUILD_OUTPUT, DEPENDENCIES, Entry, GitQuestion, Resolver, is_dotenv};
use crate::model::access::Span;
use crate::text::path_text;

/// A walk that a call makes through folders, opening the files in them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Search {
    /// As the program is given them. Those that are not folders are passed over.
    pub starts: Vec<String>,
    pub cwd: String,
    pub filter: Filter,
    /// How another command searches the folders that this one yields.
    pub then: Option<Filter>,
    /// If git is asked which files it meets, in place of a walk.
    pub git: Option<GitSearch>,
    pub span: Option<Span>,
    /// The tool whose own patterns match the files too.
    pub tool: Option<String>,
}

impl Search {
    /// Whether it only searches folders in which a sandbox hides every refused file.
    ///
    /// A copy or an archive does not count: it would silently hold something other than those files.
    pub(crate) fn is_covered_by_sandbox(&self, resolver: &Resolver<'_>) -> bool {
        let is_covered = |start: &String| {
            is_planned(
                &resolver.resolve(&path_text::join(resolver.platform(), &self.cwd, start)).path,
                resolver,
            )
        };
        matches!(self.filter.omission, Omission::Grep | Omission::Ripgrep)
            && self.starts.iter().all(is_covered)
    }
}

/// Whether a sandbox shows git something else in place of the file at `path`: its staged text, or nothing.
pub(crate) fn is_hidden_from_confined_git(path: &str, resolver: &Resolver<'_>) -> bool {
    let real = resolver.resolve(path);
    is_dotenv(path_text::file_name(path))
        && real.entry == Entry::File
        && real.path == path
        && is_planned(path, resolver)
}

/// Whether a sandbox looks for refused files at the absolute `path`.
fn is_planned(path: &str, resolver: &Resolver<'_>) -> bool {
    let is_unplanned =
        |name: &str| name == ".git" || DEPENDENCIES.contains(&name) || BUILD_OUTPUT.contains(&name);
    let in_project = path_text::below(resolver.platform(), path, resolver.root());
    in_project.is_some_and(|relative| !relative.split('/').any(is_unplanned))
}

/// Some of the files that a command of git prints, or takes in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct GitSearch {
    pub question: GitQuestion,
    pub meets: Meets,
}

/// Which of the files in git's answer the command meets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meets {
    All,
    /// Those that differ from the index.
    Changed,
    /// Any or none of them.
    Perhaps,
}

/// Which files a search opens. Where that is in doubt, it errs towards more.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Filter {
    /// How many levels below a start it goes.
    pub depth: usize,
    /// Whether the start itself is among the names that it may yield.
    pub yields_start: bool,
    pub links: Links,
    pub hidden: Hidden,
    /// The strongest first.
    pub ignore_files: &'static [IgnoreFile],
    /// The globs of ripgrep, which outrank the ignore files. Here a rule with `!` is one that leaves out.
    pub overrides: Vec<IgnoreRule>,
    pub selection: Selection,
    pub omission: Omission,
}

impl Filter {
    /// Opens every file at any depth, and follows no link.
    pub(crate) fn everything(omission: Omission) -> Self {
        Self {
            depth: usize::MAX,
            yields_start: false,
            links: Links::Skipped,
            hidden: Hidden::Visited,
            ignore_files: &[],
            overrides: Vec::new(),
            selection: Selection::Take,
            omission,
        }
    }
}

/// What a search does with the symbolic links that it finds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Links {
    Skipped,
    /// It opens those that lead to files, and enters no folder through one.
    Opened,
    Followed,
}

/// What a search does with names that start with a dot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hidden {
    Visited,
    /// As when ripgrep is given a file type, which may choose a hidden file.
    FoldersSkipped,
    Skipped,
}
