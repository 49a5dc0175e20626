//! Whether a write reaches one of the workspace's guarded files.

use super::guards::{Guards, Step};
use super::{Entry, Resolver};
use crate::model::access::Reach;
use crate::text::path_text;

impl Guards {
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
