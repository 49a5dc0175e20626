//! Where a folder that a rule or a setting names really is, since it may lie behind a link.

use std::rc::Rc;

use super::resolver::{Resolved, Resolver};
use crate::text::path_text;
use crate::text::pattern::literal_folder;

/// A folder that the policy names, as it is at this moment.
pub(crate) struct NamedFolder {
    pub real: Rc<Resolved>,
    /// Whether the way to it leads through a link inside the project.
    ///
    /// An agent could have made that link, so a refusal follows it and an allow does not.
    pub is_planted: bool,
}

impl Resolver<'_> {
    /// A relative `folder` starts from the project's root.
    pub(crate) fn named_folder(&self, folder: &str) -> NamedFolder {
        let real = self.resolve(&path_text::join(self.platform(), self.root(), folder));
        let is_in_project = |link: &String| path_text::below(self.platform(), link, self.root()).is_some();
        NamedFolder { is_planted: real.links.iter().any(is_in_project), real }
    }

    /// The same pattern from where its literal start really is, unless that is where it says.
    pub(crate) fn behind_links(&self, pattern: &str) -> Option<String> {
        let start = literal_folder(pattern);
        if start.is_empty() || self.is_direct(start) {
            return None;
        }
        let real = self.named_folder(start).real;
        let is_elsewhere = !real.links.is_empty() || path_text::climbs(start) > 0;
        is_elsewhere.then(|| [&real.path, &pattern[start.len()..]].concat())
    }
}
