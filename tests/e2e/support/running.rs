//! Processes that run beside a test.

use std::io::{BufRead, BufReader, Read};
use std::process::Child;

/// A process that ends with the test.
pub(crate) struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Reads until a line holds `text`.
pub(crate) fn read_until(stream: &mut Option<impl Read>, text: &str) {
    let mut lines = BufReader::with_capacity(1, stream.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains(text)), "never written: {text}");
}
