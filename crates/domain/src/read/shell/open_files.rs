//! The files that redirects hold open.

use std::ops::Range;
use std::rc::Rc;

use super::field::Field;
use crate::model::access::UNKNOWN;

/// A file that a redirect has put on a descriptor.
#[derive(Clone)]
pub(super) struct OpenFile {
    pub descriptor: u32,
    pub file: Rc<Field>,
    pub cwd: Rc<str>,
}

/// The files that redirects hold open, in the order in which they were opened.
#[derive(Default)]
pub(super) struct OpenFiles(Vec<OpenFile>);

impl OpenFiles {
    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn open(&mut self, file: OpenFile) {
        self.0.push(file);
    }

    pub(super) fn close(&mut self, which: Range<usize>) {
        self.0.drain(which);
    }

    /// The files that may be open on the descriptor `number`, which may be unknown.
    pub(super) fn on(&self, number: &str) -> Vec<OpenFile> {
        let fits = |file: &&OpenFile| number.contains(UNKNOWN) || number.parse() == Ok(file.descriptor);
        self.0.iter().filter(fits).cloned().collect()
    }
}
