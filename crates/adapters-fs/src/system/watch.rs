//! Wake-ups for whoever waits: from file events, or from one tick a second.

use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::{self, BoxStream};
use futures_timer::Delay;

use crate::system::now;

/// Stands in for file events without the feature `watch`, and where the system has no watcher to spare.
const POLL: Duration = Duration::from_millis(250);
/// An answer from rules comes sooner than a watcher could be set up and torn down, so a sender polls at first.
const EAGER_POLL: Duration = Duration::from_micros(200);
const EAGER_POLLS: usize = 100;

fn ticks(period: Duration) -> impl futures::Stream<Item = ()> {
    stream::repeat(()).then(move |()| Delay::new(period))
}

/// Yields at each whole second, so that all which a process looks after shares one wake-up.
pub(crate) fn seconds() -> BoxStream<'static, ()> {
    let rest_of_second = || Duration::from_secs(1) - Duration::from_nanos(now().subsec_nanos().into());
    stream::repeat(()).then(move |()| Delay::new(rest_of_second())).boxed()
}

/// Yields at each second at which `has_changed` holds.
pub(crate) fn when(mut has_changed: impl FnMut() -> bool + Send + 'static) -> BoxStream<'static, ()> {
    seconds().filter(move |()| std::future::ready(has_changed())).boxed()
}

/// Yields whenever something may have changed.
#[cfg(not(feature = "watch"))]
pub(crate) fn changes(
    _folder: &Path,
    _wanted: impl Fn(&Path) -> bool + Send + 'static,
) -> BoxStream<'static, ()> {
    stream::once(async {}).chain(ticks(POLL)).boxed()
}

/// Yields when something changes below `folder` at a path that is `wanted`.
#[cfg(feature = "watch")]
pub(crate) fn changes(
    folder: &Path,
    wanted: impl Fn(&Path) -> bool + Send + 'static,
) -> BoxStream<'static, ()> {
    use notify::{Config, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

    let (mut sender, receiver) = futures::channel::mpsc::channel(0);
    let on_event = move |event: notify::Result<notify::Event>| {
        let matters = |event: &notify::Event| {
            !matches!(event.kind, EventKind::Access(_))
                && (event.need_rescan() || event.paths.iter().any(|path| wanted(path)))
        };
        if event.as_ref().map_or(true, matters) {
            // If the channel is full, a wake-up is already waiting.
            sender.try_send(()).ok();
        }
    };
    // Every waiting process opens files here. Were that an event, each would wake all the others.
    let without_reads = Config::default().with_event_kinds(EventKindMask::CORE);
    let watching = RecommendedWatcher::new(on_event, without_reads)
        .and_then(|mut watcher| watcher.watch(folder, RecursiveMode::Recursive).map(|()| watcher));
    match watching {
        // The stream owns the watcher, and starts with a wake-up for whatever came before it.
        Ok(watcher) => {
            stream::once(async {}).chain(receiver).scan(watcher, |_, ()| std::future::ready(Some(()))).boxed()
        }
        Err(_) => ticks(POLL).boxed(),
    }
}

/// As [`changes`], for a change that may be only moments away.
pub(crate) fn imminent_changes(
    folder: PathBuf,
    wanted: impl Fn(&Path) -> bool + Send + 'static,
) -> BoxStream<'static, ()> {
    let watched = async move { changes(&folder, wanted) };
    ticks(EAGER_POLL).take(EAGER_POLLS).chain(stream::once(watched).flatten()).boxed()
}
