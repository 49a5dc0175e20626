//! The names of the guarded files, prepared once for a policy.

use crate::model::workspace::Workspace;
use crate::text::{Platform, path_text};

/// The names of the guarded files, arranged for look-up. It holds nothing that the file system has said.
#[derive(Debug)]
pub(crate) struct Guards {
    pub absolute: Vec<String>,
    pub relative: Vec<String>,
    /// Each guarded file and each folder above one, with a folder right before what it holds.
    ///
    /// `None` if the names alone do not show where the files are.
    pub steps: Option<Vec<Step>>,
}

#[derive(Debug)]
pub(crate) struct Step {
    pub path: String,
    /// How many of the following steps lie below it.
    pub below: usize,
}

impl Guards {
    pub(super) fn new(workspace: &Workspace) -> Self {
        let platform = workspace.platform;
        let names = workspace.guarded.iter().map(|name| platform.normalise(name).into_owned());
        let (absolute, relative) = names.partition(|name| platform.is_absolute(name));
        let mut guards = Self { absolute, relative, steps: None };
        let files: Vec<String> = guards.files(&workspace.root).collect();
        if platform == Platform::Linux && files.iter().all(|file| path_text::is_plain(file)) {
            guards.steps = Some(steps(&files));
        }
        guards
    }

    fn files(&self, root: &str) -> impl Iterator<Item = String> {
        self.relative
            .iter()
            .map(move |name| path_text::child(root, name))
            .chain(self.absolute.iter().cloned())
    }
}

fn steps(files: &[String]) -> Vec<Step> {
    let mut paths: Vec<&str> = Vec::new();
    for file in files {
        paths.extend(file.match_indices('/').skip(1).map(|(at, _)| &file[..at]).chain([file.as_str()]));
    }
    // A slash sorts first, or `a.b` would come between `a` and `a/b`.
    let rank = |byte: u8| if byte == b'/' { 0 } else { byte };
    paths.sort_unstable();
    paths.dedup();
    paths.sort_by(|left, right| left.bytes().map(rank).cmp(right.bytes().map(rank)));
    let step = |(at, path): (usize, &&str)| {
        let is_below = |later: &&&str| path_text::below(Platform::Linux, later, path).is_some();
        Step { path: (*path).to_owned(), below: paths[at + 1..].iter().take_while(is_below).count() }
    };
    paths.iter().enumerate().map(step).collect()
}
