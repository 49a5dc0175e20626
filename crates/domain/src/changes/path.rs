//! A path inside a project, whose names need not be Unicode.

use std::fmt;

use crate::text::printable;

/// A path below the top of a project, as bytes with `/` between the names. It never holds `.` or `..`.
///
/// A folder sorts before all that it holds. Its [`Display`](fmt::Display) form is safe to print.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TreePath(Vec<u8>);

impl TreePath {
    /// The top of the project.
    pub const TOP: Self = Self(Vec::new());

    /// The path that `bytes` spell, unless they could lead out of the project.
    pub fn new(bytes: impl Into<Vec<u8>>) -> Option<Self> {
        let path = Self(bytes.into());
        let is_plain = path.names().all(|name| !matches!(name, b"" | b"." | b".."));
        is_plain.then_some(path)
    }

    /// Where the absolute `path` lies below the absolute folder `top`, if it does.
    pub fn below(top: &str, path: &str) -> Option<Self> {
        match path.strip_prefix(top.trim_end_matches('/'))? {
            "" => Some(Self::TOP),
            rest => Self::new(rest.strip_prefix('/')?),
        }
    }

    /// Its bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Whether it is the top of the project.
    pub fn is_top(&self) -> bool {
        self.0.is_empty()
    }

    /// Its names, from the top down.
    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.0.split(|byte| *byte == b'/').filter(|_| !self.is_top())
    }

    /// Its last name.
    pub fn name(&self) -> &[u8] {
        self.0.rsplit(|byte| *byte == b'/').next().unwrap_or_default()
    }

    /// The folder that holds it. The top is its own parent.
    #[must_use]
    pub fn parent(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(self.name().len() + 1)].to_vec())
    }

    /// The folders above it, nearest first, short of the top.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self.parent()), |path| Some(path.parent())).take_while(|it| !it.is_top())
    }

    /// The path of `name`, which a listing of this folder gave.
    #[must_use]
    pub fn child(&self, name: &[u8]) -> Self {
        if self.is_top() { Self(name.to_vec()) } else { Self([&self.0[..], name].join(&b'/')) }
    }

    /// Whether `other` is this path, or lies below it.
    pub fn holds(&self, other: &Self) -> bool {
        let rest = other.0.strip_prefix(self.as_bytes());
        self.is_top() || rest.is_some_and(|rest| matches!(rest.first(), None | Some(b'/')))
    }

    /// Its text, with each byte that is not Unicode written as `\xNN`. Control characters stay as they are.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for chunk in self.0.utf8_chunks() {
            // The only NUL is that of `LINKED_GIT_FOLDER`.
            text.extend(chunk.valid().split('\0'));
            text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
        }
        text
    }
}

impl fmt::Display for TreePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&printable(&self.text()))
    }
}

impl fmt::Debug for TreePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{self}`")
    }
}
