//! The grant store: `grants.json` in the state folder.

use std::future::ready;
use std::io;
use std::path::Path;
use std::time::Duration;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::BoxFuture;
use futures::stream::BoxStream;
use sayso_authority::Owner;
use sayso_authority::ports::{GrantStore, PortError};
use sayso_authority::wire::WireGrant;
use sayso_domain::Grant;
use serde::{Deserialize, Serialize};

use crate::files::VersionedFile;
use crate::inputs::Inputs;
use crate::same_projects;
use crate::system::{millis, now, watch};
use crate::trust::digest;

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
        !self.owner().has_lapsed(Duration::from_millis(self.created_at), now())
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

/// A change to the store.
enum Edit {
    Add { owner: WireOwner, grants: Vec<WireGrant> },
    Clear(Vec<Owner>),
}

impl Edit {
    fn apply(self, stored: &mut Stored) {
        let records = &mut stored.grants;
        records.retain(Record::is_current);
        match self {
            Self::Add { owner, grants } => {
                for grant in grants {
                    if !records.iter().any(|record| record.owner == owner && record.grant == grant) {
                        records.push(Record { owner: owner.clone(), grant, created_at: millis(now()) });
                    }
                }
            }
            Self::Clear(owners) => records.retain(|record| !owners.contains(&record.owner())),
        }
    }
}

impl FileGrants {
    fn addition(owner: &Owner, grants: &[Grant]) -> Result<Option<Edit>, PortError> {
        let owner = match aliases(owner).swap_remove(0) {
            Owner::Session(session) => WireOwner::Session { session },
            Owner::Project(root) => WireOwner::Project { root },
            Owner::User => WireOwner::Always,
            other => return Err(PortError::new(format!("a grant cannot be stored for {other:?}"))),
        };
        let grants: Vec<WireGrant> = grants.iter().map(WireGrant::from).collect();
        Ok((!grants.is_empty()).then_some(Edit::Add { owner, grants }))
    }

    fn clearing(&self, owner: &Owner) -> Result<Option<Edit>, PortError> {
        let has_grants = !self.grants(std::slice::from_ref(owner))?.is_empty();
        Ok(has_grants.then(|| Edit::Clear(aliases(owner))))
    }

    /// Waits for the store's lock.
    fn make(&self, edit: Option<Edit>) -> Result<(), PortError> {
        let Some(edit) = edit else { return Ok(()) };
        self.file.update(|stored| edit.apply(stored)).map_err(PortError::new)
    }

    /// Makes the edit at once if the lock is free, and else on a thread that waits for it.
    fn start(&self, edit: Option<Edit>) -> Result<BoxFuture<'static, Result<(), PortError>>, PortError> {
        let Some(edit) = edit else { return Ok(ready(Ok(())).boxed()) };
        let lock = self.file.lock_file().map_err(PortError::new)?;
        if lock.file().try_lock().is_ok() {
            return Ok(
                ready(self.file.update_locked(|stored| edit.apply(stored)).map_err(PortError::new)).boxed()
            );
        }
        let store = self.clone();
        let (done, result) = oneshot::channel();
        std::thread::Builder::new()
            .spawn(move || done.send(store.make(Some(edit))))
            .map_err(PortError::new)?;
        Ok(result.map(|result| result.map_err(PortError::new)?).boxed())
    }
}

/// The owners whose grants count as those of `owner`. New ones are kept under the first.
fn aliases(owner: &Owner) -> Vec<Owner> {
    match owner {
        Owner::Project(root) => same_projects(root).into_iter().map(Owner::Project).collect(),
        other => vec![other.clone()],
    }
}

impl GrantStore for FileGrants {
    fn grants(&self, owners: &[Owner]) -> Result<Vec<Grant>, PortError> {
        let owners: Vec<Owner> = owners.iter().flat_map(aliases).collect();
        let records = self.current().map_err(PortError::new)?;
        Ok(records
            .filter(|record| owners.contains(&record.owner()))
            .map(|record| record.grant.into())
            .collect())
    }

    fn save(&self, owner: &Owner, grants: &[Grant]) -> Result<(), PortError> {
        self.make(Self::addition(owner, grants)?)
    }

    fn clear(&self, owner: &Owner) -> Result<(), PortError> {
        self.make(self.clearing(owner)?)
    }

    fn start_saving(&self, owner: &Owner, grants: &[Grant]) -> BoxFuture<'static, Result<(), PortError>> {
        let started = Self::addition(owner, grants).and_then(|edit| self.start(edit));
        async { started?.await }.boxed()
    }

    fn start_clearing(&self, owner: &Owner) -> BoxFuture<'static, Result<(), PortError>> {
        let started = self.clearing(owner).and_then(|edit| self.start(edit));
        async { started?.await }.boxed()
    }

    fn changes(&self) -> Option<BoxStream<'static, ()>> {
        let path = self.file.path.clone();
        let look = move || Inputs::default().look(&path);
        let mut known = look();
        Some(watch::when(move || std::mem::replace(&mut known, look()) != known))
    }
}
