//! Learns at once that a server has gone, however it died, by waiting for its lock.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::Shared;
use parking_lot::Mutex;

use crate::files::open_regular;

type Departure = Shared<oneshot::Receiver<()>>;

/// A wait for a lock cannot be called off, so one thread for each server waits on behalf of every ask.
static AWAITED: Mutex<BTreeMap<PathBuf, Departure>> = Mutex::new(BTreeMap::new());

/// Ends when the server that holds the file `presence` has let go of it.
pub(super) fn of(presence: &Path) -> io::Result<impl Future<Output = ()> + use<>> {
    let mut awaited = AWAITED.lock();
    let departure = match awaited.get(presence) {
        Some(departure) => departure.clone(),
        None => {
            let file = open_regular(presence)?;
            let path = presence.to_owned();
            let (serving, departure) = oneshot::channel();
            std::thread::Builder::new().spawn(move || {
                // If the lock cannot be waited for, the entry stays and never ends, and the slow poll is
                // left.
                if file.file().lock_shared().is_err() {
                    return std::mem::forget(serving);
                }
                AWAITED.lock().remove(&path);
                drop(serving);
            })?;
            awaited.entry(presence.to_owned()).or_insert(departure.shared()).clone()
        }
    };
    Ok(departure.map(drop))
}
