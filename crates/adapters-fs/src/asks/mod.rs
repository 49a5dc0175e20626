//! Asks that were not answered, kept in the state folder so that a person can approve a retry.

mod approvals;
mod kept;
mod shown;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use futures::stream::BoxStream;
use sayso_authority::ports::{AskRegister, PortError, Unanswered};
use sayso_authority::{Ask, CallKey, Lifetime};

pub use kept::KeptAsk;

use self::approvals::Approvals;
use self::kept::{State, Stored};
use self::shown::Shown;
use crate::files::{VersionedFile, is_plain_name, modified_within, sweep};
use crate::system::watch;

/// How long a kept ask or an unused approval lasts.
const DAY: Duration = Duration::from_secs(24 * 3600);
/// Past this many asks, the folder is thinned to [`THINNED`].
const MOST_ASKS: usize = 1000;
const THINNED: usize = 800;

/// The folders `asks`, `approvals` and `shown` in the state folder.
#[derive(Debug, Clone)]
pub struct FileAsks {
    asks: PathBuf,
    approvals: Approvals,
    shown: Shown,
}

impl FileAsks {
    /// The register in the folder `state`.
    pub fn new(state: &Path) -> Self {
        Self {
            asks: state.join("asks"),
            approvals: Approvals { folder: state.join("approvals") },
            shown: Shown { folder: state.join("shown") },
        }
    }

    fn file(&self, id: &str) -> VersionedFile {
        VersionedFile { path: self.asks.join(format!("{id}.json")) }
    }

    /// The asks of the last day, newest first.
    pub fn recent(&self) -> impl Iterator<Item = KeptAsk> {
        let files = sweep(&self.asks, DAY).into_iter();
        let mut asks: Vec<KeptAsk> =
            files.filter_map(|(_, path)| self.find(path.file_stem()?.to_str()?).ok()?).collect();
        asks.sort_by_key(|ask| Reverse(ask.kept_at));
        asks.into_iter()
    }

    /// Those that nobody has answered since, newest first. The latest ask of a call stands for its repeats.
    pub fn unanswered(&self) -> io::Result<Vec<KeptAsk>> {
        match fs_err::read_dir(&self.asks) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(folded(self.recent().filter(|ask| ask.stored.details.state != State::Answered))),
        }
    }

    /// Yields when an ask may have been kept or answered.
    pub fn changes(&self) -> BoxStream<'static, ()> {
        let folder = self.asks.clone();
        let watched = [folder.clone()];
        let mut known = modified_within(&folder, Duration::MAX);
        let has_changed =
            move || std::mem::replace(&mut known, modified_within(&folder, Duration::MAX)) != known;
        watch::when(move || watched.to_vec(), has_changed)
    }

    /// The ask with this id, if it was raised in the last day.
    pub fn find(&self, id: &str) -> io::Result<Option<KeptAsk>> {
        if !is_plain_name(id) {
            return Ok(None);
        }
        let file = self.file(id);
        let Some(modified) = modified_within(&file.path, DAY) else { return Ok(None) };
        let modified = modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let stored: Stored = file.read()?;
        Ok(is_plain_name(&stored.fingerprint).then(|| KeptAsk::new(id, stored, modified)))
    }

    /// Lets the same call through once.
    pub fn approve_once(&self, ask: &KeptAsk) -> io::Result<()> {
        self.approvals.leave(&ask.stored.fingerprint, None)?;
        self.dismiss(ask)
    }

    /// Lets the same call through, and has it save its own grants then. It is for grants that could not be
    /// kept.
    pub fn approve_for(&self, ask: &KeptAsk, lifetime: Lifetime) -> io::Result<()> {
        self.approvals.leave(&ask.stored.fingerprint, Some(lifetime))?;
        self.dismiss(ask)
    }

    /// Takes `ask` and its repeats off the list of [`unanswered`](Self::unanswered) ones.
    pub fn dismiss(&self, ask: &KeptAsk) -> io::Result<()> {
        self.dismiss_where(|other| other.is_same_call(ask))
    }

    /// The same for each ask that passes `test`.
    pub fn dismiss_where(&self, test: impl Fn(&KeptAsk) -> bool) -> io::Result<()> {
        for mut ask in self.recent().filter(|ask| ask.stored.details.state != State::Answered && test(ask)) {
            ask.stored.details.state = State::Answered;
            self.rewrite(&ask)?;
        }
        Ok(())
    }

    /// Withdraws every approval that has not been used, and says how many there were.
    pub fn revoke_approvals(&self) -> io::Result<usize> {
        self.approvals.revoke()
    }

    /// An ask lapses by the time of its file, so that stays as it was.
    fn rewrite(&self, ask: &KeptAsk) -> io::Result<()> {
        let file = self.file(&ask.id);
        let Some(modified) = modified_within(&file.path, DAY) else { return Ok(()) };
        file.write(&ask.stored)?;
        fs_err::OpenOptions::new().write(true).open(&file.path)?.file().set_modified(modified)
    }

    fn store(&self, ask: &Ask, state: State) -> Result<(), PortError> {
        if !is_plain_name(&ask.id) {
            return Err(PortError::new("its id is not a plain name"));
        }
        // Ids are random, so this tidies about once in sixteen.
        if ask.id.ends_with('0') && sweep(&self.asks, DAY).len() >= MOST_ASKS {
            self.thin();
        }
        self.file(&ask.id).write(&Stored::new(ask, state)).map_err(PortError::new)
    }

    /// Repeats go first, so that one looping agent does not push out the asks of others.
    fn thin(&self) {
        let all: Vec<KeptAsk> = self.recent().collect();
        let mut staying =
            folded(all.iter().filter(|ask| ask.stored.details.state != State::Answered).cloned());
        staying.sort_by_key(KeptAsk::was_shown_by_host);
        staying.truncate(THINNED);
        // What fails here is tried again with the next thinning.
        for ask in all.iter().filter(|ask| !staying.iter().any(|other| other.id == ask.id)) {
            std::fs::remove_file(self.file(&ask.id).path).ok();
        }
        for mut ask in staying.into_iter().filter(|ask| ask.times - 1 > ask.stored.details.repeats) {
            ask.stored.details.repeats = ask.times - 1;
            self.rewrite(&ask).ok();
        }
    }
}

/// The first ask of each call, counting the others.
fn folded(asks: impl Iterator<Item = KeptAsk>) -> Vec<KeptAsk> {
    let mut folded: Vec<KeptAsk> = Vec::new();
    let mut places = HashMap::new();
    for ask in asks {
        let place = *places.entry(ask.stored.fingerprint.clone()).or_insert(folded.len());
        match folded.get_mut(place) {
            Some(first) => first.times = first.times.saturating_add(ask.times),
            None => folded.push(ask),
        }
    }
    folded
}

impl AskRegister for FileAsks {
    fn keep(&self, Unanswered { ask, is_shown_by_host }: Unanswered<'_>) -> Result<(), PortError> {
        self.store(ask, if is_shown_by_host { State::ShownByHost } else { State::Unanswered })
    }

    fn take_approval(&self, ask: &Ask) -> bool {
        self.approvals.take(&ask.identity)
    }

    fn approved_lifetime(&self, ask: &Ask) -> Option<Lifetime> {
        self.approvals.lifetime(&ask.identity)
    }

    fn note_shown(&self, call: &CallKey, ask: &Ask) {
        // Without the note, the ask only stays on the list.
        self.shown.note(call, &ask.id).ok();
    }

    fn note_ended(&self, call: &CallKey) {
        if let Some(Ok(Some(ask))) = self.shown.take(call).map(|id| self.find(&id)) {
            self.dismiss(&ask).ok();
        }
    }

    fn approve_step(&self, identity: &str) {
        // Without it, the step only asks again.
        self.approvals.leave(identity, None).ok();
    }
}
