//! Finds out whether git brought a protected file from a commit that no confined call made.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, Read};
use std::path::Path;
use std::sync::Arc;

use sayso_domain::plan::is_merged_from;

use crate::files::read_if_present;
use crate::preserved::Version;
use crate::sandbox::Terms;
use crate::sandbox::programs::Programs;
use crate::sandbox::provenance::Provenance;
use crate::sandbox::run::Run;
use crate::sandbox::terms::Checkout;

const MOST_VERSIONS: usize = 60;
const MOST_LINK_LOOKUPS: usize = 8;
const LARGEST_FILE: usize = 16 << 20;

/// Every commit that a ref or a reflog holds.
pub(super) fn tips_of(programs: &Programs, checkout: &Checkout) -> Vec<String> {
    lines(programs.read(checkout, &["rev-list", "--no-walk", "--ignore-missing", "--all", "--reflog"], ""))
}

pub(super) fn lines(printed: Option<Vec<u8>>) -> Vec<String> {
    String::from_utf8_lossy(&printed.unwrap_or_default()).lines().map(str::to_owned).collect()
}

/// The checkout around the absolute `path`, and the file's name in it.
fn locate<'a>(terms: &'a Terms, path: &'a Path) -> Option<(&'a Checkout, &'a str)> {
    let checkout =
        terms.checkouts.iter().filter(|it| path.starts_with(&it.top)).max_by_key(|it| it.top.len())?;
    Some((checkout, path.strip_prefix(&checkout.top).ok()?.to_str()?))
}

/// The repositories of a project, for one check. It starts git only when it is asked something.
pub(super) struct History<'a> {
    state: &'a Path,
    /// The checked commits of each repository that a run can change.
    tips: &'a BTreeMap<String, BTreeSet<String>>,
    terms: &'a Terms,
    runs: &'a [Arc<Run>],
    asking: &'a Run,
    programs: OnceCell<Programs>,
    trusted: OnceCell<Trusted>,
}

#[derive(Default)]
struct Trusted {
    commits: BTreeSet<String>,
    /// But for these blobs, which confined calls committed at these paths.
    forged: BTreeSet<(String, String)>,
}

impl<'a> History<'a> {
    pub(super) fn new(
        state: &'a Path,
        tips: &'a BTreeMap<String, BTreeSet<String>>,
        terms: &'a Terms,
        runs: &'a [Arc<Run>],
        asking: &'a Run,
    ) -> Self {
        Self { state, tips, terms, runs, asking, programs: OnceCell::new(), trusted: OnceCell::new() }
    }

    pub(super) fn state(&self) -> &Path {
        self.state
    }

    pub(super) fn programs(&self) -> &Programs {
        self.programs.get_or_init(|| self.asking.programs())
    }

    pub(super) fn checkout_of_folder(&self, git_folder: &Path) -> Option<&Checkout> {
        self.terms.checkouts.iter().find(|checkout| Path::new(&checkout.common) == git_folder)
    }

    fn trusted(&self) -> &Trusted {
        self.trusted.get_or_init(|| {
            let mut trusted = Trusted::default();
            trusted.commits.extend(self.tips.values().flatten().cloned());
            self.runs.iter().for_each(|run| trusted.commits.extend(run.advertised.lock().iter().cloned()));
            for checkout in &self.terms.checkouts {
                // Without its record, nothing shows which of its commits are forged.
                let Ok(record) = Provenance::of(self.state(), &checkout.common) else {
                    return Trusted::default();
                };
                trusted.commits.extend(record.fetched);
                trusted.forged.extend(record.forged);
                if !self.runs.iter().any(|run| run.can_write(Path::new(&checkout.common))) {
                    trusted.commits.extend(tips_of(self.programs(), checkout));
                }
            }
            trusted
        })
    }

    /// Lines for `rev-list --stdin` that leave out all trusted history.
    pub(super) fn without_trusted(&self) -> String {
        self.trusted().commits.iter().map(|commit| format!("^{commit}\n")).collect()
    }

    /// Whether a checkout, a merge or a stash explains that the absolute `path` is as `now` says.
    pub(super) fn explains(&self, path: &Path, now: Version<'_>, earlier: Option<&[u8]>) -> bool {
        let Some((checkout, name)) = locate(self.terms, path) else { return false };
        // Git has removed a whole worktree or submodule.
        let was_in = self.runs.iter().filter_map(|run| Some(locate(&run.terms, path)?.0));
        let has_gone = |it: &Checkout| !Path::new(&it.top).join(".git").exists();
        match now {
            Version::Absent if was_in.into_iter().any(has_gone) || self.is_left_out(checkout, name) => true,
            Version::File(content) | Version::Link(content) if !self.may_have_run_git(checkout) => {
                self.is_staged(checkout, name, content) && self.has(checkout, name, now, earlier)
            }
            _ => self.has(checkout, name, now, earlier),
        }
    }

    /// If no run has, only the person's own git can have brought a file, and that stages what it brings.
    fn may_have_run_git(&self, checkout: &Checkout) -> bool {
        self.runs.iter().any(|run| run.can_write(Path::new(&checkout.common)))
    }

    /// Of a conflict, only the two sides are staged.
    fn is_staged(&self, checkout: &Checkout, name: &str, content: &[u8]) -> bool {
        let lines = |text: &[u8]| String::from_utf8_lossy(text).replace("\r\n", "\n");
        let is_content = |blob: &String| {
            self.contents(checkout, std::slice::from_ref(blob)).iter().any(|it| lines(it) == lines(content))
        };
        match &self.blobs(checkout, name, &[":0", ":2", ":3"].map(str::to_owned))[..] {
            [Some(merged), ..] => is_content(merged),
            [None, ours, theirs] => ours.is_some() || theirs.is_some(),
            _ => false,
        }
    }

    /// Whether the call has asked for a sparse checkout, which has no such file.
    fn is_left_out(&self, checkout: &Checkout, name: &str) -> bool {
        let listed = || self.programs().read(checkout, &["ls-files", "-t", "--", name], "");
        self.runs.iter().any(|run| run.is_in_call() && run.mentions("sparse-checkout"))
            && listed().is_some_and(|it| it.starts_with(b"S "))
    }

    /// Whether the person's own git is changing the checkout around `path` right now.
    pub(super) fn is_busy_outside(&self, path: &Path) -> bool {
        locate(self.terms, path).is_some_and(|(checkout, _)| {
            !self.may_have_run_git(checkout) && Path::new(&checkout.git_folder).join("index.lock").exists()
        })
    }

    /// Whether a worktree that no run can change holds this `content` at `name`.
    pub(super) fn is_in_other_worktree(&self, checkout: &Checkout, name: &str, content: &[u8]) -> bool {
        let listed = lines(self.programs().read(checkout, &["worktree", "list", "--porcelain"], ""));
        let tops = listed.iter().filter_map(|line| line.strip_prefix("worktree "));
        tops.filter_map(|top| Path::new(top).join(name).canonicalize().ok()).any(|file| {
            file.ends_with(name)
                && !self.runs.iter().any(|run| run.can_write(&file))
                && read_if_present(&file, content.len()).ok().flatten().as_deref() == Some(content)
        })
    }

    /// As [`explains`](Self::explains), for the file `name` of a checkout.
    pub(super) fn has(
        &self,
        checkout: &Checkout,
        name: &str,
        now: Version<'_>,
        earlier: Option<&[u8]>,
    ) -> bool {
        if name.contains('\n') {
            return false;
        }
        let mut commits = self.starting_points(checkout);
        commits.extend(self.trusted().commits.iter().cloned());
        match now {
            Version::Absent => self.explains_removal(checkout, name, &commits),
            Version::Link(target) => self.has_link(checkout, name, &commits, target),
            Version::File(content) => {
                let is_among =
                    |commits: &[String]| self.has_content(checkout, name, commits, content, earlier);
                is_among(&commits) || is_among(&[commits, self.commits_changing(checkout, name)].concat())
            }
            Version::Other => false,
        }
    }

    /// The trusted commits that `HEAD` is, or is built on.
    pub(super) fn starting_points(&self, checkout: &Checkout) -> Vec<String> {
        let arguments = ["rev-list", "--ignore-missing", "--boundary", "--stdin"];
        let listed = self.programs().read(checkout, &arguments, &format!("HEAD\n{}", self.without_trusted()));
        match listed.as_deref() {
            Some([]) => vec!["HEAD".to_owned()],
            _ => lines(listed).iter().filter_map(|line| line.strip_prefix('-')).map(str::to_owned).collect(),
        }
    }

    fn commits_changing(&self, checkout: &Checkout, name: &str) -> Vec<String> {
        let tips: String = self.trusted().commits.iter().map(|commit| format!("{commit}\n")).collect();
        let arguments = ["rev-list", "--ignore-missing", "--stdin", "--full-history", "-n200", "--", name];
        lines(self.programs().read(checkout, &arguments, &tips))
    }

    /// The blob that each of `commits` has at `name`.
    fn blobs(&self, checkout: &Checkout, name: &str, commits: &[String]) -> Vec<Option<String>> {
        let asked: String = commits.iter().map(|commit| format!("{commit}:{name}\n")).collect();
        let blob = |line: &String| {
            let (blob, size) = line.split_once(" blob ")?;
            (size.parse::<usize>().ok()? <= LARGEST_FILE).then(|| blob.to_owned())
        };
        lines(self.programs().read(checkout, &["cat-file", "--batch-check"], &asked))
            .iter()
            .map(blob)
            .collect()
    }

    fn is_forged(&self, name: &str, blob: &str) -> bool {
        self.trusted().forged.contains(&(name.to_owned(), blob.to_owned()))
    }

    fn has_content(
        &self,
        checkout: &Checkout,
        name: &str,
        commits: &[String],
        content: &[u8],
        earlier: Option<&[u8]>,
    ) -> bool {
        let mut seen = BTreeSet::new();
        let blobs = self.blobs(checkout, name, commits).into_iter().flatten();
        let blobs = blobs.filter(|blob| !self.is_forged(name, blob) && seen.insert(blob.clone()));
        let mut versions = self.contents(checkout, &blobs.take(MOST_VERSIONS).collect::<Vec<_>>());
        versions.extend(earlier.map(<[u8]>::to_vec));
        let texts =
            || versions.iter().filter_map(|it| String::from_utf8(it.clone()).ok()).collect::<Vec<_>>();
        versions.iter().any(|version| version == content)
            || str::from_utf8(content).is_ok_and(|text| is_merged_from(text, &texts()))
    }

    pub(super) fn contents(&self, checkout: &Checkout, blobs: &[String]) -> Vec<Vec<u8>> {
        let asked: String = blobs.iter().map(|blob| format!("{blob}\n")).collect();
        let printed = self.programs().read(checkout, &["cat-file", "--batch=%(objectsize)"], &asked);
        let mut rest = printed.as_deref().unwrap_or_default();
        let next = || {
            let mut size = String::new();
            rest.read_line(&mut size).ok()?;
            let mut content = Vec::new();
            (&mut rest).take(size.trim().parse().ok()?).read_to_end(&mut content).ok()?;
            rest.skip_until(b'\n').ok().map(|_| content)
        };
        std::iter::from_fn(next).collect()
    }

    fn has_link(&self, checkout: &Checkout, name: &str, commits: &[String], target: &[u8]) -> bool {
        let holding = commits.iter().zip(self.blobs(checkout, name, commits));
        let mut seen = BTreeSet::new();
        let holding = holding.filter_map(|(commit, blob)| Some((commit, blob?)));
        let mut holding =
            holding.filter(|(_, blob)| !self.is_forged(name, blob) && seen.insert(blob.clone()));
        holding.by_ref().take(MOST_LINK_LOOKUPS).any(|(commit, blob)| {
            let entry = self.programs().read(checkout, &["ls-tree", "--full-tree", commit, "--", name], "");
            entry.is_some_and(|entry| entry.starts_with(b"120000"))
                && self.contents(checkout, &[blob]) == [target]
        })
    }

    /// Git removes a file that one commit has and the next has not, and an untracked one that it stashes.
    fn explains_removal(&self, checkout: &Checkout, name: &str, commits: &[String]) -> bool {
        let own = self.blobs(
            checkout,
            name,
            &["HEAD".to_owned(), "refs/stash^3".to_owned(), "refs/stash^2".to_owned()],
        );
        let [None, untracked, staged] = &own[..] else { return false };
        let trusted = self.blobs(checkout, name, commits);
        let differ = trusted.iter().any(Option::is_some) && trusted.iter().any(Option::is_none);
        untracked.is_some() || staged.is_some() || differ
    }
}
