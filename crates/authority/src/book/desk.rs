//! The book as the tasks of one session share it.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};

use event_listener::{Event, EventListener};
use futures::StreamExt;
use futures::stream::BoxStream;
use parking_lot::Mutex;

use super::{Book, Change, Input, Step, Terms, Ticket};

/// Yields what may have changed. Whichever waiting ask holds the lock reads it for all of them.
pub(super) type Watch = futures::lock::Mutex<BoxStream<'static, Change>>;

/// Holds the book, and wakes the asks that it names.
#[derive(Default)]
pub(crate) struct Desk {
    state: Mutex<State>,
    /// By agent, since each has its own policy. A watch ends with the last ask that waits on it.
    watches: Mutex<HashMap<Option<String>, Weak<Watch>>>,
}

#[derive(Default)]
struct State {
    book: Book,
    waiters: BTreeMap<Ticket, Waiter>,
}

struct Waiter {
    ask: String,
    woken: Arc<Event>,
}

/// An ask's place in the book.
#[derive(Clone)]
pub(crate) struct Place<'d> {
    desk: &'d Desk,
    ticket: Ticket,
    woken: Arc<Event>,
}

impl Desk {
    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let result = change(&mut state);
        let tickets = state.book.take_woken();
        let woken: Vec<Arc<Event>> =
            tickets.iter().filter_map(|ticket| Some(Arc::clone(&state.waiters.get(ticket)?.woken))).collect();
        drop(state);
        for event in woken {
            event.notify(usize::MAX);
        }
        result
    }

    pub(super) fn post(&self, ask: &str, terms: Terms) -> Place<'_> {
        let woken = Arc::new(Event::new());
        let ticket = self.update(|state| {
            let ticket = state.book.post(terms);
            state.waiters.insert(ticket, Waiter { ask: ask.to_owned(), woken: Arc::clone(&woken) });
            ticket
        });
        Place { desk: self, ticket, woken }
    }

    /// The place of the latest ask with this id.
    pub(crate) fn find(&self, ask: &str) -> Option<Place<'_>> {
        let state = self.state.lock();
        let (ticket, waiter) = state.waiters.iter().rfind(|(_, waiter)| waiter.ask == ask)?;
        Some(Place { desk: self, ticket: *ticket, woken: Arc::clone(&waiter.woken) })
    }

    pub(crate) fn changed(&self, change: Change) {
        self.update(|state| state.book.changed(change));
    }

    pub(crate) fn close(&self) {
        self.update(|state| state.book.close());
    }

    /// The watch for `agent`'s asks. `open` is called only if none of them waits yet.
    pub(super) fn watch(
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

impl Place<'_> {
    pub(crate) fn tell(&self, input: Input) {
        self.desk.update(|state| state.book.handle(self.ticket, input));
    }

    /// Joins the line for the prompt, and ends when it is this ask's turn.
    pub(crate) async fn turn(&self) {
        self.tell(Input::WantsPrompt);
        loop {
            let woken = self.woken.listen();
            if self.desk.state.lock().book.has_turn(self.ticket) {
                return;
            }
            woken.await;
        }
    }

    /// The next step, and what ends if another ask changes it.
    pub(super) fn next_step(&self) -> (Step, EventListener) {
        let woken = self.woken.listen();
        (self.desk.update(|state| state.book.next_step(self.ticket)), woken)
    }

    pub(super) fn leave(&self) {
        self.desk.update(|state| {
            state.waiters.remove(&self.ticket);
            state.book.remove(self.ticket);
        });
    }
}
