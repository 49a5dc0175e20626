//! Links that lead out of the project to what a confined program cannot see, as `npm link` makes.
//!
//! They are not followed, since a confined program can make a link to anything. A person has to open the place.

use super::{Exposure, Plan};
use crate::files::{Kind, PathProbe, Resolver};
use crate::text::path_text;

const PACKAGES: &str = "node_modules";

pub(super) struct HiddenLink {
    /// From the project's root.
    pub link: String,
    pub target: String,
}

impl Plan {
    /// Those at the top of the project or among its packages, whose name passes `is_wanted`.
    pub(super) fn hidden_links(
        &self,
        resolver: &Resolver<'_>,
        probe: &dyn PathProbe,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Vec<HiddenLink> {
        let mut found = Vec::new();
        let mut folders = vec![String::new()];
        while let Some(folder) = folders.pop() {
            for listed in probe.contents(&path_text::child(resolver.root(), &folder)).into_iter().flatten() {
                let link = format!("{folder}{}", listed.name);
                let is_scope = folder.trim_end_matches('/') == PACKAGES && listed.name.starts_with('@');
                if listed.kind == Kind::Folder && (link == PACKAGES || is_scope) {
                    folders.push(link + "/");
                } else if listed.kind == Kind::Link && is_wanted(&listed.name) {
                    let path = path_text::child(resolver.root(), &link);
                    let real = resolver.resolve(&path);
                    let is_hidden = matches!(self.exposure(&real.path), Exposure::Hidden | Exposure::Scratch);
                    // A link to a refused file has a place of its own, which says why.
                    let has_place = self.places.iter().any(|place| place.path == path);
                    if real.exists() && is_hidden && !has_place {
                        found.push(HiddenLink { link, target: real.path.clone() });
                    }
                }
            }
        }
        found
    }
}
