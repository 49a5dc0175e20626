//! What a session did, in a few lines or in full.

use std::collections::BTreeMap;

use sayso_domain::{Action, printable};

use crate::Palette;

const BRIEF_WIDTH: usize = 110;
const LONGEST_BRIEF_ITEM: usize = 60;
const LONGEST_ITEM: usize = 160;

/// One kind of thing that happened.
#[derive(Debug, Clone, Copy)]
pub struct Section<'a> {
    /// What they are.
    pub title: &'a str,
    /// Gives the title its colour.
    pub tone: Action,
    /// How often each was seen.
    pub items: &'a BTreeMap<String, u64>,
}

fn cut(text: &str, longest: usize) -> String {
    let ellipsis = if text.chars().nth(longest).is_some() { "…" } else { "" };
    format!("{}{ellipsis}", printable(&format!("{text:.longest$}")))
}

impl Section<'_> {
    fn most_frequent_first(&self) -> Vec<(&String, &u64)> {
        let mut items: Vec<(&String, &u64)> = self.items.iter().collect();
        items.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        items
    }

    /// One line, with the number of items and as many of them as fit.
    pub fn render_brief(&self, palette: Palette) -> String {
        let title = format!("{} ({}):", printable(self.title), self.items.len());
        let mut shown: Vec<String> = Vec::new();
        let mut width = title.len();
        for (item, _) in self.most_frequent_first() {
            let item = cut(item, LONGEST_BRIEF_ITEM);
            width += item.chars().count() + 2;
            if width > BRIEF_WIDTH && !shown.is_empty() {
                shown.push("…".to_owned());
                break;
            }
            shown.push(item);
        }
        format!("  {} {}\n", palette.verdict(self.tone, title), shown.join(", "))
    }

    /// A line for each of its `limit` most frequent items.
    pub fn render(&self, limit: usize, palette: Palette) -> String {
        let mut text = format!("  {}\n", palette.verdict(self.tone, printable(self.title)));
        for (item, count) in self.most_frequent_first().into_iter().take(limit) {
            text += &format!("  {count:>4}  {}\n", cut(item, LONGEST_ITEM));
        }
        if self.items.len() > limit {
            text += &format!("        and {} more\n", self.items.len() - limit);
        }
        text
    }
}
