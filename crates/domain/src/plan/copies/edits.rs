//! A copy is its file's own text with some spans changed, so that each tool still reads it in its own way.

use std::ops::Range;

#[derive(Default)]
pub(in crate::plan) struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub(in crate::plan) fn replace(&mut self, span: Range<usize>, text: String) {
        self.0.push((span, text));
    }

    pub(in crate::plan) fn remove(&mut self, span: Range<usize>) {
        self.replace(span, String::new());
    }

    /// An edit inside a wider one is left out.
    pub(in crate::plan) fn applied_to(mut self, text: &str) -> String {
        self.0.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
        let mut edited = String::new();
        let mut copied = 0;
        for (span, replacement) in self.0 {
            if span.start >= copied {
                edited.extend([&text[copied..span.start], &replacement]);
            }
            copied = copied.max(span.end);
        }
        edited + &text[copied..]
    }
}

/// Where `part`, which is a slice of `text`, lies in it.
pub(in crate::plan) fn span_of(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
