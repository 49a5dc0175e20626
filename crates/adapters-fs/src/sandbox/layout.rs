//! The form in which a plan goes to the process that carries it out.

use sayso_domain::plan::{Exposure, Plan, StandIn};
use serde::{Deserialize, Serialize};

/// What the kernel needs to know of a [`Plan`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Layout {
    /// Each before those that it holds.
    pub(super) mounts: Vec<Mount>,
    pub(super) links: Vec<Link>,
    /// Each before those that it holds.
    pub(super) pinned: Vec<String>,
    pub(super) dropped_variables: Vec<String>,
    pub(super) forwarded_ports: Vec<u16>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Mount {
    pub path: String,
    pub shows: Shows,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stand_in: Option<Placeholder>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Shows {
    Mask,
    Nothing,
    Scratch,
    Text(String),
    ReadOnly,
    Writable,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Placeholder {
    Folder,
    File(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Link {
    pub path: String,
    pub target: String,
}

impl From<&Plan> for Layout {
    fn from(plan: &Plan) -> Self {
        let mounts = plan.places.iter().map(|place| Mount {
            path: place.path.clone(),
            shows: match place.exposure {
                Exposure::Writable => Shows::Writable,
                Exposure::ReadOnly => place.replacement.clone().map_or(Shows::ReadOnly, Shows::Text),
                Exposure::Scratch => Shows::Scratch,
                Exposure::Hidden => Shows::Nothing,
                _ => Shows::Mask,
            },
            stand_in: place.stand_in.as_ref().map(|stand_in| match stand_in {
                StandIn::File(text) => Placeholder::File(text.clone()),
                _ => Placeholder::Folder,
            }),
        });
        let links =
            plan.links.iter().map(|link| Link { path: link.path.clone(), target: link.target.clone() });
        Self {
            mounts: mounts.collect(),
            links: links.collect(),
            pinned: plan.pinned.clone(),
            dropped_variables: plan.dropped_variables.clone(),
            forwarded_ports: plan.forwarded_ports.clone(),
        }
    }
}
