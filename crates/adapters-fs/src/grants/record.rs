//! Grants as `grants.json` holds them, and the changes that are made to it.

use std::collections::HashSet;
use std::time::Duration;

use sayso_authority::Owner;
use sayso_authority::ports::PortError;
use sayso_authority::wire::WireGrant;
use sayso_domain::Grant;
use serde::{Deserialize, Serialize};

use crate::files::digest;
use crate::system::{millis, now};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "for", rename_all = "lowercase")]
enum WireOwner {
    Session { session: String },
    Project { root: String },
    Always,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Record {
    #[serde(flatten)]
    owner: WireOwner,
    #[serde(flatten)]
    grant: WireGrant,
    pub created_at: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    answers: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Stored {
    pub grants: Vec<Record>,
}

/// A grant as it is stored.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SavedGrant {
    /// A short name by which it can be revoked.
    pub id: String,
    /// Whom it belongs to.
    pub owner: Owner,
    /// What it covers.
    pub grant: Grant,
}

impl Record {
    pub(super) fn new(owner: &Owner, grant: &Grant) -> Result<Self, PortError> {
        let owner = match owner.clone() {
            Owner::Session(session) => WireOwner::Session { session },
            Owner::Project(root) => WireOwner::Project { root },
            Owner::User => WireOwner::Always,
            other => return Err(PortError::new(format!("a grant cannot be stored for {other:?}"))),
        };
        Ok(Self { owner, grant: grant.into(), created_at: millis(now()), answers: grant.answers.clone() })
    }

    pub(super) fn is_current(&self) -> bool {
        !self.owner().has_lapsed(Duration::from_millis(self.created_at), now())
    }

    pub(super) fn owner(&self) -> Owner {
        match self.owner.clone() {
            WireOwner::Session { session } => Owner::Session(session),
            WireOwner::Project { root } => Owner::Project(root),
            WireOwner::Always => Owner::User,
        }
    }

    pub(super) fn grant(&self) -> Grant {
        let mut grant = Grant::from(self.grant.clone());
        grant.answers.clone_from(&self.answers);
        grant
    }

    pub(super) fn saved(&self) -> SavedGrant {
        let named = serde_json::json!([self.owner, self.grant]).to_string();
        let id = digest(named.as_bytes()).chars().take(8).collect();
        SavedGrant { id, owner: self.owner(), grant: self.grant() }
    }
}

/// A change to the store.
pub(super) enum Edit {
    Add(Vec<Record>),
    Clear(Vec<Owner>),
}

impl Edit {
    pub(super) fn apply(self, records: &mut Vec<Record>) {
        records.retain(Record::is_current);
        match self {
            Self::Add(added) => {
                records.extend(added);
                let mut seen = HashSet::new();
                records.retain(|record| seen.insert((record.owner(), record.grant.clone())));
            }
            Self::Clear(owners) => records.retain(|record| !owners.contains(&record.owner())),
        }
    }
}
