//! A quick test that a path cannot match a pattern, since most of a policy's patterns start with a star.

/// The pairs of neighbouring bytes in a text, each hashed to one bit.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Signature(u128);

impl Signature {
    pub(super) fn of_texts<'t>(texts: impl IntoIterator<Item = &'t str>) -> Self {
        let pairs = texts.into_iter().flat_map(|text| text.as_bytes().array_windows());
        let bit = |&[first, second]: &[u8; 2]| 1 << (first.wrapping_mul(31).wrapping_add(second) % 128);
        Self(pairs.map(bit).fold(0, |bits, bit: u128| bits | bit))
    }

    /// What every match of `pattern` holds. Its ending is left out, since `dir/*` may cover `dir` too.
    pub(super) fn of_pattern(pattern: &str) -> Self {
        Self::of_texts(pattern.trim_end_matches(['*', '/', ' ']).split(['*', '?']))
    }

    pub(super) fn includes(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}
