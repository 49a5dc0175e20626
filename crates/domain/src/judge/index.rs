//! Finds the few rules whose literal start fits a text, however many rules there are.

#[derive(Debug)]
struct Node {
    key: Box<str>,
    /// The longest other key that this one starts with.
    parent: Option<usize>,
    rules: Vec<usize>,
}

#[derive(Debug, Default)]
pub(super) struct PrefixIndex {
    /// Sorted by key.
    nodes: Vec<Node>,
}

impl PrefixIndex {
    pub(super) fn new<'a>(keys: impl Iterator<Item = (&'a str, usize)>) -> Self {
        let mut keys: Vec<(&str, usize)> = keys.collect();
        keys.sort_unstable();
        let mut index = Self::default();
        for (key, rule) in keys {
            match index.nodes.last_mut().filter(|last| *last.key == *key) {
                Some(last) => last.rules.push(rule),
                None => {
                    let parent = index.longest_prefix(index.nodes.len(), key);
                    index.nodes.push(Node { key: key.into(), parent, rules: vec![rule] });
                }
            }
        }
        index
    }

    /// A key that `text` starts with sorts before it, and is a prefix of every key in between.
    fn longest_prefix(&self, before: usize, text: &str) -> Option<usize> {
        std::iter::successors(before.checked_sub(1), |&at| self.nodes[at].parent)
            .find(|&at| text.starts_with(&*self.nodes[at].key))
    }

    /// The rules whose key `text` starts with, a list for each key, each in order.
    pub(super) fn starting(&self, text: &str) -> impl Iterator<Item = &[usize]> + use<'_> {
        let before = self.nodes.partition_point(|node| *node.key <= *text);
        std::iter::successors(self.longest_prefix(before, text), |&at| self.nodes[at].parent)
            .map(|at| self.nodes[at].rules.as_slice())
    }

    /// The rules whose key is longer than `text` and starts with it.
    pub(super) fn continuing<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a [usize]> {
        let after = self.nodes.partition_point(|node| *node.key <= *text);
        self.nodes[after..]
            .iter()
            .take_while(move |node| node.key.starts_with(text))
            .map(|node| node.rules.as_slice())
    }
}
