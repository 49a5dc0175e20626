//! A file in another worktree of the project, as the same file of this one.

use crate::model::workspace::Workspace;
use crate::text::path_text;

/// Where the absolute `path` would be in this checkout, if it lies in a copy of it.
pub(super) fn counterpart(workspace: &Workspace, path: &str) -> Option<String> {
    let below = |folder: &str| path_text::below(workspace.platform, path, folder);
    let in_copy = |copy: &String| match copy.strip_suffix("/*") {
        Some(parent) => below(parent)?.split_once('/').map(|(_, rest)| rest),
        None => below(copy),
    };
    let rest = workspace.copies.iter().filter_map(in_copy).min_by_key(|rest| rest.len())?;
    let checkout = workspace.checkout.as_ref().unwrap_or(&workspace.root);
    // This checkout may itself lie inside one of the copies.
    let is_own = below(checkout).is_some_and(|own| own.len() <= rest.len());
    (!is_own && !rest.is_empty()).then(|| path_text::child(checkout, rest))
}
