//! Whether an access reaches the folder of sayso's own credentials.

use super::Resolver;
use crate::model::access::Reach;
use crate::text::path_text;

/// Whether `resolved` is in that folder, or takes it in from above, short of the project root and home.
pub(super) fn are_reached(resolver: &Resolver<'_>, resolved: &str, reach: Reach) -> bool {
    let workspace = resolver.workspace;
    let Some(folder) = &workspace.credentials else {
        return false;
    };
    let folder = resolver.credentials.get_or_init(|| resolver.resolve(folder));
    if !folder.exists() {
        return false;
    }
    let holds = |outer: &str, inner: &str| path_text::below(resolver.platform(), inner, outer).is_some();
    if holds(&folder.path, resolved) {
        return true;
    }
    let descends = matches!(reach, Reach::Contents | Reach::Tree | Reach::Removal);
    let holds_top = |top: &String| holds(resolved, &resolver.resolve(top).path);
    descends
        && holds(resolved, &folder.path)
        && ![&workspace.root, &workspace.home].into_iter().any(holds_top)
}
