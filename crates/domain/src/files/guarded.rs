//! Whether a write reaches one of the workspace's guarded files.

use super::{Entry, Resolver};
use crate::model::access::Reach;
use crate::model::workspace::Workspace;
use crate::text::{Platform, path_text};

/// The names of the guarded files, arranged for look-up. It holds nothing that the file system has said.
#[derive(Debug)]
pub(crate) struct Guards {
    absolute: Vec<String>,
    relative: Vec<String>,
    /// Each guarded file and each folder above one, with a folder right before what it holds.
    ///
    /// `None` if the names alone do not show where the files are.
    steps: Option<Vec<Step>>,
}

#[derive(Debug)]
struct Step {
    path: String,
    /// How many of the following steps lie below it.
    below: usize,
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

    pub(super) fn cover(&self, resolver: &Resolver<'_>, spellings: &[&str; 2], reach: Reach) -> bool {
        let (workspace, platform) = (resolver.workspace, resolver.platform());
        let holds = |folder: &str, path: &str| path_text::below(platform, path, folder).is_some();
        let is_top = |path: &str| {
            [&workspace.root, &workspace.home]
                .iter()
                .any(|top| holds(path, top) || holds(path, &resolver.resolve(top).path))
        };
        // `part` is `path`, or for a relative entry its end.
        let touches = |path: &str, part: &str, guarded: &str| {
            holds(guarded, part) || (reach != Reach::Creation && holds(part, guarded) && !is_top(path))
        };
        let ends_in_guarded_name = |path: &str| {
            let folded = platform.fold(path);
            let slashes = folded.bytes().enumerate().filter(|(_, byte)| *byte == b'/');
            slashes.map(|(at, _)| &folded[at + 1..]).any(|end| {
                let first = end.bytes().next();
                self.relative.iter().any(|name| name.bytes().next() == first && touches(path, end, name))
            })
        };
        let linked = resolver.guarded_elsewhere.get_or_init(|| self.real_places(resolver));
        let distinct = &spellings[..if spellings[0] == spellings[1] { 1 } else { 2 }];
        distinct.iter().any(|path| {
            ends_in_guarded_name(path)
                || self.absolute.iter().chain(linked).any(|file| touches(path, path, file))
        })
    }

    /// Where the guarded files really are, unless all of them are where their names say.
    fn real_places(&self, resolver: &Resolver<'_>) -> Vec<String> {
        if self.steps.as_ref().is_some_and(|steps| meet_no_link(steps, resolver)) {
            return Vec::new();
        }
        self.relative
            .iter()
            .chain(&self.absolute)
            .map(|name| resolver.named_folder(name).real.path.clone())
            .collect()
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

fn meet_no_link(steps: &[Step], resolver: &Resolver<'_>) -> bool {
    let mut at = 0;
    while let Some(step) = steps.get(at) {
        at += match resolver.glance(&step.path) {
            None | Some(Entry::Folder) => 1,
            Some(Entry::Missing | Entry::File) => 1 + step.below,
            Some(_) => return false,
        };
    }
    true
}
