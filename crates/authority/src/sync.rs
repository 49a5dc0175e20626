//! Small helpers for shared state and futures.

use std::task::Poll;

use futures::future::{Either, select};

/// The output of whichever future ends first; `preferred` wins a tie. The other is dropped.
pub(crate) async fn first<T>(preferred: impl Future<Output = T>, other: impl Future<Output = T>) -> T {
    match select(std::pin::pin!(preferred), std::pin::pin!(other)).await {
        Either::Left((output, _)) | Either::Right((output, _)) => output,
    }
}

pub(crate) async fn yield_now() {
    let mut yielded = false;
    futures::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut yielded, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

/// Runs a closure when dropped, as when a future is cancelled.
pub(crate) struct OnDrop<F: FnOnce()>(Option<F>);

impl<F: FnOnce()> OnDrop<F> {
    pub(crate) fn new(action: F) -> Self {
        Self(Some(action))
    }

    pub(crate) fn disarm(mut self) {
        self.0 = None;
    }
}

impl<F: FnOnce()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        if let Some(action) = self.0.take() {
            action();
        }
    }
}
