//! The file system of one run, as it goes to the process that builds it.

use std::path::Path;

use sayso_domain::plan::{Exposure, Place, Plan};
use serde::{Deserialize, Serialize};

/// What the kernel needs to know of a [`Plan`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Layout {
    /// Each before those that it holds.
    pub mounts: Vec<Mount>,
    pub links: Vec<Link>,
    /// Each before those that it holds.
    pub pinned: Vec<String>,
    pub dropped_variables: Vec<String>,
    pub variables: Vec<(String, String)>,
    /// The files that may be connected to, if they are sockets.
    pub sockets: Vec<String>,
    /// Beside the usual ones.
    pub devices: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Mount {
    pub path: String,
    pub shows: Shows,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Shows {
    Mask,
    Nothing,
    Scratch,
    Text(String),
    /// In base64.
    Bytes(String),
    ReadOnly,
    Writable,
    /// A link to a private file with this text, under this number among the drafts. Git follows it to write.
    DraftFile(usize, String),
    /// A private folder with copies of the real one's files, under this number among the drafts.
    DraftFolder(usize),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Link {
    pub path: String,
    pub target: String,
}

impl From<&Plan> for Layout {
    fn from(plan: &Plan) -> Self {
        let mount = |(number, place): (usize, &Place)| Mount {
            path: place.path.clone(),
            shows: match (place.exposure, place.replacement.clone()) {
                (Exposure::Writable, _) => Shows::Writable,
                (Exposure::ReadOnly, Some(text)) if place.is_draft => Shows::DraftFile(number, text),
                (Exposure::ReadOnly, None) if place.is_draft => Shows::DraftFolder(number),
                (Exposure::ReadOnly, text) => text.map_or(Shows::ReadOnly, Shows::Text),
                (Exposure::Scratch, _) => Shows::Scratch,
                (Exposure::Hidden, _) => Shows::Nothing,
                _ => Shows::Mask,
            },
        };
        let links =
            plan.links.iter().map(|link| Link { path: link.path.clone(), target: link.target.clone() });
        Self {
            mounts: plan.places.iter().enumerate().map(mount).collect(),
            links: links.collect(),
            pinned: plan.pinned.clone(),
            dropped_variables: plan.carried.dropped_variables.clone(),
            variables: plan.carried.variables.clone(),
            sockets: plan.carried.sockets.clone(),
            devices: plan.carried.devices.clone(),
        }
    }
}

#[cfg_attr(
    not(all(feature = "sandbox", target_os = "linux")),
    allow(dead_code, reason = "nothing runs here")
)]
impl Layout {
    /// What the program finds at the absolute `path`, which must be free of links.
    pub(super) fn shows(&self, path: &Path) -> &Shows {
        let deepest = self.mounts.iter().rev().find(|mount| path.starts_with(&mount.path));
        deepest.map_or(&Shows::Nothing, |mount| &mount.shows)
    }

    /// Whether the program can change the real file at `path`.
    pub(super) fn can_write(&self, path: &Path) -> bool {
        *self.shows(path) == Shows::Writable
    }

    /// The mounts that hold something back in a real folder. One falls off when its file is replaced from outside.
    pub(super) fn fragile(&self) -> impl Iterator<Item = &Mount> {
        self.mounts.iter().filter(|mount| {
            let around = Path::new(&mount.path).parent().map(|folder| self.shows(folder));
            match mount.shows {
                Shows::Writable | Shows::Scratch | Shows::Nothing => false,
                Shows::Mask | Shows::Text(_) => matches!(around, Some(Shows::Writable | Shows::ReadOnly)),
                _ => around == Some(&Shows::Writable),
            }
        })
    }
}
