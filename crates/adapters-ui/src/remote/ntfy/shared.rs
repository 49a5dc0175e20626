//! What a phone's prompts and the thread that follows its answers have in common.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::client::Client;
use super::tickets::Tickets;

const WITHDRAWAL_TRIES: usize = 30;
const WITHDRAWAL_PAUSE: Duration = Duration::from_secs(2);

pub(super) struct Shared {
    pub client: Client,
    pub tickets: Tickets,
    pub warn: Box<dyn Fn(&str) + Send + Sync>,
    pub closed: AtomicBool,
}

impl Shared {
    pub(super) fn warn(&self, message: &str) {
        (self.warn)(message);
    }

    pub(super) fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Relaxed)
    }

    pub(super) fn withdraw(&self, sequence: &str) {
        for tries in 1.. {
            let Err(error) = self.client.withdraw(sequence) else { return };
            if tries == WITHDRAWAL_TRIES || self.is_closed() {
                return self.warn(&format!("a notification may remain, with dead buttons: {error}"));
            }
            std::thread::sleep(WITHDRAWAL_PAUSE);
        }
    }
}
