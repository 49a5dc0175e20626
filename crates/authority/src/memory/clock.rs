//! A clock that moves only when told to.

use std::sync::Mutex;
use std::time::Duration;

use async_trait::async_trait;

use crate::ports::Clock;
use crate::sync::lock;

/// Lets a test pass ten minutes without sleeping.
#[derive(Debug, Default)]
pub struct VirtualClock {
    now: Mutex<Duration>,
    moved: event_listener::Event,
}

impl VirtualClock {
    /// Moves time on, and wakes the sleepers that are due.
    pub fn advance(&self, by: Duration) {
        *lock(&self.now) += by;
        self.moved.notify(usize::MAX);
    }
}

#[async_trait]
impl Clock for VirtualClock {
    fn now(&self) -> Duration {
        *lock(&self.now)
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
