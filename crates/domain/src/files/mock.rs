//! A mock of the probe, for which one expectation is enough.

use super::{Entry, PathProbe};

mockall::mock! {
    /// The expectations behind [`MockPathProbe`].
    #[derive(Debug)]
    pub StrictProbe {}
    impl PathProbe for StrictProbe {
        fn entry(&self, path: &str) -> Entry;
        fn list(&self, folder: &str) -> Vec<String>;
        fn entry_without_links(&self, path: &str) -> Option<Entry>;
    }
}

use __mock_MockStrictProbe_PathProbe::{__entry, __entry_without_links, __list};

/// A mock [`PathProbe`]. Until they are given an expectation, `list` finds nothing and the others keep their defaults.
#[derive(Debug, Default)]
pub struct MockPathProbe {
    strict: MockStrictProbe,
    expects_list: bool,
    expects_entry_without_links: bool,
}

impl MockPathProbe {
    /// A mock with no expectations.
    pub fn new() -> Self {
        Self::default()
    }

    /// Expects a call of `entry`.
    pub fn expect_entry(&mut self) -> &mut __entry::Expectation {
        self.strict.expect_entry()
    }

    /// Expects a call of `list`.
    pub fn expect_list(&mut self) -> &mut __list::Expectation {
        self.expects_list = true;
        self.strict.expect_list()
    }

    /// Expects a call of `entry_without_links`.
    pub fn expect_entry_without_links(&mut self) -> &mut __entry_without_links::Expectation {
        self.expects_entry_without_links = true;
        self.strict.expect_entry_without_links()
    }

    /// Checks that the expectations so far are met, and clears them.
    pub fn checkpoint(&mut self) {
        std::mem::take(self).strict.checkpoint();
    }
}

impl PathProbe for MockPathProbe {
    fn entry(&self, path: &str) -> Entry {
        self.strict.entry(path)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        if self.expects_list { self.strict.list(folder) } else { Vec::new() }
    }

    fn entry_without_links(&self, path: &str) -> Option<Entry> {
        if self.expects_entry_without_links { self.strict.entry_without_links(path) } else { None }
    }
}
