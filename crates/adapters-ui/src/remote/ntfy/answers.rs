//! Following the topic that buttons post their tickets to.

use std::io::{self, BufRead, Read};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::Error;
use super::audience::PROBE;
use super::shared::Shared;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// By default a server gives a visitor one more request every five seconds.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const LONGEST_LINE: u64 = 16 * 1024;

#[derive(Deserialize)]
struct Event {
    id: String,
    time: u64,
    event: String,
    #[serde(default)]
    message: String,
}

struct Follower {
    shared: Arc<Shared>,
    /// Where a new connection takes up, so that an answer given in between is not lost.
    since: Option<String>,
}

/// Subscribes, and then redeems tickets on a thread of its own until the phone is closed.
pub(super) fn follow(shared: Arc<Shared>) -> Result<(), Error> {
    let events = shared.client.follow(None)?;
    std::thread::spawn(move || Follower { shared, since: None }.run(events));
    Ok(())
}

impl Follower {
    fn run(mut self, mut events: Box<dyn BufRead + Send>) {
        loop {
            let cause = match self.read(&mut events) {
                Ok(()) => "the server closed it".to_owned(),
                Err(error) => error.to_string(),
            };
            if self.shared.is_closed() {
                return;
            }
            self.shared.warn(&format!("the connection to ntfy was lost, and is being made again: {cause}"));
            let Some(reconnected) = self.reconnect() else { return };
            events = reconnected;
        }
    }

    fn reconnect(&self) -> Option<Box<dyn BufRead + Send>> {
        let mut pause = FIRST_PAUSE;
        while !self.shared.is_closed() {
            std::thread::sleep(pause);
            match self.shared.client.follow(self.since.as_deref()) {
                Ok(events) => return Some(events),
                Err(Error::Unreachable(_)) => {}
                Err(refusal) => self.shared.warn(&format!("answers cannot be received: {refusal}")),
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
        None
    }

    fn read(&mut self, events: &mut impl BufRead) -> io::Result<()> {
        while !self.shared.is_closed() {
            let mut line = Vec::new();
            if events.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? == 0 {
                break;
            }
            if !line.ends_with(b"\n") {
                events.skip_until(b'\n')?;
            }
            match serde_json::from_slice(&line) {
                Ok(event) => self.receive(event),
                Err(_) => self.shared.warn("an answer was dropped: it is malformed or too large"),
            }
        }
        Ok(())
    }

    fn receive(&mut self, event: Event) {
        if event.event != "message" {
            self.since.get_or_insert_with(|| event.time.to_string());
            return;
        }
        self.since = Some(event.id);
        if event.message != PROBE && !self.shared.tickets.redeem(&event.message) {
            self.shared.warn("an answer was dropped: its ticket is unknown, used or late");
        }
    }
}
