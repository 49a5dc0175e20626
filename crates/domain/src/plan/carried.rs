//! What is carried into the sandbox, so that tools work there as they do outside.

use super::network::Network;
use crate::files::PathProbe;
use crate::text::path_text;

/// The cause of a place that shows a copy.
pub(super) const COPY: &str = "it is a copy without the secrets";
/// The starts of the names in `/dev` through which graphics cards are used.
const GPU_DEVICES: [&str; 5] = ["accel", "dri", "dxg", "kfd", "nvidia"];

/// The part of a plan that is about the user's tools, and not about which files are in reach.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Carried {
    /// The variables that have a placeholder in them, with what the program gets.
    pub variables: Vec<(String, String)>,
    /// The names of the variables that the program does not get.
    pub dropped_variables: Vec<String>,
    /// Each name that has a placeholder.
    pub withheld: Vec<Withheld>,
    /// What else a tool will find different, each with its cause.
    pub notices: Vec<String>,
    /// What this very call is told at its end, since its output would mislead.
    pub notes: Vec<String>,
    /// The caches that the project's tools would make, and that are made before the program starts.
    pub missing_folders: Vec<String>,
    /// The files that are opened by name. The program can connect to any of them that is a socket.
    pub sockets: Vec<String>,
    /// The devices that are opened beside the usual ones.
    pub devices: Vec<String>,
    /// The way to the network.
    pub network: Network,
}

/// A name whose value is replaced by a placeholder.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Withheld {
    /// The file that sets it. There is none for a variable of the environment.
    pub file: Option<String>,
    /// The name.
    pub name: String,
}

/// The devices of this machine's graphics cards.
pub(super) fn gpu_devices(probe: &dyn PathProbe) -> Vec<String> {
    let names =
        probe.list("/dev").into_iter().filter(|name| GPU_DEVICES.iter().any(|it| name.starts_with(it)));
    names.map(|name| path_text::child("/dev", &name)).collect()
}
