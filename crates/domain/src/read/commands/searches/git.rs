//! Which files a command of git would print from its index or its history, or take into them.

use super::given::{Given, is_named};
use crate::files::{GitFiles, GitQuestion};
use crate::model::access::{Shape, UNKNOWN};
use crate::programs::{Invocation, Used};
use crate::read::commands::reader::CommandReader;
use crate::read::search::{Filter, GitSearch, Meets, Omission, Search};
use crate::read::shell::{Field, GitChange, State, span_of};

/// They make it print what files hold.
const PATCHING: [&str; 14] = [
    "p",
    "U",
    "c",
    "cc",
    "m",
    "W",
    "binary",
    "check",
    "word-diff",
    "word-diff-regex",
    "color-words",
    "diff-merges",
    "inter-hunk-context",
    "diff-algorithm",
];
/// They take the place of a patch.
const SUMMING_UP: [&str; 10] =
    ["s", "stat", "numstat", "shortstat", "summary", "raw", "name-only", "name-status", "dirstat", "quiet"];
/// Git is asked with these too. They only choose commits, and run nothing.
const CHOOSING: [&str; 25] = [
    "n",
    "#",
    "skip",
    "since",
    "until",
    "author",
    "committer",
    "grep",
    "i",
    "E",
    "F",
    "all-match",
    "invert-grep",
    "all",
    "branches",
    "tags",
    "remotes",
    "g",
    "merges",
    "no-merges",
    "first-parent",
    "follow",
    "no-walk",
    "topo-order",
    "date-order",
];
/// They change how it prints, or leave files out, and bring no other commit in.
const SHOWING: [&str; 37] = [
    "format",
    "pretty",
    "date",
    "oneline",
    "decorate",
    "no-decorate",
    "abbrev",
    "abbrev-commit",
    "color",
    "no-color",
    "color-moved",
    "w",
    "b",
    "a",
    "R",
    "z",
    "r",
    "t",
    "root",
    "reverse",
    "M",
    "no-renames",
    "no-prefix",
    "no-ext-diff",
    "no-textconv",
    "exit-code",
    "cached",
    "staged",
    "stat-width",
    "no-commit-id",
    "src-prefix",
    "dst-prefix",
    "parents",
    "left-right",
    "include-untracked",
    "only-untracked",
    "relative",
];
const MOVING: &str =
    "am apply checkout cherry-pick commit fetch merge mv pull rebase reset restore revert rm stash switch";

/// A command's words, sorted for git.
struct Asked<'a> {
    given: Given<'a>,
    revisions: Vec<String>,
    pathspecs: Vec<String>,
    /// Whether the revisions are all known.
    is_spelled_out: bool,
}

impl CommandReader<'_, '_> {
    pub(in crate::read::commands) fn note_git_files(
        &mut self,
        fields: &[Field],
        invocation: &Invocation<'_>,
        state: &State,
    ) {
        if !invocation.is_git() || !self.shell.judges_deeply() || state.cwd[0].contains(UNKNOWN) {
            return;
        }
        let asked = self.sort_words(Given::new(fields, invocation, self.shell.settings), state);
        let subcommand = asked.given.subcommand();
        let omission = if matches!(subcommand, "add" | "stage") {
            Omission::Pathspec
        } else {
            Omission::PathspecAfterDashes
        };
        for git in asked.searches(self.shell.searches.git_change) {
            let search = Search {
                starts: Vec::new(),
                cwd: state.cwd[0].clone(),
                filter: Filter::everything(omission),
                then: None,
                git: Some(git),
                span: Some(span_of(fields)),
                tool: None,
            };
            self.add_search(search, subcommand == "ls-files");
        }
        let change = match subcommand {
            "add" | "stage" => GitChange::Staged,
            _ if !invocation.is_reader() && MOVING.split(' ').any(|name| name == subcommand) => {
                GitChange::Moved
            }
            _ => GitChange::None,
        };
        self.shell.searches.git_change = self.shell.searches.git_change.max(change);
    }

    fn sort_words<'a>(&mut self, given: Given<'a>, state: &State) -> Asked<'a> {
        let Given { fields, invocation, .. } = given;
        let takes_revisions = !matches!(given.subcommand(), "add" | "stage" | "ls-files" | "status");
        let (mut revisions, mut pathspecs) = (Vec::new(), Vec::new());
        let mut is_spelled_out = true;
        let mut are_pathspecs_known = true;
        for at in invocation.operands().skip(usize::from(invocation.starts_with_pattern())) {
            let word = &fields[at];
            let is_magic = word.value.starts_with(':') && !word.value.starts_with(":/");
            let is_pathspec = !takes_revisions
                || at >= invocation.options_end
                || (invocation.options_end == fields.len()
                    && fields[fields.len() - 1].value != "--"
                    && (is_magic || word.value.contains('*') || self.shell.exists(word, state)));
            match (is_pathspec, word.shape <= Shape::Glob) {
                (true, true) => pathspecs.push(word.value.to_string()),
                (true, false) => are_pathspecs_known = false,
                (false, true) if !word.value.starts_with('-') => revisions.push(word.value.to_string()),
                (false, _) => is_spelled_out = false,
            }
        }
        if !are_pathspecs_known || given.may_have(&["full-diff", "pathspec-from-file"]) {
            pathspecs.clear();
        }
        Asked { given, revisions, pathspecs, is_spelled_out }
    }
}

impl Asked<'_> {
    fn searches(&self, earlier: GitChange) -> Vec<GitSearch> {
        let given = &self.given;
        let verb = given.invocation.subcommands().nth(1).map_or("", |at| given.fields[at].value.as_str());
        let prints_by_default = self.asks_for_patch() || !self.has(&SUMMING_UP);
        let mut searches = match (given.subcommand(), verb) {
            ("add" | "stage", _) => return self.taken_in(),
            ("stash", "" | "push" | "save") if self.has(&["u", "a"]) => {
                return vec![self.plain(GitFiles::Untracked, Meets::All)];
            }
            ("ls-files", _) => return vec![self.plain(GitFiles::Tracked, Meets::All)],
            ("grep", _) if self.has(&["no-index"]) => return Vec::new(),
            ("grep", _) if self.revisions.is_empty() && self.is_spelled_out => {
                return vec![self.here(GitFiles::Tracked)];
            }
            ("grep" | "archive" | "format-patch" | "range-diff", _) => self.anywhere(),
            ("cat-file", _) if self.has(&["t", "s", "e"]) || self.names_only_files() => return Vec::new(),
            ("cat-file", _) => GitSearch::anywhere(&[]).into(),
            ("status" | "commit", _) if self.has(&["verbose"]) => {
                vec![self.plain(GitFiles::Staged, Meets::All), self.changed()]
            }
            ("diff", _) if prints_by_default && !self.has(&["no-index"]) => self.difference(earlier),
            ("show", _) if prints_by_default && !self.names_only_files() => self.shown(),
            ("stash", "show") if self.asks_for_patch() => self.stashed(),
            ("log" | "whatchanged", _) if self.asks_for_patch() => self.commits(self.revisions.clone()),
            ("diff-tree" | "diff-files" | "diff-index" | "reflog", _) | ("stash", "list")
                if self.asks_for_patch() =>
            {
                self.anywhere()
            }
            _ => return Vec::new(),
        };
        if earlier == GitChange::Moved {
            searches.push(self.plain(GitFiles::Tracked, Meets::Perhaps));
        }
        searches
    }

    fn own_options(&self) -> impl Iterator<Item = &Used<'_>> {
        self.given.invocation.options().filter(|used| !used.global)
    }

    fn has(&self, names: &[&str]) -> bool {
        self.own_options().any(|used| is_named(used, names))
    }

    /// An option that the table does not list might.
    fn asks_for_patch(&self) -> bool {
        self.has(&PATCHING) || self.own_options().any(|used| used.spec.is_none())
    }

    /// As in `git show HEAD:README.md`, whose file is judged as an operand.
    fn names_only_files(&self) -> bool {
        self.is_spelled_out
            && !self.revisions.is_empty()
            && self.revisions.iter().all(|word| names_file(word))
    }

    fn question(&self, files: GitFiles, revisions: Vec<String>, meets: Meets) -> GitSearch {
        GitSearch { question: GitQuestion { files, revisions, pathspecs: self.pathspecs.clone() }, meets }
    }

    fn plain(&self, files: GitFiles, meets: Meets) -> GitSearch {
        self.question(files, Vec::new(), meets)
    }

    /// For a command that keeps to the working folder unless it is told otherwise.
    fn here(&self, files: GitFiles) -> GitSearch {
        let mut search = self.plain(files, Meets::All);
        search.question.pathspecs.extend(self.pathspecs.is_empty().then(|| ".".to_owned()));
        search
    }

    fn changed(&self) -> GitSearch {
        self.plain(GitFiles::Tracked, Meets::Changed)
    }

    fn anywhere(&self) -> Vec<GitSearch> {
        GitSearch::anywhere(&self.pathspecs).into()
    }

    fn taken_in(&self) -> Vec<GitSearch> {
        let adds_new_files = !self.has(&["update", "dry-run", "patch"]);
        let untracked = adds_new_files.then(|| self.plain(GitFiles::Untracked, Meets::All));
        untracked.into_iter().chain(self.has(&["patch"]).then(|| self.changed())).collect()
    }

    /// Whether each option is one that can be passed on to git, or that brings no other file in.
    fn is_worked_out(&self, passed_on: &[&str]) -> bool {
        let is_known = |used: &Used<'_>| {
            let is_literal =
                self.given.fields[used.at..used.end].iter().all(|word| word.shape == Shape::Literal);
            used.spec.is_some()
                && ([&PATCHING[..], &SUMMING_UP, &SHOWING].iter().any(|names| is_named(used, names))
                    || (is_literal && is_named(used, passed_on)))
        };
        self.is_spelled_out && self.own_options().all(is_known)
    }

    /// Each of these options as one word, apart from any cluster that it stood in.
    fn options(&self, names: &[&str]) -> Vec<String> {
        let spelled = |used: &Used<'_>| {
            let longest =
                used.spec.and_then(|spec| spec.names().max_by_key(|name| name.len())).unwrap_or(used.name);
            match used.value {
                _ if used.name == "#" => self.given.fields[used.at].value.to_string(),
                Some(_) => format!("--{longest}={}", self.given.value(used)),
                None => format!("--{longest}"),
            }
        };
        self.own_options().filter(|used| is_named(used, names)).map(spelled).collect()
    }

    fn difference(&self, earlier: GitChange) -> Vec<GitSearch> {
        // These only ever leave files out of a difference.
        if !self.is_worked_out(&["merge-base", "S", "G", "diff-filter"]) {
            return self.anywhere();
        }
        let revisions = [self.options(&["merge-base"]), self.revisions.clone()].concat();
        let is_cached = self.has(&["cached", "staged"]);
        if self.revisions.len() > 1 || self.revisions.iter().any(|word| word.contains("..")) {
            return vec![self.question(GitFiles::Compared, revisions, Meets::All)];
        }
        let staged = (is_cached || !revisions.is_empty())
            .then(|| self.question(GitFiles::Staged, revisions, Meets::All));
        let changed = (!is_cached || earlier != GitChange::None).then(|| self.changed());
        staged.into_iter().chain(changed).collect()
    }

    fn commits(&self, revisions: Vec<String>) -> Vec<GitSearch> {
        if !self.is_worked_out(&CHOOSING) {
            return self.anywhere();
        }
        vec![self.question(GitFiles::Committed, [self.options(&CHOOSING), revisions].concat(), Meets::All)]
    }

    /// `^0` makes git refuse the hash of a file, which a log would pass over.
    fn shown(&self) -> Vec<GitSearch> {
        let as_commit = |word: &String| if word.contains("..") { word.clone() } else { format!("{word}^0") };
        let commits = self.revisions.iter().filter(|word| !names_file(word)).map(as_commit);
        let walks = self.has(&["n", "#"]);
        self.commits((!walks).then(|| "--no-walk".to_owned()).into_iter().chain(commits).collect())
    }

    /// A stash keeps the untracked files in its third parent.
    fn stashed(&self) -> Vec<GitSearch> {
        let stash = match self.revisions.first().map_or("0", String::as_str) {
            number if number.parse::<u16>().is_ok() => format!("stash@{{{number}}}"),
            name => name.to_owned(),
        };
        self.commits(vec!["--no-walk".to_owned(), "--ignore-missing".to_owned(), format!("{stash}^3"), stash])
    }
}

fn names_file(revision: &str) -> bool {
    revision.split_once(':').is_some_and(|(commit, _)| !commit.is_empty() && !commit.contains('{'))
}
