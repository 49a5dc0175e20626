//! The policies that ship with sayso.

use sayso_domain::UnknownWord;

/// An embedded policy. None applies unless it is chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// Reads, builds and tests run; secrets and destructive commands are refused; the rest asks.
    Everyday,
    /// Reading runs, and nothing else does.
    ReadOnly,
    /// Looking, building and committing run; what publishes, discards or reveals asks; secrets are refused.
    Standard,
}

impl Preset {
    /// Every preset.
    pub const ALL: &[Self] = &[Self::Standard, Self::Everyday, Self::ReadOnly];

    /// What stands before a preset's name where a file's path could stand.
    pub const PREFIX: &str = "preset:";

    /// How `extends` and the sources of rules name it.
    pub fn label(self) -> String {
        format!("{}{self}", Self::PREFIX)
    }

    /// The name by which it is chosen.
    pub fn name(self) -> &'static str {
        match self {
            Self::Standard => "standard",
            Self::Everyday => "everyday",
            Self::ReadOnly => "read-only",
        }
    }

    /// The preset called `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|preset| preset.name() == name)
    }

    /// The policy, with its comments.
    pub fn text(self) -> &'static str {
        match self {
            Self::Standard => include_str!("../../presets/standard.jsonc"),
            Self::Everyday => include_str!("../../presets/everyday.jsonc"),
            Self::ReadOnly => include_str!("../../presets/read-only.jsonc"),
        }
    }
}

impl std::str::FromStr for Preset {
    type Err = UnknownWord;

    fn from_str(name: &str) -> Result<Self, UnknownWord> {
        Self::named(name).ok_or_else(|| UnknownWord::new(name, Self::ALL.iter().map(|preset| preset.name())))
    }
}

impl std::fmt::Display for Preset {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}
