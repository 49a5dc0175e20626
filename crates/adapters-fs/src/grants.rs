//! The grant store: `grants.json` in the state folder.

use std::io;
use std::path::Path;
use std::time::Duration;

use sayso_authority::Owner;
use sayso_authority::ports::{GrantStore, PortError};
use sayso_domain::Grant;
use serde::{Deserialize, Serialize};

use crate::files::VersionedFile;
use crate::system::{millis, now};
use crate::trust::digest;

/// How long a session grant, a kept ask or an unused approval lasts.
pub(crate) const DAY: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct WireGrant {
    surface: String,
    pattern: String,
    #[serde(default)]
    exact: bool,
}

impl From<&Grant> for WireGrant {
    fn from(grant: &Grant) -> Self {
        Self { surface: grant.surface.clone(), pattern: grant.pattern.clone(), exact: grant.exact }
    }
}

impl From<WireGrant> for Grant {
    fn from(WireGrant { surface, pattern, exact }: WireGrant) -> Self {
        if exact { Self::exact(surface, pattern) } else { Self::new(surface, pattern) }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "for", rename_all = "lowercase")]
enum WireOwner {
    Session { session: String },
    Project { root: String },
    Always,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    #[serde(flatten)]
    owner: WireOwner,
    #[serde(flatten)]
    grant: WireGrant,
    created_at: u64,
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    grants: Vec<Record>,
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
    fn is_current(&self) -> bool {
        !matches!(self.owner, WireOwner::Session { .. })
            || now() < Duration::from_millis(self.created_at).saturating_add(DAY)
    }

    fn owner(&self) -> Owner {
        match self.owner.clone() {
            WireOwner::Session { session } => Owner::Session(session),
            WireOwner::Project { root } => Owner::Project(root),
            WireOwner::Always => Owner::User,
        }
    }

    fn saved(&self) -> SavedGrant {
        let named = serde_json::json!([self.owner, self.grant]).to_string();
        SavedGrant {
            id: digest(named.as_bytes()).chars().take(8).collect(),
            owner: self.owner(),
            grant: self.grant.clone().into(),
        }
    }
}

/// Grants that every process of this user shares.
#[derive(Debug, Clone)]
pub struct FileGrants {
    file: VersionedFile,
}

impl FileGrants {
    /// The store in the folder `state`.
    pub fn new(state: &Path) -> Self {
        Self { file: VersionedFile { path: state.join("grants.json") } }
    }

    fn current(&self) -> io::Result<impl Iterator<Item = Record>> {
        Ok(self.file.read::<Stored>()?.grants.into_iter().filter(Record::is_current))
    }

    /// Every grant that has not expired, oldest first.
    pub fn list(&self) -> io::Result<Vec<SavedGrant>> {
        Ok(self.current()?.map(|record| record.saved()).collect())
    }

    /// Removes the grants that pass `test`, and returns them.
    pub fn revoke(&self, test: impl Fn(&SavedGrant) -> bool) -> io::Result<Vec<SavedGrant>> {
        if !self.list()?.iter().any(&test) {
            return Ok(Vec::new());
        }
        self.file.update(|stored: &mut Stored| {
            stored
                .grants
                .extract_if(.., |record| test(&record.saved()))
                .map(|record| record.saved())
                .collect()
        })
    }
}

impl GrantStore for FileGrants {
    fn grants(&self, owners: &[Owner]) -> Result<Vec<Grant>, PortError> {
        Ok(self
            .current()
            .map_err(PortError::new)?
            .filter(|record| owners.contains(&record.owner()))
            .map(|record| record.grant.into())
            .collect())
    }

    fn save(&self, owner: &Owner, grants: &[Grant]) -> Result<(), PortError> {
        let known = self.grants(std::slice::from_ref(owner))?;
        if grants.iter().all(|grant| known.contains(grant)) {
            return Ok(());
        }
        let wire_owner = match owner.clone() {
            Owner::Session(session) => WireOwner::Session { session },
            Owner::Project(root) => WireOwner::Project { root },
            Owner::User => WireOwner::Always,
            other => return Err(PortError::new(format!("a grant cannot be stored for {other:?}"))),
        };
        let add = |stored: &mut Stored| {
            stored.grants.retain(|record| {
                record.is_current()
                    && !(record.owner == wire_owner && grants.contains(&record.grant.clone().into()))
            });
            stored.grants.extend(grants.iter().map(|grant| Record {
                owner: wire_owner.clone(),
                grant: grant.into(),
                created_at: millis(now()),
            }));
        };
        self.file.update(add).map_err(PortError::new)
    }

    fn clear(&self, owner: &Owner) -> Result<(), PortError> {
        self.revoke(|saved| saved.owner == *owner).map(drop).map_err(PortError::new)
    }
}
