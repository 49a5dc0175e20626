//! Which keys were meant for the ask that is on screen now.

use std::time::{Duration, Instant};

use super::input::Key;

/// After the ask on screen changes, keys count only once none has been pressed for this long.
pub(super) const SETTLE: Duration = Duration::from_millis(300);
/// The same after an ask was taken away, as the person may be about to answer it or be typing a reason.
pub(super) const SETTLE_AFTER_WITHDRAWAL: Duration = Duration::from_millis(1500);

/// Changes whenever a key could be meant for something that is no longer shown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Scene {
    pub changes: u64,
    pub withdrawals: u64,
}

#[derive(Default)]
pub(super) struct Attention {
    shown: Option<Scene>,
    /// Since when there has been no key, and how long that must last.
    deaf: Option<(Instant, Duration)>,
}

impl Attention {
    /// Called for each frame. Whether keys count from this frame on.
    pub(super) fn show(&mut self, scene: Scene, now: Instant) -> bool {
        let before = self.shown.replace(scene);
        if before.unwrap_or_default().withdrawals != scene.withdrawals {
            self.deaf = Some((now, SETTLE_AFTER_WITHDRAWAL));
        } else if before != Some(scene) {
            self.restart(now);
        }
        self.deaf = self.deaf.filter(|(since, quiet)| now < *since + *quiet);
        self.deaf.is_none()
    }

    fn restart(&mut self, now: Instant) {
        self.deaf = Some((now, self.deaf.map_or(SETTLE, |(_, quiet)| quiet)));
    }

    /// Whether `key` counts, now that the view is at `scene`.
    pub(super) fn accepts(&mut self, key: Key, scene: Scene, now: Instant) -> bool {
        match key {
            Key::Char(_) | Key::Pasted(_) | Key::Enter
                if self.deaf.is_some() || self.shown != Some(scene) =>
            {
                self.restart(now);
                return false;
            }
            // Whoever moves on is looking at the screen.
            Key::Up | Key::Down | Key::Tab | Key::BackTab => self.deaf = self.deaf.map(|_| (now, SETTLE)),
            _ => {}
        }
        true
    }

    /// How long until keys count again, unless they do.
    pub(super) fn remaining(&self, now: Instant) -> Option<Duration> {
        self.deaf.map(|(since, quiet)| (since + quiet).saturating_duration_since(now))
    }
}
