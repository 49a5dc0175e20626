//! How the proxy reaches the world.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The user's own proxy, certificates and registries.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The URL of the user's proxy for plain HTTP, with its password. It is empty if there is none.
    pub http_proxy: String,
    /// The same for everything else.
    pub https_proxy: String,
    /// The hosts that are reached directly, as `NO_PROXY` lists them.
    pub no_proxy: String,
    /// PEM files of certificates to trust beside the system's.
    pub roots: Vec<PathBuf>,
    /// Whether the user has switched the check of certificates off.
    pub trusts_any: bool,
    /// The credentials to add to downloads from private registries.
    pub logins: Vec<Login>,
}

/// A private registry's credential.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Login {
    /// The registry's address, without a user or a password.
    pub url: String,
    /// The value of the header `Authorization`.
    pub authorization: String,
}

impl Settings {
    /// The proxy that these variables name. As in curl, a name in lower case comes first.
    pub fn of_variables(variables: &BTreeMap<String, String>) -> Self {
        let first = |names: &[&str]| {
            let spellings = names.iter().flat_map(|name| [name.to_lowercase(), (*name).to_owned()]);
            let mut values = spellings.filter_map(|name| variables.get(&name));
            values.find(|value| !value.is_empty()).cloned().unwrap_or_default()
        };
        Self {
            http_proxy: first(&["HTTP_PROXY", "ALL_PROXY"]),
            https_proxy: first(&["HTTPS_PROXY", "ALL_PROXY"]),
            no_proxy: first(&["NO_PROXY"]),
            ..Self::default()
        }
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings").finish_non_exhaustive()
    }
}
