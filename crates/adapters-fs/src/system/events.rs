//! File events. A user may have only so many watchers, so all that a process waits for shares one.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use futures::StreamExt;
use futures::channel::mpsc::{Sender, channel};
use futures::stream::BoxStream;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;

use super::Depth;

/// It stops with its last stream.
static SHARED: Mutex<Weak<SharedWatcher>> = Mutex::new(Weak::new());

struct Listener {
    wanted: Box<dyn Fn(&Path) -> bool + Send>,
    wake: Sender<()>,
}

struct SharedWatcher {
    watcher: Mutex<RecommendedWatcher>,
    listeners: Arc<Mutex<Vec<Listener>>>,
}

impl SharedWatcher {
    fn get() -> notify::Result<Arc<Self>> {
        let mut shared = SHARED.lock();
        if let Some(running) = shared.upgrade() {
            return Ok(running);
        }
        let listeners: Arc<Mutex<Vec<Listener>>> = Arc::default();
        let told = Arc::clone(&listeners);
        // Every waiting process opens files here. Were that an event, each would wake all the others.
        let without_reads = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(move |event| tell(&mut told.lock(), &event), without_reads)?;
        let started = Arc::new(Self { watcher: Mutex::new(watcher), listeners });
        *shared = Arc::downgrade(&started);
        Ok(started)
    }
}

fn tell(listeners: &mut [Listener], event: &notify::Result<Event>) {
    for Listener { wanted, wake } in listeners {
        let matters = |event: &Event| {
            !matches!(event.kind, EventKind::Access(_))
                && (event.need_rescan() || event.paths.iter().any(|path| wanted(path)))
        };
        if event.as_ref().map_or(true, matters) {
            // If the channel is full, a wake-up is already waiting.
            wake.try_send(()).ok();
        }
    }
}

/// Yields when something changes in `folders` at a path that is `wanted`. `None` if they cannot be watched.
pub(super) fn listen(
    folders: &[PathBuf],
    depth: Depth,
    wanted: impl Fn(&Path) -> bool + Send + 'static,
) -> Option<BoxStream<'static, ()>> {
    let shared = SharedWatcher::get().ok()?;
    let (wake, woken) = channel(0);
    let mut listeners = shared.listeners.lock();
    listeners.retain(|listener| !listener.wake.is_closed());
    listeners.push(Listener { wanted: Box::new(wanted), wake });
    drop(listeners);
    let mode = match depth {
        Depth::Entries => RecursiveMode::NonRecursive,
        Depth::Tree => RecursiveMode::Recursive,
    };
    for folder in folders {
        shared.watcher.lock().watch(folder, mode).ok()?;
    }
    Some(woken.scan(shared, |_, ()| std::future::ready(Some(()))).boxed())
}
