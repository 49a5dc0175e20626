//! Wake-ups for whoever waits: from file events, or by polling where there are none.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::{self, BoxStream};
use futures_timer::Delay;

#[cfg(feature = "watch")]
use super::events::listen;
use super::{Depth, now};

/// Stands in for a mailbox's events without the feature `watch`, and where the system has no watcher to
/// spare.
const POLL: Duration = Duration::from_millis(250);
/// An answer from rules comes sooner than a watcher could be set up and torn down, so a sender polls at
/// first.
const EAGER_POLL: Duration = Duration::from_micros(200);
const EAGER_POLLS: usize = 100;

pub(crate) const SECOND: Duration = Duration::from_secs(1);
/// Some file systems send no events, so whatever is watched is also looked at this often.
pub(crate) const SELDOM: Duration = Duration::from_secs(30);

#[cfg(not(feature = "watch"))]
fn listen(
    _folders: &[PathBuf],
    _depth: Depth,
    _wanted: impl Fn(&Path) -> bool,
) -> Option<BoxStream<'static, ()>> {
    None
}

/// Yields at each multiple of `period`, so that all which a process looks after shares one wake-up.
pub(crate) fn every(period: Duration) -> BoxStream<'static, ()> {
    let rest = move || period - Duration::from_nanos_u128(now().as_nanos() % period.as_nanos());
    stream::repeat(()).then(move |()| Delay::new(rest())).boxed()
}

/// Yields each time that `has_changed` holds. It is asked when something happens at one of `paths`.
pub(crate) fn when(
    paths: impl Fn() -> Vec<PathBuf> + Send + 'static,
    mut has_changed: impl FnMut() -> bool + Send + 'static,
) -> BoxStream<'static, ()> {
    let mut wakes: Option<BoxStream<'static, ()>> = None;
    let next = move |context: &mut std::task::Context<'_>| {
        loop {
            if let Some(wakes) = &mut wakes {
                std::task::ready!(wakes.poll_next_unpin(context));
            }
            // A folder may have come or gone, so the watch is set anew. That comes first, so that nothing is
            // missed.
            wakes = Some(happenings(&paths()));
            if has_changed() {
                return std::task::Poll::Ready(Some(()));
            }
        }
    };
    after_a_moment(stream::poll_fn(next).boxed())
}

/// Yields when one of `paths` may have appeared, changed or gone. Of a folder, its entries count.
fn happenings(paths: &[PathBuf]) -> BoxStream<'static, ()> {
    let targets: Vec<PathBuf> = paths.iter().filter_map(|path| std::fs::canonicalize(path).ok()).collect();
    let mut names: Vec<OsString> = Vec::new();
    let mut folders: Vec<PathBuf> = targets.iter().filter(|target| target.is_dir()).cloned().collect();
    for path in paths.iter().chain(&targets) {
        if let Some(step) = path.ancestors().find(|step| step.parent().is_some_and(Path::is_dir)) {
            names.extend(step.file_name().map(OsStr::to_owned));
            folders.extend(step.parent().map(Path::to_owned));
        }
    }
    folders.sort_unstable();
    folders.dedup();
    // Events may spell a folder otherwise, so only names are compared.
    let wanted = move |path: &Path| path.iter().rev().take(2).any(|name| names.iter().any(|it| it == name));
    match listen(&folders, Depth::Entries, wanted) {
        Some(events) => stream::select(events, every(SELDOM)).boxed(),
        None => every(SECOND),
    }
}

/// Yields at once, and then when something changes below `folder` at a path that is `wanted`.
pub(crate) fn changes(
    folder: &Path,
    wanted: impl Fn(&Path) -> bool + Send + 'static,
) -> BoxStream<'static, ()> {
    let later = listen(&[folder.to_owned()], Depth::Tree, wanted).unwrap_or_else(|| every(POLL));
    stream::once(async {}).chain(later).boxed()
}

/// As [`changes`], for a change that may be only moments away.
pub(crate) fn imminent_changes(
    folder: PathBuf,
    wanted: impl Fn(&Path) -> bool + Send + 'static,
) -> BoxStream<'static, ()> {
    let watched = async move { changes(&folder, wanted) };
    every(EAGER_POLL).take(EAGER_POLLS).chain(stream::once(watched).flatten()).boxed()
}

/// Starts `watching` only once the wait has lasted a moment, since most waits for a parent's rules do not.
pub(crate) fn after_a_moment(watching: BoxStream<'static, ()>) -> BoxStream<'static, ()> {
    stream::once(async {
        Delay::new(POLL).await;
        watching
    })
    .flatten()
    .boxed()
}
