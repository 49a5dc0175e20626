//! The real clock, random names, and the text of files for previews.

mod branch;
#[cfg(feature = "watch")]
mod events;
pub(crate) mod watch;

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use sayso_authority::ports::{Clock, FileText, IdSource, Variables};

use crate::environment::Environment;
use crate::files::{decode, read_if_present};
use crate::probe::FsProbe;

pub(crate) fn now() -> Duration {
    SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

pub(crate) fn millis(time: Duration) -> u64 {
    u64::try_from(time.as_millis()).unwrap_or(u64::MAX)
}

/// The system's clock. Its sleeps work under any executor, and its timer thread starts with the first one.
#[derive(Debug, Clone, Copy, Default)]
pub struct SystemClock;

#[async_trait]
impl Clock for SystemClock {
    fn now(&self) -> Duration {
        now()
    }

    async fn sleep_until(&self, deadline: Duration) {
        const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);
        futures_timer::Delay::new(deadline.saturating_sub(now()).min(LONGEST)).await;
    }
}

/// Random names, short enough to type.
#[derive(Debug, Clone, Copy, Default)]
pub struct RandomIds;

impl IdSource for RandomIds {
    fn next_id(&self) -> String {
        // The standard library seeds these from the system's randomness, and each differs from the last.
        format!("{:016x}", RandomState::new().hash_one(()))
    }
}

impl FileText for FsProbe {
    fn text(&self, path: &str) -> Option<String> {
        const LONGEST: usize = 1 << 20;
        decode(&read_if_present(Path::new(path), LONGEST).ok()?.filter(|bytes| bytes.len() <= LONGEST)?).ok()
    }
}

impl Variables for Environment {
    fn variable(&self, name: &str) -> Option<String> {
        self.get(name).map(str::to_owned)
    }
}

/// How much of a folder is watched.
#[derive(Clone, Copy)]
enum Depth {
    Entries,
    Tree,
}
