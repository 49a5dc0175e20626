//! The files that a command of git would print from its index or its history, where no walk finds them.

use super::suspects::Suspects;
use super::{GitSearch, Meets};
use crate::files::{GitFiles, GitQuestion, NoGitAnswer, Resolver};
use crate::text::path_text;

/// What git has said.
#[derive(Default)]
pub(super) struct GitAnswer {
    /// The absolute paths that a refusal could match, each with whether the command is sure to meet it.
    pub files: Vec<(String, bool)>,
    /// Whether there may be more.
    pub is_unfinished: bool,
}

impl GitSearch {
    /// Every file that any commit, stash or entry of the index holds, for a command that is not worked out.
    pub(crate) fn anywhere(pathspecs: &[String]) -> [Self; 2] {
        [(GitFiles::Tracked, &[][..]), (GitFiles::Committed, &["--all", "--reflog"])].map(
            |(files, revisions)| {
                let revisions = revisions.iter().map(|word| (*word).to_owned()).collect();
                Self {
                    question: GitQuestion { files, revisions, pathspecs: pathspecs.to_vec() },
                    meets: Meets::Perhaps,
                }
            },
        )
    }

    pub(super) fn ask(&self, cwd: &str, suspects: &Suspects, resolver: &Resolver<'_>) -> GitAnswer {
        let mut answer = GitAnswer::default();
        let folder = resolver.resolve(cwd);
        // As in the search for a project's root, a repository above the home folder is none of the user's.
        let is_above_home = |top: &str| {
            path_text::below(resolver.platform(), &resolver.workspace.home, top)
                .is_some_and(|rest| !rest.is_empty())
        };
        let Some(top) = resolver.checkout_around(&folder.path).filter(|top| !is_above_home(top)) else {
            return answer;
        };
        let checkout = Checkout { folder: &folder.path, top, suspects, resolver };
        if let Err(failure) = checkout.add(self, &mut answer) {
            answer.is_unfinished = failure == NoGitAnswer::Unknown;
            let wider = Self::anywhere(&self.question.pathspecs);
            // Where one question about history took too long, so would the next.
            let wider = &wider[..if answer.is_unfinished { 1 } else { 2 }];
            if !matches!(self.question.files, GitFiles::Tracked | GitFiles::Untracked) {
                for search in wider.iter().filter(|search| *search != self) {
                    answer.is_unfinished |= checkout.add(search, &mut answer) == Err(NoGitAnswer::Unknown);
                }
            }
        }
        answer
    }
}

struct Checkout<'a> {
    /// Where the command runs.
    folder: &'a str,
    top: &'a str,
    suspects: &'a Suspects,
    resolver: &'a Resolver<'a>,
}

impl Checkout<'_> {
    fn add(&self, search: &GitSearch, answer: &mut GitAnswer) -> Result<(), NoGitAnswer> {
        for name in self.resolver.git_files(self.folder, &search.question)? {
            let path = path_text::child(self.top, &name);
            if self.suspects.holds_path(&path) {
                answer.files.push((path, search.meets != Meets::Perhaps));
            }
        }
        Ok(())
    }
}

/// Whether the file at the absolute `path` is just as its repository's index has it.
pub(super) fn is_unchanged(path: &str, resolver: &Resolver<'_>) -> bool {
    let folders = resolver.checkout_around(path_text::parent(path)).and_then(|top| resolver.git_folders(top));
    folders.is_some_and(|folders| resolver.is_in_index(path, &path_text::child(&folders.own, "index")))
}
