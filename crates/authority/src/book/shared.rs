//! The book as the tasks of one session share it.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};

use event_listener::{Event, EventListener};
use futures::StreamExt;
use futures::stream::BoxStream;
use parking_lot::Mutex;

use super::state::{Book, BookingId, Change, Input, Step, Terms};

/// Yields what may have changed. Whichever waiting ask holds the lock reads it for all of them.
pub(crate) type Watch = futures::lock::Mutex<BoxStream<'static, Change>>;

/// Holds the book, and wakes the asks that it names.
#[derive(Default)]
pub(crate) struct SharedBook {
    state: Mutex<State>,
    /// By agent, since each has its own policy. A watch ends with the last ask that waits on it.
    watches: Mutex<HashMap<Option<String>, Weak<Watch>>>,
}

#[derive(Default)]
struct State {
    book: Book,
    waiters: BTreeMap<BookingId, Waiter>,
}

struct Waiter {
    ask: String,
    woken: Arc<Event>,
}

/// One ask's part of the book.
#[derive(Clone)]
pub(crate) struct Booking<'d> {
    shared: &'d SharedBook,
    id: BookingId,
    woken: Arc<Event>,
}

impl SharedBook {
    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let result = change(&mut state);
        let ids = state.book.take_woken();
        let woken: Vec<Arc<Event>> =
            ids.iter().filter_map(|id| Some(Arc::clone(&state.waiters.get(id)?.woken))).collect();
        drop(state);
        for event in woken {
            event.notify(usize::MAX);
        }
        result
    }

    pub(crate) fn post(&self, ask: &str, terms: Terms) -> Booking<'_> {
        let woken = Arc::new(Event::new());
        let id = self.update(|state| {
            let id = state.book.post(terms);
            state.waiters.insert(id, Waiter { ask: ask.to_owned(), woken: Arc::clone(&woken) });
            id
        });
        Booking { shared: self, id, woken }
    }

    /// The booking of the latest ask with this id.
    pub(crate) fn find(&self, ask: &str) -> Option<Booking<'_>> {
        let state = self.state.lock();
        let (id, waiter) = state.waiters.iter().rfind(|(_, waiter)| waiter.ask == ask)?;
        Some(Booking { shared: self, id: *id, woken: Arc::clone(&waiter.woken) })
    }

    pub(crate) fn changed(&self, change: Change) {
        self.update(|state| state.book.changed(change));
    }

    pub(crate) fn close(&self) {
        self.update(|state| state.book.close());
    }

    /// The watch for `agent`'s asks. `open` is called only if none of them waits yet.
    pub(crate) fn watch(
        &self,
        agent: Option<String>,
        open: impl FnOnce() -> BoxStream<'static, Change>,
    ) -> Arc<Watch> {
        let mut watches = self.watches.lock();
        watches.retain(|_, watch| watch.strong_count() > 0);
        watches.get(&agent).and_then(Weak::upgrade).unwrap_or_else(|| {
            let watch = Arc::new(Watch::new(open().chain(futures::stream::pending()).boxed()));
            watches.insert(agent, Arc::downgrade(&watch));
            watch
        })
    }
}

impl Booking<'_> {
    pub(crate) fn tell(&self, input: Input) {
        self.shared.update(|state| state.book.handle(self.id, input));
    }

    /// Joins the line for the prompt, and ends when it is this ask's turn.
    pub(crate) async fn turn(&self) {
        self.tell(Input::WantsPrompt);
        loop {
            let woken = self.woken.listen();
            if self.shared.state.lock().book.has_turn(self.id) {
                return;
            }
            woken.await;
        }
    }

    /// The next step, and what ends if another ask changes it.
    pub(crate) fn next_step(&self) -> (Step, EventListener) {
        let woken = self.woken.listen();
        (self.shared.update(|state| state.book.next_step(self.id)), woken)
    }

    pub(crate) fn leave(&self) {
        self.shared.update(|state| {
            state.waiters.remove(&self.id);
            state.book.remove(self.id);
        });
    }
}
