//! All that the keeper needs to know of a plan. It may come from a session in another process.

use sayso_domain::plan::{Credential, Guarding, Needs, Plan};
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
    pub(super) network: Network,
    /// The caches to make before the program starts.
    pub(super) missing_folders: Vec<String>,
    /// What the call is told at its end.
    pub(super) notes: Vec<String>,
}

/// See [`sayso_domain::plan::Network`].
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Network {
    pub logins: Vec<Login>,
    pub own_proxy: Option<String>,
    pub roots: Vec<String>,
    pub published_ports: Vec<u16>,
    pub proxy_variables: Vec<(String, String)>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Login {
    pub url: String,
    #[serde(with = "CredentialForm")]
    pub credential: Credential,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Credential", rename_all = "camelCase")]
enum CredentialForm {
    Header(String),
    Login(String),
    EncodedPassword(String, String),
}

impl std::fmt::Debug for Network {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Network").finish_non_exhaustive()
    }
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
    GitSteps,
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
        let network = plan.carried.network;
        let logins = network
            .registries
            .into_iter()
            .filter_map(|it| Some(Login { url: it.url, credential: it.credential? }));
        Self {
            layout,
            network: Network {
                logins: logins.collect(),
                own_proxy: network.own_proxy,
                roots: network.roots,
                published_ports: network.published_ports,
                proxy_variables: network.proxy_variables,
            },
            missing_folders: plan.carried.missing_folders,
            notes: plan.carried.notes,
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
