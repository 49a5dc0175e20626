//! Lists many folders at once, since that time is spent in the kernel.

/// Fewer folders than this are not worth a thread.
const FOLDERS_PER_THREAD: usize = 32;
const MOST_THREADS: usize = 8;

/// What `list` gives for each of `folders`, in their order.
pub(crate) fn for_each_folder<F: Sync, T: Send>(folders: &[F], list: impl Fn(&F) -> T + Sync) -> Vec<T> {
    let list_some = |folders: &[F]| folders.iter().map(&list).collect::<Vec<T>>();
    if folders.len() < 2 * FOLDERS_PER_THREAD {
        return list_some(folders);
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    std::thread::scope(|scope| {
        let mut parts = folders.chunks(folders.len().div_ceil(threads).max(FOLDERS_PER_THREAD));
        let own = parts.next().unwrap_or_default();
        let spawn = |part| (part, std::thread::Builder::new().spawn_scoped(scope, move || list_some(part)));
        let others: Vec<_> = parts.map(spawn).collect();
        let mut listed = list_some(own);
        for (part, thread) in others {
            listed.extend(thread.ok().and_then(|it| it.join().ok()).unwrap_or_else(|| list_some(part)));
        }
        listed
    })
}
