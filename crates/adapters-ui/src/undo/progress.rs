//! Shows on a terminal that long work is going on.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A line on standard error, if that is a terminal. It is erased when this is dropped.
#[derive(Debug)]
pub struct Progress(ProgressBar);

impl Progress {
    /// Starts to show `message`.
    pub fn start(message: &'static str) -> Self {
        let bar = ProgressBar::new_spinner().with_message(message).with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(120));
        Self(bar)
    }

    /// Shows that `done` parts out of `total` are done.
    pub fn advance(&self, done: usize, total: usize) {
        if self.0.length().is_none()
            && let Ok(style) = ProgressStyle::with_template("{msg} {bar:30} {percent}%")
        {
            self.0.set_length(total as u64);
            self.0.set_style(style);
        }
        self.0.set_position(done as u64);
    }
}
