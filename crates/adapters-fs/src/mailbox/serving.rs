//! The serving side.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use futures::stream::BoxStream;
use sayso_authority::ports::{IdSource, Inbox, PortError};
use sayso_authority::{Ask, Ruling};
use sayso_domain::limits::MAX_PAYLOAD_BYTES;

use super::layout::{Layout, create_locked, is_running, lock_state};
use super::{FileMailbox, key, request, response, watch};
use crate::RandomIds;
use crate::files::{is_plain_name, open_private_for_append, read_if_present, write_private};

/// Some children of pi-permission-system give up on a heartbeat that is five seconds old.
const HEARTBEAT: Duration = Duration::from_millis(2500);

/// One root in which an address is served.
pub(super) struct Served {
    layout: Layout,
    presence: PathBuf,
    last_beat: Instant,
    _lock: File,
}

impl Served {
    fn new(layout: Layout) -> io::Result<Self> {
        let presence = layout.server(&RandomIds.next_id());
        let held = create_locked(&presence, b"")?;
        let served = Self { layout, presence, last_beat: Instant::now(), _lock: held };
        served.layout.make_folders()?;
        served.layout.beat()?;
        Ok(served)
    }

    fn keep_alive(&mut self) {
        if self.last_beat.elapsed() < HEARTBEAT {
            return;
        }
        self.last_beat = Instant::now();
        // A failure here is tried again with the next beat.
        if self.presence.exists() {
            self.layout.beat().ok();
        } else if let Ok(again) = Self::new(self.layout.clone()) {
            *self = again;
        }
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        std::fs::remove_file(&self.presence).ok();
        self.layout.tidy_if_unserved();
    }
}

pub(super) struct Claim {
    layout: Layout,
    sender_holds_lock: bool,
    _lock: fs_err::File,
}

impl Claim {
    fn is_wanted(&self, id: &str) -> bool {
        // Their ids are `<time>-<random>-<process id>`.
        let pid = id.splitn(3, '-').nth(2).and_then(|pid| pid.parse().ok());
        match lock_state(&self.layout.request(id)) {
            Some(locked) if self.sender_holds_lock => locked,
            Some(_) => pid.is_none_or(is_running),
            None => self.layout.request(id).exists(),
        }
    }
}

impl Inbox for FileMailbox {
    fn open(&self, address: &str) -> Result<BoxStream<'static, ()>, PortError> {
        let served = self
            .own
            .iter()
            .map(|root| Served::new(Layout::new(root, address)))
            .collect::<io::Result<Vec<_>>>()
            .map_err(PortError::new)?;
        let is_request = |path: &Path| {
            path.ends_with("requests")
                || (path.extension().is_some_and(|it| it == "json")
                    && path.parent().is_some_and(|it| it.ends_with("requests")))
        };
        let changes = futures::stream::select_all(
            served.iter().map(|served| watch::changes(&served.layout.folder, is_request)),
        );
        self.served.lock().entry(address.to_owned()).or_default().extend(served);
        Ok(Box::pin(changes))
    }

    fn close(&self, address: &str) {
        if let Some(served) = self.served.lock().get_mut(address) {
            served.truncate(served.len().saturating_sub(self.own.len()));
        }
    }

    fn waiting(&self, address: &str) -> Vec<String> {
        self.served.lock().get_mut(address).into_iter().flatten().for_each(Served::keep_alive);
        let files = self.own.iter().flat_map(|root| {
            std::fs::read_dir(Layout::new(root, address).requests()).into_iter().flatten().flatten()
        });
        files.filter_map(|file| file.file_name().to_str()?.strip_suffix(".json").map(str::to_owned)).collect()
    }

    fn claim(&self, address: &str, id: &str) -> Result<Option<Ask>, PortError> {
        let mut layouts = self.own.iter().map(|root| Layout::new(root, address));
        let Some(layout) =
            layouts.find(|layout| !id.contains('/') && layout.request(id).symlink_metadata().is_ok())
        else {
            return Ok(None);
        };
        let dropped = |why: &str| {
            let file = layout.request(id);
            std::fs::remove_file(&file).or_else(|_| std::fs::remove_dir(&file)).ok();
            std::fs::remove_file(layout.claim(id)).ok();
            PortError::new(format!("{}: {why}", file.display()))
        };
        if !is_plain_name(id) {
            return Err(dropped("its id is not a plain name"));
        }
        let held = open_private_for_append(&layout.claim(id)).map_err(PortError::new)?;
        if held.file().try_lock().is_err() {
            return Ok(None);
        }
        // Another server may have answered between the listing and the lock.
        let content = read_if_present(&layout.request(id), MAX_PAYLOAD_BYTES)
            .map_err(|error| dropped(&error.to_string()))?;
        let Some(bytes) = content.filter(|_| !layout.response(id).is_file()) else {
            std::fs::remove_file(layout.claim(id)).ok();
            return Ok(None);
        };
        let (ask, sender_holds_lock) = request::decode(&bytes, address, id).map_err(|why| dropped(&why))?;
        self.claimed.lock().insert(key(address, id), Claim { layout, sender_holds_lock, _lock: held });
        Ok(Some(ask))
    }

    fn is_wanted(&self, address: &str, id: &str) -> bool {
        self.claimed.lock().get(&key(address, id)).is_some_and(|claim| claim.is_wanted(id))
    }

    fn answer(&self, address: &str, id: &str, ruling: &Ruling) -> Result<(), PortError> {
        let wanted = self
            .claimed
            .lock()
            .get(&key(address, id))
            .filter(|claim| claim.is_wanted(id))
            .map(|claim| claim.layout.clone());
        let Some(layout) = wanted else { return Ok(()) };
        write_private(&layout.response(id), response::encode(address, ruling).to_string().as_bytes())
            .map_err(PortError::new)?;
        // If the request is gone already, its sender has left or has read the response.
        if std::fs::remove_file(layout.request(id))
            .is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
        {
            std::fs::remove_file(layout.response(id)).ok();
        }
        Ok(())
    }

    fn release(&self, address: &str, id: &str) {
        let Some(claim) = self.claimed.lock().remove(&key(address, id)) else { return };
        // While the request waits, its claim file stays, so that all servers lock the same one.
        if !claim.is_wanted(id) {
            std::fs::remove_file(claim.layout.request(id)).ok();
            std::fs::remove_file(claim.layout.claim(id)).ok();
        }
    }
}
