//! Finds the few rules whose literal start fits a text, however many rules there are.

use std::ops::Range;

use ecow::EcoString;

#[derive(Debug)]
struct Node {
    key: EcoString,
    /// The longest other key that this one starts with.
    parent: Option<usize>,
    /// Its part of the index's `rules`.
    rules: Range<usize>,
}

#[derive(Debug)]
pub(super) struct PrefixIndex {
    /// Sorted by key.
    nodes: Vec<Node>,
    rules: Vec<usize>,
}

impl PrefixIndex {
    pub(super) fn new<'a>(keys: impl Iterator<Item = (&'a str, usize)>) -> Self {
        let mut keys: Vec<(&str, usize)> = keys.collect();
        keys.sort_unstable();
        let rules = keys.iter().map(|(_, rule)| *rule).collect();
        let mut index = Self { nodes: Vec::with_capacity(keys.len()), rules };
        for (at, (key, _)) in keys.into_iter().enumerate() {
            match index.nodes.last_mut().filter(|last| *last.key == *key) {
                Some(last) => last.rules.end += 1,
                None => {
                    let parent = index.longest_prefix(index.nodes.len(), key);
                    index.nodes.push(Node { key: key.into(), parent, rules: at..at + 1 });
                }
            }
        }
        index
    }

    pub(super) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// A key that `text` starts with sorts before it, and is a prefix of every key in between.
    fn longest_prefix(&self, before: usize, text: &str) -> Option<usize> {
        std::iter::successors(before.checked_sub(1), |&at| self.nodes[at].parent)
            .find(|&at| text.starts_with(&*self.nodes[at].key))
    }

    /// How many keys sort no later than `text`. Most differ from it in the first byte.
    fn count_up_to(&self, text: &str) -> usize {
        self.nodes
            .partition_point(|node| (node.key.bytes().next(), &*node.key) <= (text.bytes().next(), text))
    }

    /// The rules whose key `text` starts with, a list for each key, each in order.
    pub(super) fn starting(&self, text: &str) -> impl Iterator<Item = &[usize]> + use<'_> {
        let before = self.count_up_to(text);
        std::iter::successors(self.longest_prefix(before, text), |&at| self.nodes[at].parent)
            .map(|at| &self.rules[self.nodes[at].rules.clone()])
    }

    /// The rules whose key is longer than `text` and starts with it.
    pub(super) fn continuing<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a [usize]> {
        let after = self.count_up_to(text);
        self.nodes[after..]
            .iter()
            .take_while(move |node| node.key.starts_with(text))
            .map(|node| &self.rules[node.rules.clone()])
    }
}
