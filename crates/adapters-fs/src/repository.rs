//! Finds the git checkout around a folder, and the main checkout of a worktree, without running git.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use sayso_domain::{Entry, GitFolders, PathProbe};

use crate::files::path_text;
use crate::inputs::{Found, Inputs};
use crate::probe::FsProbe;

/// A repository's working tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Checkout {
    pub top: PathBuf,
    /// If it is a linked worktree: the main checkout, or the folder of a bare repository.
    pub main: Option<PathBuf>,
}

impl Checkout {
    /// The nearest checkout among `folders`, which lead upward. A submodule is a part of the checkout above it.
    pub(crate) fn around<'f>(folders: impl Iterator<Item = &'f Path>, inputs: &mut Inputs) -> Option<Self> {
        let mut submodule = None;
        for folder in folders {
            let checkout = |main| Some(Self { top: folder.to_owned(), main });
            match inputs.look(&folder.join(".git")) {
                Found::Folder => return checkout(None),
                Found::File(_) => match main_checkout(folder, inputs) {
                    Some(main) => return checkout(Some(main)),
                    None => submodule = checkout(None),
                },
                _ => {}
            }
        }
        submodule
    }

    /// The checkout that stands for the repository, whichever worktree this is.
    pub(crate) fn identity(&self) -> &Path {
        self.main.as_deref().unwrap_or(&self.top)
    }

    /// Where `folder` lies in the main checkout, if this is a worktree that holds it.
    pub(crate) fn in_main(&self, folder: &Path) -> Option<PathBuf> {
        let below = folder.strip_prefix(&self.top).ok()?;
        Some(self.main.as_ref()?.components().chain(below.components()).collect())
    }
}

fn main_checkout(top: &Path, inputs: &mut Inputs) -> Option<PathBuf> {
    // Any folder can claim to be a worktree, and would get a project's trust and grants. The repository must agree.
    let folders =
        GitFolders::of(&path_text(top), &Recording(Mutex::new(inputs))).filter(GitFolders::is_worktree)?;
    let common = std::fs::canonicalize(folders.common).ok()?;
    if common.ends_with(".git") { common.parent().map(Path::to_owned) } else { Some(common) }
}

/// The real files. Those that it reads become inputs of the policy, so that a change to one is noticed.
struct Recording<'a>(Mutex<&'a mut Inputs>);

impl PathProbe for Recording<'_> {
    fn entry(&self, path: &str) -> Entry {
        FsProbe.entry(path)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        FsProbe.list(folder)
    }

    fn small_text(&self, path: &str) -> Option<String> {
        String::from_utf8(self.0.lock().ok()?.read(Path::new(path)).ok()??).ok()
    }
}

/// The roots whose grants apply in the project at `root`: its own names, and those of its repository.
///
/// A new grant is kept under the first.
pub fn same_projects(root: &str) -> Vec<String> {
    let root = Path::new(root);
    let mut roots = same_folders(root);
    if let Some(checkout) = Checkout::around(root.ancestors(), &mut Inputs::default())
        && checkout.top != root
    {
        roots.extend(same_folders(&checkout.top));
    }
    roots
}

/// The names under which a project's records are looked up. New ones are kept under the first, which all of
/// the repository's worktrees share.
pub(crate) fn same_folders(folder: &Path) -> Vec<String> {
    let checkout = Checkout::around(folder.ancestors(), &mut Inputs::default());
    let in_main = checkout.and_then(|checkout| checkout.in_main(folder));
    in_main.as_deref().into_iter().chain([folder]).map(path_text).collect()
}
