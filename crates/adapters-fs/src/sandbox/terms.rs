//! All that the keeper needs to know of a plan. It may come from a session in another process.

use sayso_domain::plan::{Guarding, Needs, Plan};
use serde::{Deserialize, Serialize};

use super::layout::Layout;

/// The terms of one confined run.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Terms {
    pub(super) layout: Layout,
    pub(super) needs: Vec<(String, String)>,
    pub(super) watched: Vec<Watched>,
    pub(super) unwatched: Vec<String>,
    pub(super) unlisted: Vec<String>,
    pub(super) host_folder: Option<String>,
    pub(super) checkouts: Vec<Checkout>,
    /// Each remote as the settings have it, and an address that git could make of that.
    pub(super) remotes: Vec<(String, String)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Watched {
    pub path: String,
    pub links: Vec<String>,
    #[serde(with = "GuardingForm")]
    pub guarding: Guarding,
    pub why: String,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Guarding", rename_all = "camelCase")]
enum GuardingForm {
    File,
    NamedByGit,
    TrackedSecret,
    GitSettings,
    GitHooks,
    GitPointer,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Checkout {
    pub top: String,
    pub git_folder: String,
    pub common: String,
}

impl Terms {
    /// The terms of `plan`, which was made for `needs`.
    pub fn new(plan: Plan, needs: &Needs) -> Self {
        let layout = Layout::from(&plan);
        let watched = plan.watched.into_iter();
        let checkouts = plan.checkouts.into_iter();
        Self {
            layout,
            needs: needs.pairs(),
            watched: watched
                .map(|it| Watched { path: it.path, links: it.links, guarding: it.guarding, why: it.why })
                .collect(),
            unwatched: plan.unwatched,
            unlisted: plan.unlisted,
            host_folder: plan.host_folder,
            checkouts: checkouts
                .map(|it| Checkout { top: it.top, git_folder: it.git_folder, common: it.common })
                .collect(),
            remotes: plan.remotes.into_iter().map(|remote| (remote.written, remote.address)).collect(),
        }
    }
}
