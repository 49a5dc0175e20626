//! What a command does, whatever its spelling.

use std::fmt;
use std::ops::{BitOr, BitOrAssign};

/// A kind of thing that a command does. Rules on the surface `effect` match its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum EffectKind {
    /// Looks at this machine, and changes nothing.
    Inspect,
    /// Reads from a tool's own service.
    Query,
    /// Runs the project's builds, tests, linters or formatters.
    Build,
    /// Records work in version control, and loses none.
    Record,
    /// Changes files.
    Edit,
    /// Runs an interpreter or a script.
    Execute,
    /// Adds or removes packages.
    Install,
    /// Changes something that other people see.
    Publish,
    /// Throws away local work.
    Discard,
    /// Prints secrets.
    Reveal,
    /// Changes the machine, or acts as another user.
    System,
    /// Does damage that cannot be undone.
    Destroy,
}

impl EffectKind {
    /// Every effect, roughly from the mildest to the gravest.
    pub const ALL: &'static [Self] = &[
        Self::Inspect,
        Self::Query,
        Self::Build,
        Self::Record,
        Self::Edit,
        Self::Execute,
        Self::Install,
        Self::Publish,
        Self::Discard,
        Self::Reveal,
        Self::System,
        Self::Destroy,
    ];

    /// The word used in policies.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Inspect => "inspect",
            Self::Query => "query",
            Self::Build => "build",
            Self::Record => "record",
            Self::Edit => "edit",
            Self::Execute => "execute",
            Self::Install => "install",
            Self::Publish => "publish",
            Self::Discard => "discard",
            Self::Reveal => "reveal",
            Self::System => "system",
            Self::Destroy => "destroy",
        }
    }

    /// The effect that `word` names.
    pub fn from_word(word: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|effect| effect.as_str() == word)
    }

    /// What a command with this effect does, in words that follow "it".
    pub fn description(self) -> &'static str {
        match self {
            Self::Inspect => "only looks",
            Self::Query => "reads from a service",
            Self::Build => "builds, tests or checks the project",
            Self::Record => "records work in version control",
            Self::Edit => "changes files",
            Self::Execute => "runs code",
            Self::Install => "installs or removes packages",
            Self::Publish => "changes something outside this machine",
            Self::Discard => "discards uncommitted changes, files or local data",
            Self::Reveal => "can reveal secrets",
            Self::System => "changes the system",
            Self::Destroy => "destroys what cannot be brought back",
        }
    }
}

impl fmt::Display for EffectKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A set of effects.
///
/// ```
/// use sayso_domain::{EffectKind, EffectSet};
///
/// let effects = EffectSet::from_iter([EffectKind::Publish, EffectKind::Record]);
/// assert!(effects.contains(EffectKind::Publish));
/// assert_eq!(effects.to_string(), "record, publish");
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EffectSet {
    bits: u16,
}

impl EffectSet {
    /// The set of no effect.
    pub const EMPTY: Self = Self { bits: 0 };

    /// The set of one effect.
    pub const fn of(effect: EffectKind) -> Self {
        Self { bits: 1 << effect as u16 }
    }

    /// Whether it holds `effect`.
    pub fn contains(self, effect: EffectKind) -> bool {
        self.bits & Self::of(effect).bits != 0
    }

    /// Whether it holds none.
    pub fn is_empty(self) -> bool {
        self.bits == 0
    }

    /// Its effects that `other` lacks.
    #[must_use]
    pub fn without(self, other: impl Into<Self>) -> Self {
        Self { bits: self.bits & !other.into().bits }
    }

    /// Its effects, the mildest first.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = EffectKind> {
        EffectKind::ALL.iter().copied().filter(move |effect| self.contains(*effect))
    }
}

impl From<EffectKind> for EffectSet {
    fn from(effect: EffectKind) -> Self {
        Self::of(effect)
    }
}

impl<Other: Into<Self>> BitOr<Other> for EffectSet {
    type Output = Self;

    fn bitor(self, other: Other) -> Self {
        Self { bits: self.bits | other.into().bits }
    }
}

impl<Other: Into<Self>> BitOrAssign<Other> for EffectSet {
    fn bitor_assign(&mut self, other: Other) {
        *self = *self | other;
    }
}

impl FromIterator<EffectKind> for EffectSet {
    fn from_iter<I: IntoIterator<Item = EffectKind>>(effects: I) -> Self {
        effects.into_iter().fold(Self::EMPTY, BitOr::bitor)
    }
}

impl fmt::Debug for EffectSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

impl fmt::Display for EffectSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self.iter().map(EffectKind::as_str).collect();
        f.pad(&names.join(", "))
    }
}
