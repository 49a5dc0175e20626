//! A clock that moves only when told to.

use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;

use crate::ports::Clock;

/// Lets a test pass ten minutes without sleeping.
#[derive(Debug, Default)]
pub struct VirtualClock {
    now: Mutex<Duration>,
    moved: event_listener::Event,
}

impl VirtualClock {
    /// Moves time on, and wakes the sleepers that are due.
    pub fn advance(&self, by: Duration) {
        *self.now.lock() += by;
        self.moved.notify(usize::MAX);
    }
}

#[async_trait]
impl Clock for VirtualClock {
    fn now(&self) -> Duration {
        *self.now.lock()
    }

    async fn sleep_until(&self, deadline: Duration) {
        loop {
            let moved = self.moved.listen();
            if self.now() >= deadline {
                return;
            }
            moved.await;
        }
    }
}
