//! The refused files that a repository holds, which git can print however well the files themselves are kept.

use crate::files::{GitFiles, GitQuestion, PathProbe};
use crate::model::call::ToolCall;
use crate::model::rule::Action;
use crate::model::surface;
use crate::policy::Policy;
use crate::read::search::Suspects;
use crate::text::path_text;

/// The files that git tracks in the project although a rule denies reading them, from the top of the checkout.
pub fn tracked_secrets(policy: &Policy, probe: &dyn PathProbe) -> Vec<String> {
    let resolver = policy.resolver(probe);
    let Some(top) = resolver.checkout_around(resolver.root()) else { return Vec::new() };
    let question = GitQuestion { files: GitFiles::Tracked, revisions: Vec::new(), pathspecs: Vec::new() };
    let suspects = Suspects::new(&policy.rules(), policy.workspace());
    let is_denied = |path: String| {
        let decision = policy.decide_with(&[ToolCall::read(path)], &resolver, &[]);
        decision.findings().iter().any(|it| it.action == Action::Deny && it.surface == surface::PATH_READ)
    };
    let mut names = probe.git_files(resolver.root(), &question).unwrap_or_default();
    names.retain(|name| {
        let path = path_text::child(top, name);
        suspects.holds_path(&path) && is_denied(path)
    });
    names
}
