//! The stores, as a session uses them.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use futures::channel::oneshot;
use sayso_authority::ports::{PortError, Snapshots};
use sayso_authority::{CallKey, LoadedPolicy};
use sayso_domain::Policy;
use sayso_domain::changes::Intent;

use super::error::StoreError;
use super::store::ChangeStore;
use crate::Folders;

/// Keeps each project's snapshots in the user's state folder. Scans run on threads of their own.
#[derive(Clone)]
pub struct FileSnapshots {
    folders: Folders,
    helper: Option<Arc<dyn Fn() + Send + Sync>>,
}

impl std::fmt::Debug for FileSnapshots {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FileSnapshots").field("state", &self.folders.state).finish_non_exhaustive()
    }
}

impl FileSnapshots {
    /// The stores of the user who has these folders.
    pub fn new(folders: &Folders) -> Self {
        Self { folders: folders.clone(), helper: None }
    }

    /// For a process that serves one call. It scans on the caller's thread, and has `start` start another
    /// process for a first snapshot.
    #[must_use]
    pub fn with_helper(self, start: Arc<dyn Fn() + Send + Sync>) -> Self {
        Self { helper: Some(start), ..self }
    }

    fn store(&self, loaded: &LoadedPolicy) -> Result<ChangeStore, StoreError> {
        ChangeStore::of_project(Path::new(&loaded.policy.workspace().root), &self.folders)
    }

    fn prepare_in_background(&self, store: ChangeStore, loaded: Arc<LoadedPolicy>) {
        match &self.helper {
            Some(start) => start(),
            // Whatever goes wrong here goes wrong for the first call too, which says so.
            None => drop(std::thread::Builder::new().spawn(move || store.prepare(&loaded.policy).ok())),
        }
    }

    /// The store, if it has an open call or an untold line for `session`. Finding that out takes no scan.
    ///
    /// The call may have deleted or made the `.git` by which its store was found, so each folder above is tried.
    fn concerning(&self, loaded: &LoadedPolicy, session: &str) -> Option<ChangeStore> {
        let root = Path::new(&loaded.policy.workspace().root);
        let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
        let mut stores = root.ancestors().map(|top| ChangeStore::at(top.to_owned(), &self.folders));
        stores.find(|store| store.calls().is_ok_and(|calls| calls.concern(session)))
    }

    async fn run<T: Send + 'static>(
        &self,
        store: ChangeStore,
        loaded: Arc<LoadedPolicy>,
        work: impl FnOnce(&ChangeStore, &Policy) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        // A process that serves one call has nothing else to do meanwhile.
        if self.helper.is_some() {
            return work(&store, &loaded.policy);
        }
        let (sender, receiver) = oneshot::channel();
        std::thread::Builder::new().spawn(move || sender.send(work(&store, &loaded.policy)).ok())?;
        receiver.await.map_err(|_| std::io::Error::other("an internal error"))?
    }
}

fn digest(key: &CallKey) -> String {
    blake3::hash(key.call.as_bytes()).to_hex()[..32].to_owned()
}

#[async_trait]
impl Snapshots for FileSnapshots {
    fn prepare(&self, loaded: Arc<LoadedPolicy>) {
        let Ok(store) = self.store(&loaded) else { return };
        if self.helper.is_none() || !store.prepare_if_quick(&loaded.policy) {
            self.prepare_in_background(store, loaded);
        }
    }

    async fn begin(&self, loaded: Arc<LoadedPolicy>, key: CallKey, intent: Intent) -> Result<(), PortError> {
        let store = self.store(&loaded).map_err(PortError::new)?;
        let begin = move |store: &ChangeStore, policy: &Policy| {
            store.begin(policy, &key.session, &digest(&key), &intent)
        };
        let begun = self.run(store.clone(), Arc::clone(&loaded), begin).await;
        if matches!(begun, Err(StoreError::NotReady | StoreError::OutOfTime)) && store.is_idle() {
            self.prepare_in_background(store, loaded);
        }
        begun.map_err(PortError::new)
    }

    async fn end(&self, loaded: Arc<LoadedPolicy>, key: CallKey) -> Result<Vec<String>, PortError> {
        let Some(store) = self.concerning(&loaded, &key.session) else { return Ok(Vec::new()) };
        let end = move |store: &ChangeStore, policy: &Policy| store.end(policy, &key.session, &digest(&key));
        self.run(store, loaded, end).await.map_err(PortError::new)
    }

    async fn cancel(&self, loaded: Arc<LoadedPolicy>, key: CallKey) -> Result<(), PortError> {
        let Some(store) = self.concerning(&loaded, &key.session) else { return Ok(()) };
        let cancel = move |store: &ChangeStore, _: &Policy| store.cancel(&key.session, &digest(&key));
        self.run(store, loaded, cancel).await.map_err(PortError::new)
    }

    async fn close(&self, loaded: Arc<LoadedPolicy>, session: String) -> Result<(), PortError> {
        let Some(store) = self.concerning(&loaded, &session) else { return Ok(()) };
        self.run(store, loaded, move |store, policy| store.close(policy, &session))
            .await
            .map_err(PortError::new)
    }
}
