//! Quick tests that a path cannot match a pattern.
//!
//! Most of a policy's patterns start with a star, so no index finds them, and a walk meets too many files to
//! judge each.

use std::ops::BitOr;

use ecow::EcoString;

/// The pairs of neighbouring bytes in a text, each hashed to one bit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Signature(u128);

impl Signature {
    pub(crate) fn of(text: &str) -> Self {
        let pairs = text.as_bytes().array_windows();
        pairs.map(|&[first, second]| Self::of_pair(first, second)).fold(Self::default(), Self::bitor)
    }

    pub(crate) fn of_texts<'t>(texts: impl IntoIterator<Item = &'t str>) -> Self {
        texts.into_iter().map(Self::of).fold(Self::default(), Self::bitor)
    }

    fn of_pair(first: u8, second: u8) -> Self {
        Self(1 << (first.wrapping_mul(31).wrapping_add(second) % 128))
    }

    fn includes(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}

impl BitOr for Signature {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// One name in a folder, prepared to meet many prefilters.
#[derive(Clone, Copy)]
pub(crate) struct Name<'a> {
    text: &'a str,
    /// With the slash before it.
    pub signature: Signature,
}

impl<'a> Name<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let after_slash = text.bytes().next().map(|first| Signature::of_pair(b'/', first));
        Self { text, signature: Signature::of(text) | after_slash.unwrap_or_default() }
    }
}

/// What every path that one pattern matches must hold. The default admits every path.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Prefilter {
    /// Of all its literal text but its ending, since `dir/*` may cover `dir` too.
    signature: Signature,
    /// Its last literal text that lies within one name.
    piece: EcoString,
    piece_signature: Signature,
    /// Whether that piece ends the path.
    is_ending: bool,
}

impl Prefilter {
    pub(crate) fn of(pattern: &str) -> Self {
        let whole = pattern.strip_suffix(" *").unwrap_or(pattern);
        let piece = whole.rsplit(['*', '?', '/']).find(|piece| !matches!(*piece, "" | "." | ".."));
        Self {
            signature: Signature::of_texts(pattern.trim_end_matches(['*', '/', ' ']).split(['*', '?'])),
            piece: piece.unwrap_or_default().into(),
            piece_signature: piece.map(Signature::of).unwrap_or_default(),
            is_ending: piece.is_some_and(|piece| pattern.ends_with(piece)),
        }
    }

    /// Whether the pattern could match a path with this signature.
    pub(crate) fn admits(&self, path: Signature) -> bool {
        path.includes(self.signature)
    }

    /// Whether the pattern could match a file because of its `name`, wherever it lies.
    pub(crate) fn admits_name(&self, name: Name<'_>) -> bool {
        name.signature.includes(self.piece_signature)
            && if self.is_ending {
                name.text.ends_with(&*self.piece)
            } else {
                name.text.contains(&*self.piece)
            }
    }

    /// Whether the pattern could match a file of any name below `folder`, which is a name or a path.
    pub(crate) fn admits_all_below(&self, folder: &str) -> bool {
        !self.is_ending && folder.contains(&*self.piece)
    }
}
