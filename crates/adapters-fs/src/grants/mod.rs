//! The grant store: `grants.json` in the state folder.

mod index;
mod record;

use std::io;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use futures::channel::oneshot;
use futures::stream::BoxStream;
use sayso_authority::Owner;
use sayso_authority::ports::{GrantQuery, GrantStore, PortError};
use sayso_domain::Grant;

pub use record::SavedGrant;

use self::index::Index;
use self::record::{Edit, Record, Stored};
use crate::files::VersionedFile;
use crate::inputs::Inputs;
use crate::repository::same_projects;
use crate::system::watch;

/// A store of this many bytes, about 400 grants, is read through its index and written on a thread.
const LARGE: u64 = 64 << 10;

/// Grants that every process of this user shares.
#[derive(Debug, Clone)]
pub struct FileGrants {
    file: VersionedFile,
    index: PathBuf,
}

impl FileGrants {
    /// The store in the folder `state`.
    pub fn new(state: &Path) -> Self {
        Self { file: VersionedFile { path: state.join("grants.json") }, index: state.join("grants.index") }
    }

    /// Every grant that has not expired, oldest first.
    pub fn list(&self) -> io::Result<Vec<SavedGrant>> {
        Ok(self.records()?.iter().filter(|record| record.is_current()).map(Record::saved).collect())
    }

    /// Removes the grants that pass `test`, and returns them.
    pub fn revoke(&self, test: impl Fn(&SavedGrant) -> bool) -> io::Result<Vec<SavedGrant>> {
        if !self.list()?.iter().any(&test) {
            return Ok(Vec::new());
        }
        self.update(|records| {
            records.extract_if(.., |record| test(&record.saved())).map(|record| record.saved()).collect()
        })
    }

    fn records(&self) -> io::Result<Vec<Record>> {
        Ok(self.file.read::<Stored>()?.grants)
    }

    /// Differs once the store has been written or replaced.
    fn stamp(&self) -> String {
        format!("{:?}", Inputs::default().look(&self.file.path))
    }

    fn is_large(&self) -> bool {
        std::fs::metadata(&self.file.path).is_ok_and(|metadata| metadata.len() >= LARGE)
    }

    /// What `look_up` finds in the index, or else every record.
    fn narrowed(
        &self,
        look_up: impl FnOnce(&mut Index) -> io::Result<Vec<Record>>,
    ) -> io::Result<Vec<Record>> {
        if !self.is_large() {
            return self.records();
        }
        match Index::open(&self.index, &self.stamp()).as_mut().map(look_up) {
            Some(Ok(records)) => Ok(records),
            _ => self.read_and_index(),
        }
    }

    fn read_and_index(&self) -> io::Result<Vec<Record>> {
        // If the store changes while it is read, the index has the older stamp and is never used.
        let stamp = self.stamp();
        let records = self.records()?;
        // Without an index a call is only slower.
        Index::write(&self.index, &stamp, &records).ok();
        Ok(records)
    }

    /// Waits for the store's lock.
    fn update<R>(&self, change: impl FnOnce(&mut Vec<Record>) -> R) -> io::Result<R> {
        let result = self.file.update(|stored: &mut Stored| change(&mut stored.grants))?;
        if self.is_large() {
            self.read_and_index().ok();
        } else {
            std::fs::remove_file(&self.index).ok();
        }
        Ok(result)
    }

    fn addition(owner: &Owner, grants: &[Grant]) -> Result<Option<Edit>, PortError> {
        let owner = aliases(owner).swap_remove(0);
        let records: Vec<Record> =
            grants.iter().map(|grant| Record::new(&owner, grant)).collect::<Result<_, _>>()?;
        Ok((!records.is_empty()).then_some(Edit::Add(records)))
    }

    fn clearing(&self, owner: &Owner) -> Result<Option<Edit>, PortError> {
        let owners = aliases(owner);
        let records = self.narrowed(|index| index.newest(&owners)).map_err(PortError::new)?;
        let has_grants = records.iter().any(|record| owners.contains(&record.owner()));
        Ok(has_grants.then_some(Edit::Clear(owners)))
    }

    /// Makes the edit at once if that is quick, and else on a thread, which goes on if the future is dropped.
    async fn make(&self, edit: Option<Edit>) -> Result<(), PortError> {
        let Some(edit) = edit else { return Ok(()) };
        let lock = self.file.lock_file().map_err(PortError::new)?;
        if !self.is_large() && lock.file().try_lock().is_ok() {
            let made = self.file.update_locked(|stored: &mut Stored| edit.apply(&mut stored.grants));
            return made.map_err(PortError::new);
        }
        let store = self.clone();
        let (done, result) = oneshot::channel();
        std::thread::Builder::new()
            .spawn(move || done.send(store.update(|records| edit.apply(records))))
            .map_err(PortError::new)?;
        result.await.map_err(PortError::new)?.map_err(PortError::new)
    }
}

/// The owners whose grants count as those of `owner`. New ones are kept under the first.
fn aliases(owner: &Owner) -> Vec<Owner> {
    match owner {
        Owner::Project(root) => same_projects(root).into_iter().map(Owner::Project).collect(),
        other => vec![other.clone()],
    }
}

#[async_trait]
impl GrantStore for FileGrants {
    fn grants(&self, query: GrantQuery<'_>) -> Result<Vec<Grant>, PortError> {
        let owners = aliases(query.owner);
        let records = match query.asking {
            Some(asking) => self.narrowed(|index| index.candidates(&owners, asking)),
            None => self.records(),
        };
        let applies = |record: &&Record| owners.contains(&record.owner()) && record.is_current();
        Ok(records.map_err(PortError::new)?.iter().filter(applies).map(Record::grant).collect())
    }

    async fn save(&self, owner: &Owner, grants: &[Grant]) -> Result<(), PortError> {
        self.make(Self::addition(owner, grants)?).await
    }

    async fn clear(&self, owner: &Owner) -> Result<(), PortError> {
        self.make(self.clearing(owner)?).await
    }

    fn changes(&self) -> Option<BoxStream<'static, ()>> {
        let store = self.clone();
        let mut known = store.stamp();
        let path = self.file.path.clone();
        let has_changed = move || std::mem::replace(&mut known, store.stamp()) != known;
        Some(watch::when(move || vec![path.clone()], has_changed))
    }
}
