//! What a call would do, with every path already resolved.
//!
//! Accesses are plain data, so a subagent can send them to a parent that judges them as they are.

use std::borrow::{Borrow, Cow};

use super::effect::EffectKind;
use super::limits::MAX_NESTING;
use super::surface;
pub use crate::text::UNKNOWN;
use crate::text::glob::glob_shape;
use crate::text::pattern::Piece;

/// A range of bytes in the call's command.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The first byte.
    pub start: usize,
    /// One past the last byte.
    pub end: usize,
}

impl Span {
    pub(crate) fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub(crate) fn to(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// One thing that a call would do.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Access {
    /// What is done.
    pub target: Target,
    /// Where the command says so, if the call is a command.
    pub span: Option<Span>,
}

impl Access {
    /// An access.
    pub fn new(target: Target, span: Option<Span>) -> Self {
        Self { target, span }
    }

    /// What is accessed, for a person to read.
    pub fn subject(&self) -> Cow<'_, str> {
        let text = match &self.target {
            Target::Command(command) => Cow::Owned(command.text()),
            Target::Path(path) => Cow::Borrowed(path.relative.as_deref().unwrap_or(&path.resolved)),
            Target::Named(named) if named.is_bare() => Cow::Borrowed(named.surface.as_str()),
            Target::Named(named) => Cow::Borrowed(named.names.first().map_or("", String::as_str)),
            Target::Unreadable { text, .. } => Cow::Borrowed(text.as_str()),
            Target::Refused { .. } => Cow::Borrowed("the call"),
        };
        if text.contains(UNKNOWN) { Cow::Owned(text.replace(UNKNOWN, "…")) } else { text }
    }
}

/// The kinds of access.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// A simple command that could run.
    Command(CommandAccess),
    /// A file or folder.
    Path(PathAccess),
    /// Something known by name: an MCP tool, a skill, a URL, or a tool without a path.
    Named(NamedAccess),
    /// A part of a command that cannot be read before it runs.
    Unreadable {
        /// The part as written.
        text: String,
        /// Why it cannot be read.
        why: String,
    },
    /// Bad input, or a call past a limit. It is always denied.
    Refused {
        /// What is wrong.
        why: String,
    },
}

/// A simple command.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CommandAccess {
    /// The program and its arguments.
    pub words: Vec<Argument>,
    /// Assignments in force that change what runs, such as `PATH=./bin`.
    pub(crate) hazards: Vec<String>,
    /// The harmless assignments before the program.
    pub assignments: Vec<String>,
    /// Which rules count for it.
    pub(crate) standing: Standing,
    /// The index, among the call's accesses, of the wrapper that runs it.
    pub(crate) wrapper: Option<usize>,
    /// If a pipe feeds it: the part of the pipeline before it.
    pub(crate) piped_from: Option<Span>,
}

impl CommandAccess {
    /// The command as written, single-spaced and without redirects.
    pub fn text(&self) -> String {
        let words = self.words.iter().map(|word| word.written.as_str()).filter(|word| !word.is_empty());
        self.hazards.iter().map(String::as_str).chain(words).collect::<Vec<_>>().join(" ")
    }

    /// The program's name, without its folder. A bare redirect has none.
    pub fn program(&self) -> Option<&str> {
        self.words.first()?.value.rsplit('/').next()
    }

    /// The wrappers around it among the accesses of its call, from the inside out.
    pub(crate) fn wrappers<'a, A: Borrow<Access>>(
        &self,
        all: &'a [A],
    ) -> impl Iterator<Item = &'a Self> + use<'a, A> {
        let wrapper_of = |command: &Self| match &all.get(command.wrapper?)?.borrow().target {
            Target::Command(wrapper) => Some(wrapper),
            _ => None,
        };
        std::iter::successors(wrapper_of(self), move |wrapper| wrapper_of(wrapper)).take(MAX_NESTING)
    }
}

/// Which rules count for a command.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Standing {
    /// It needs a rule that allows it.
    #[default]
    Ordinary,
    /// It needs no rule, but one that names it counts: a wrapper, an inert builtin, a function call.
    Incidental,
    /// It changes the user, so it asks unless a rule names it.
    Privileged,
}

/// One word of a command.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Argument {
    /// The word as written. It is empty for the later words of one expansion.
    pub written: String,
    /// The word without quotes, with [`UNKNOWN`] for what is computed.
    pub value: String,
    /// How much of it is known.
    pub(crate) shape: Shape,
    /// If it is a path: the absolute one.
    pub absolute: Option<String>,
    /// If it is a path inside the project: the one relative to the root.
    pub relative: Option<String>,
}

impl Argument {
    /// The texts that it could turn out to be.
    pub(crate) fn pieces(&self) -> Vec<Piece> {
        if self.shape == Shape::Glob {
            return glob_shape(&self.value).collect();
        }
        let unknown = if self.shape == Shape::Number { Piece::Digits } else { Piece::Any };
        self.value.chars().map(|char| if char == UNKNOWN { unknown } else { Piece::Char(char) }).collect()
    }
}

/// How much of a word is known. The order runs from most to least.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Shape {
    /// All of it.
    #[default]
    Literal,
    /// Its unknown parts are numbers.
    Number,
    /// It is a glob, which stands for the names that match it.
    Glob,
    /// It is one word with unknown parts.
    Word,
    /// Its unknown parts may split into any number of words.
    Words,
}

/// A file or folder that a call would use.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PathAccess {
    /// The absolute path that would really be opened.
    pub resolved: String,
    /// The same relative to the project root, if it lies below it.
    pub relative: Option<String>,
    /// Its spellings before links are followed. Only an ask or a deny counts on these.
    pub written: Vec<String>,
    /// Whether it is read, written or both.
    pub direction: Direction,
    /// How much of a folder is affected.
    pub(crate) reach: Reach,
    /// How sure it is that this word is a path.
    pub certainty: Certainty,
    /// Whether it counts as outside the project.
    pub outside: bool,
    /// Whether it is free to read although it is outside.
    pub(crate) infrastructure: bool,
    /// Whether changing it would change the policy or its enforcement, or it holds sayso's credentials.
    pub guarded: bool,
    /// The tool whose own patterns match this path too.
    pub tool: Option<String>,
    /// If a recursive search or copy meets it: how to leave out the files that rules refuse.
    pub(crate) omission: Option<String>,
    /// If it could be any file: the text that computes it.
    pub(crate) computed_by: Option<String>,
    /// Whether it is a new file that is copied from its template, as `.env` is from `.env.example`.
    pub(crate) is_from_template: bool,
    /// If it lies outside the project, in another git checkout: the top of that.
    pub(crate) checkout: Option<String>,
}

/// What is done to a file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Direction {
    /// It is only read.
    Read,
    /// It is only written.
    Write,
    /// It is read and written, or nobody knows which.
    #[default]
    Both,
}

impl Direction {
    /// Whether the file may be read.
    pub fn reads(self) -> bool {
        self != Self::Write
    }

    /// Whether the file may be written.
    pub fn writes(self) -> bool {
        self != Self::Read
    }
}

/// How much of a folder an access affects.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Reach {
    /// The file, or the folder's own entry and listing.
    #[default]
    Entry,
    /// It is made as a folder.
    Creation,
    /// What the folder holds, but not the folder.
    Contents,
    /// The folder and all that it holds.
    Tree,
    /// As [`Reach::Tree`], and it is removed or moved away.
    Removal,
}

/// How sure it is that a word is a path.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Certainty {
    /// It is one.
    #[default]
    Sure,
    /// It is one only if an ask or a deny names it.
    IfNamed,
    /// It is a file in git that the call may or may not print. An ask or a deny that names it withholds the allow.
    Possible,
    /// It is a program, which only a deny that names it stops.
    Program,
}

/// Something that rules know by name.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct NamedAccess {
    /// The surface that it is judged on.
    pub surface: String,
    /// Its names, the most specific first. The last rule that matches any of them wins.
    pub names: Vec<String>,
    /// Whether it only counts when a rule is written for this surface.
    pub optional: bool,
}

impl NamedAccess {
    /// An access that needs a rule.
    pub fn new(surface: impl Into<String>, names: Vec<String>) -> Self {
        Self { surface: surface.into(), names, optional: false }
    }

    /// A tool used without anything that a pattern could match.
    pub(crate) fn bare(tool: &str) -> Self {
        Self::new(tool, vec!["*".to_owned()])
    }

    /// An effect on `subject` that the shell itself has, whatever the program does.
    pub(crate) fn effect(effect: EffectKind, subject: &str) -> Self {
        let names = vec![format!("{effect} {subject}"), effect.to_string()];
        Self { optional: true, ..Self::new(surface::EFFECT, names) }
    }

    /// The effect that it stands for, if it is on the surface `effect`.
    pub(crate) fn effect_kind(&self) -> Option<EffectKind> {
        EffectKind::from_word(self.names.last()?).filter(|_| self.surface == surface::EFFECT)
    }

    pub(crate) fn is_bare(&self) -> bool {
        self.names == ["*"]
    }
}
