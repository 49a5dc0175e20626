//! Checks the commits of a confined call. Git can commit a protected file without ever touching the real one.

use std::collections::BTreeSet;
use std::path::Path;

use sayso_domain::changes::Verb;
use sayso_domain::plan::is_unsearched;

use super::history::{History, lines};
use super::moves::Departed;
use crate::files::read_if_present;
use crate::preserved::Version;
use crate::sandbox::programs::printed;
use crate::sandbox::provenance::Provenance;
use crate::sandbox::run::Run;
use crate::sandbox::terms::Checkout;

const LINK: &str = "120000";
const NESTED_REPOSITORY: &str = "160000";
const REMOVED: &str = "000000";
const LARGEST_LIST: usize = 1 << 20;

/// What one run has committed in one repository.
pub(super) struct NewCommits<'a> {
    pub checkout: &'a Checkout,
    pub history: &'a History<'a>,
    /// What a protected file held before the run.
    pub content: &'a dyn Fn(&Path) -> Option<&'a [u8]>,
    pub departed: &'a Departed,
    pub run: &'a Run,
}

/// A file that a commit adds or changes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Committed {
    name: String,
    mode: String,
    blob: String,
}

impl NewCommits<'_> {
    fn git(&self, arguments: &[&str], input: &str) -> Option<Vec<u8>> {
        self.history.programs().read(self.checkout, arguments, input)
    }

    /// Records what is forged in the history of `tips`, so that no later checkout brings it.
    pub(super) fn check(&self, tips: &[String]) -> Option<()> {
        self.unstage_hidden_repositories();
        let forged = self.forged(tips)?;
        let fetched = self.fetched();
        if let Some((name, _)) = forged.first() {
            self.run.fail(format!(
                "a commit of this call changes {name}, which is protected, and nobody approved that. \
                 The sandbox will not check that version out. Tell the user"
            ));
        }
        if forged.is_empty() && fetched.is_empty() {
            return Some(());
        }
        let add = |record: &mut Provenance| {
            record.forged.extend(forged);
            record.fetched.retain(|known| !fetched.contains(known));
            record.fetched.extend(fetched);
        };
        Provenance::update(self.history.state(), &self.checkout.common, add).ok()
    }

    /// What a remote has sent, and only `FETCH_HEAD` holds.
    fn fetched(&self) -> Vec<String> {
        let advertised = self.run.advertised.lock();
        let file = Path::new(&self.checkout.git_folder).join("FETCH_HEAD");
        let text =
            if advertised.is_empty() { None } else { read_if_present(&file, LARGEST_LIST).ok().flatten() };
        let named = lines(text).into_iter().filter_map(|line| Some(line.split('\t').next()?.to_owned()));
        named.filter(|commit| advertised.contains(commit)).collect()
    }

    fn forged(&self, tips: &[String]) -> Option<Vec<(String, String)>> {
        let committed = if tips.is_empty() { BTreeSet::new() } else { self.committed(tips)? };
        let path_of = |file: &Committed| format!("{}/{}", self.checkout.top, file.name);
        let protected = match committed.is_empty() {
            true => BTreeSet::new(),
            false => (self.run.job.protected)(committed.iter().map(path_of).collect()).ok()?,
        };
        let is_forged = |file: &Committed| {
            let path = path_of(file);
            protected.contains(&path)
                && !self.run.is_approved(Path::new(&path))
                && !self.is_explained(file, Path::new(&path))
        };
        Some(committed.into_iter().filter(is_forged).map(|file| (file.name, file.blob)).collect())
    }

    fn is_explained(&self, file: &Committed, path: &Path) -> bool {
        let contents = self.history.contents(self.checkout, std::slice::from_ref(&file.blob));
        let Some(content) = contents.first() else { return false };
        // What the call cannot change is as a person left it.
        let unchanged =
            (!self.run.can_write(path)).then(|| read_if_present(path, content.len()).ok().flatten());
        let earlier = unchanged.as_ref().map_or_else(|| (self.content)(path), Option::as_deref);
        let version = if file.mode == LINK { Version::Link(content) } else { Version::File(content) };
        earlier == Some(content)
            || self.departed.explains(path, Verb::Added, Some(content))
            || self.history.has(self.checkout, &file.name, version, earlier)
            || self.history.is_in_other_worktree(self.checkout, &file.name, content)
    }

    fn committed(&self, tips: &[String]) -> Option<BTreeSet<Committed>> {
        let wanted = format!("{}\n{}", tips.join("\n"), self.history.without_trusted());
        let commits =
            String::from_utf8(self.git(&["rev-list", "--ignore-missing", "--stdin"], &wanted)?).ok()?;
        let arguments =
            ["diff-tree", "--stdin", "-r", "-c", "-z", "--raw", "--root", "--no-renames", "--no-commit-id"];
        let listing = if commits.is_empty() { Vec::new() } else { self.git(&arguments, &commits)? };
        let listing = String::from_utf8_lossy(&listing);
        let fields: Vec<&str> = listing.split_terminator('\0').collect();
        // Each change is the modes and then the blobs, the parents' first, and a status.
        let file = |pair: &[&str]| {
            let words: Vec<&str> = pair[0].trim_start_matches(':').split(' ').collect();
            let sides = words.len() / 2;
            let (mode, blob) = (*words.get(sides.checked_sub(1)?)?, *words.get(2 * sides - 1)?);
            let is_file = ![REMOVED, NESTED_REPOSITORY].contains(&mode);
            is_file.then(|| Committed {
                name: pair[1].to_owned(),
                mode: mode.to_owned(),
                blob: blob.to_owned(),
            })
        };
        Some(fields.chunks_exact(2).filter_map(file).collect())
    }

    /// `git status` enters each repository that the index names, and runs what its config says. No search sees
    /// one in a folder such as `node_modules`.
    fn unstage_hidden_repositories(&self) {
        let index = self.git(&["ls-files", "--stage", "-z"], "").unwrap_or_default();
        let index = String::from_utf8_lossy(&index);
        let nested = index.split('\0').filter(|entry| entry.starts_with(NESTED_REPOSITORY));
        let top = Path::new(&self.checkout.top);
        let modules = || read_if_present(&top.join(".gitmodules"), LARGEST_LIST).ok().flatten();
        for name in nested.filter_map(|entry| Some(entry.split_once('\t')?.1)).filter(|it| is_unsearched(it))
        {
            let is_declared =
                lines(modules()).iter().any(|line| line.trim().strip_prefix("path = ") == Some(name));
            let has_it = |commit: &String| {
                self.git(&["ls-tree", "--full-tree", commit, "--", name], "")
                    .is_some_and(|it| it.starts_with(NESTED_REPOSITORY.as_bytes()))
            };
            if is_declared || self.history.starting_points(self.checkout).iter().any(has_it) {
                continue;
            }
            let mut git = self.history.programs().git_in(self.checkout);
            git.args([
                "-c",
                "core.fsmonitor=false",
                "-c",
                "core.hooksPath=/dev/null",
                "update-index",
                "--index-info",
            ]);
            let removal = format!("0 {}\t{name}\n", "0".repeat(self.object_name_length(&index)));
            let outcome =
                printed(&mut git, removal.as_bytes()).map_or("Tell the user", |_| "It was unstaged");
            self.run.fail(format!(
                "this call added {name}, a repository whose config git would follow \
                 outside the sandbox. {outcome}"
            ));
        }
    }

    fn object_name_length(&self, index: &str) -> usize {
        index.split(' ').nth(1).map_or(0, str::len)
    }
}
