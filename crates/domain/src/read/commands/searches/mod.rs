//! `deepPaths`: the commands that open the files below a folder, and those that only name a file.

mod copiers;
mod find;
mod git;
mod given;
mod names;
mod searchers;

use self::given::Given;
use crate::model::access::Span;
use crate::programs::{Descends, FileUse, Invocation, Quirk, Role};
use crate::read::commands::reader::CommandReader;
use crate::read::search::{Filter, Search};
use crate::read::shell::{Field, State, span_of};

const MOST_SEARCHES: usize = 256;
const WORK_PER_SEARCH: usize = 4096;

/// What one program does below the folders that it is given.
struct Descent<'a> {
    starts: Vec<&'a Field>,
    otherwise: WithoutStarts,
    filter: Filter,
    only_lists: bool,
}

/// What a program searches when no operand names a file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WithoutStarts {
    Nothing,
    WorkingFolder,
    /// Its input if it is fed any, and else the working folder.
    InputOrWorkingFolder,
    /// The working folder, also if no operand exists: they may be revisions or globs.
    Checkout,
}

impl<'a> Descent<'a> {
    fn opening(starts: Vec<&'a Field>, otherwise: WithoutStarts, filter: Filter) -> Self {
        Self { starts, otherwise, filter, only_lists: false }
    }

    fn of(given: &Given<'a>) -> Option<Self> {
        match given.invocation.descends()? {
            Descends::Grep | Descends::Ugrep => Some(searchers::grep(given)),
            Descends::Ripgrep => searchers::ripgrep(given),
            Descends::Ag | Descends::Ack => Some(searchers::ack(given)),
            Descends::Fd => Some(searchers::fd(given)),
            Descends::Git => searchers::git(given),
            Descends::Find => Some(find::find(given)),
            Descends::Ls => Some(searchers::ls(given)),
            Descends::Cp | Descends::Scp => copiers::cp(given),
            Descends::Rsync => copiers::rsync(given),
            Descends::Tar => copiers::tar(given),
            Descends::Zip => copiers::zip(given),
            Descends::Diff => Some(copiers::diff(given)),
        }
    }
}

impl CommandReader<'_, '_> {
    /// Notes the search that a program makes, if it makes one.
    pub(super) fn note_search(&mut self, fields: &[Field], invocation: &Invocation<'_>, state: &State) {
        let given = Given::new(fields, invocation, self.shell.settings);
        let span = span_of(fields);
        if invocation.has_quirk(Quirk::SavesInput) {
            self.shell.searches.keep_listings();
        }
        let Some(descent) = Descent::of(&given) else { return };
        if self.shell.judges_deeply()
            && invocation.descends() == Some(Descends::Tar)
            && given.uses(&["C"]).count() > 1
        {
            self.shell.unreadable(span, "an archive that is made from several working folders");
        }
        let takes_list = given.uses(&["files-from", "@"]).next().is_some();
        if !descent.only_lists && (takes_list || descent.starts.iter().any(|start| start.is_supplied())) {
            self.open_listings(span, (descent.filter.depth > 1).then_some(&descent.filter));
        }
        let cwd = &state.cwd[0];
        let mut starts = Vec::new();
        for start in &descent.starts {
            starts.extend(self.shell.glob_matches(start, cwd, state.glob));
            starts.extend((!start.is_computed()).then(|| start.value.to_string()));
        }
        let searches_here = match descent.otherwise {
            WithoutStarts::Nothing => false,
            WithoutStarts::WorkingFolder => descent.starts.is_empty(),
            WithoutStarts::InputOrWorkingFolder => descent.starts.is_empty() && !self.shell.context.is_fed,
            WithoutStarts::Checkout => {
                descent.starts.is_empty()
                    || !descent.starts.iter().all(|start| self.shell.exists(start, state))
            }
        };
        starts.extend(searches_here.then(|| ".".to_owned()));
        if starts.is_empty() {
            return;
        }
        let search = Search {
            starts,
            cwd: cwd.clone(),
            filter: descent.filter,
            span: Some(span),
            tool: None,
            then: None,
            git: None,
        };
        self.add_search(search, descent.only_lists);
    }

    fn add_search(&mut self, search: Search, only_lists: bool) {
        let span = search.span.unwrap_or_default();
        let searches = &mut self.shell.searches;
        if only_lists {
            // Listings matter only once they are opened, and then the one over the limit shows that there are more.
            add_search(&mut searches.listing, search, MOST_SEARCHES + 1);
        } else if !add_search(&mut searches.opening, search, MOST_SEARCHES) {
            self.too_many_searches(span);
        }
    }

    /// A word that is supplied at run time may be any file that an earlier command listed.
    pub(super) fn open_listed(&mut self, word: &Field, role: Role) {
        let is_followed = word.is_listed || self.shell.judges_deeply();
        if is_followed
            && matches!(role, Role::Read | Role::Search)
            && self.shell.context.file_use == FileUse::Opened
        {
            self.open_listings(word.span, None);
        }
    }

    /// `then` is how the folders among the listed names are searched, if they are.
    fn open_listings(&mut self, span: Span, then: Option<&Filter>) {
        for listing in self.shell.searches.listing.clone() {
            let size: usize = listing.starts.iter().map(String::len).sum();
            if !self.shell.budget.spend(size + WORK_PER_SEARCH) {
                return;
            }
            let search = Search { then: then.cloned(), ..listing };
            if !add_search(&mut self.shell.searches.opening, search, MOST_SEARCHES) {
                self.too_many_searches(span);
            }
        }
    }

    fn too_many_searches(&mut self, span: Span) {
        self.shell.unreadable(span, "more than 256 recursive searches");
    }
}

/// False if there is no room for it.
fn add_search(known: &mut Vec<Search>, search: Search, most: usize) -> bool {
    if known.contains(&search) {
        return true;
    }
    let has_room = known.len() < most;
    known.extend(has_room.then_some(search));
    has_room
}
