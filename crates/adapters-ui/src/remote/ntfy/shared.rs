//! What a phone's prompts and the thread that follows its answers have in common.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::client::Client;
use super::error::Error;
use super::tickets::Tickets;

const WITHDRAWAL_TRIES: usize = 30;
const WITHDRAWAL_PAUSE: Duration = Duration::from_secs(2);
/// A server at its limit gives one more request every five seconds. Withdrawals leave most of those to new asks.
const TURN_PAUSE: Duration = Duration::from_secs(20);
/// A notification's buttons are dead already, so its withdrawal is not worth a longer wait.
const LONGEST_QUEUE: Duration = Duration::from_secs(600);

pub(super) struct Shared {
    pub client: Client,
    pub tickets: Tickets,
    pub warn: Box<dyn Fn(&str) + Send + Sync>,
    pub closed: AtomicBool,
    /// Since the server last limited its rate: when the last withdrawal that waits will be tried.
    pub last_turn: Mutex<Option<Instant>>,
}

impl Shared {
    pub(super) fn warn(&self, message: &str) {
        (self.warn)(message);
    }

    pub(super) fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Relaxed)
    }

    pub(super) fn withdraw(&self, sequence: &str) {
        let started = Instant::now();
        let is_limited = self.last_turn.lock().is_some_and(|turn| turn + TURN_PAUSE > started);
        let mut result = if is_limited { Err(Error::RateLimited) } else { self.client.withdraw(sequence) };
        for tries in 1.. {
            let Err(error) = &result else { return };
            let next_try = match error {
                _ if tries == WITHDRAWAL_TRIES || self.is_closed() => None,
                Error::RateLimited => self.take_turn(started + LONGEST_QUEUE),
                Error::NotFound => {
                    return self.warn("a notification remains: only ntfy 2.16 and later can withdraw one");
                }
                _ => Some(Instant::now() + WITHDRAWAL_PAUSE),
            };
            let Some(next_try) = next_try else {
                return self.warn(&format!("a notification may remain, with dead buttons: {error}"));
            };
            while Instant::now() < next_try && !self.is_closed() {
                std::thread::sleep(Duration::from_millis(100));
            }
            result = self.client.withdraw(sequence);
        }
    }

    /// The next free time for a withdrawal, unless that is after `latest`.
    fn take_turn(&self, latest: Instant) -> Option<Instant> {
        let mut last_turn = self.last_turn.lock();
        let turn = last_turn.map_or(Instant::now(), |last| last.max(Instant::now())) + TURN_PAUSE;
        (turn <= latest).then(|| *last_turn.insert(turn))
    }
}
