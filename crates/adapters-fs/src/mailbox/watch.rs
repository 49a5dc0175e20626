//! Wake-ups from file events, with polling where those cannot be had.

use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::{self, BoxStream};
use futures_timer::Delay;
use notify::{EventKind, RecursiveMode, Watcher};

const POLL: Duration = Duration::from_millis(50);
/// An answer from rules comes sooner than a watcher could be set up and torn down, so a sender polls at first.
const EAGER_POLL: Duration = Duration::from_micros(200);
const EAGER_POLLS: usize = 100;

fn ticks(period: Duration) -> impl futures::Stream<Item = ()> {
    stream::repeat(()).then(move |()| Delay::new(period))
}

/// Yields when something changes below `folder` at a path that is `wanted`.
pub(super) fn changes(
    folder: &Path,
    wanted: impl Fn(&Path) -> bool + Send + 'static,
) -> BoxStream<'static, ()> {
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
    let watching = notify::recommended_watcher(on_event)
        .and_then(|mut watcher| watcher.watch(folder, RecursiveMode::Recursive).map(|()| watcher));
    match watching {
        // The stream owns the watcher, and starts with a wake-up for whatever came before it.
        Ok(watcher) => {
            stream::once(async {}).chain(receiver).scan(watcher, |_, ()| std::future::ready(Some(()))).boxed()
        }
        Err(_) => ticks(POLL).boxed(),
    }
}

/// Yields when `file` may have appeared.
pub(super) fn appearance(folder: PathBuf, file: PathBuf) -> BoxStream<'static, ()> {
    let watched = async move {
        changes(&folder, move |path| {
            path.file_name() == file.file_name()
                && path.parent().and_then(Path::file_name) == file.parent().and_then(Path::file_name)
        })
    };
    ticks(EAGER_POLL).take(EAGER_POLLS).chain(stream::once(watched).flatten()).boxed()
}
