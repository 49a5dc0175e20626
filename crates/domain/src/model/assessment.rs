//! What the table can say of one command.

use super::effect::{EffectKind, EffectSet};

/// Repeats are looked for among this many hosts, so that a long list stays cheap.
const MOST_COMPARED_HOSTS: usize = 16;

/// Narrow to allow, wide to refuse: a rule on any of its effects refuses it, and only a complete list allows it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Assessment {
    /// What it does.
    pub effects: EffectSet,
    /// What a computed word could make it do besides.
    pub possible: EffectSet,
    /// Whether it may do something that is in neither set.
    pub is_open: bool,
    /// The hosts that it downloads from or sends to.
    pub hosts: Vec<Host>,
    /// The index of the word that names the tool which a launcher runs.
    pub launched: Option<usize>,
}

impl Assessment {
    /// For a command of which the table knows nothing.
    pub(crate) fn unknown() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    pub(crate) fn of(effects: impl Into<EffectSet>) -> Self {
        Self { effects: effects.into(), ..Self::default() }
    }

    /// Whether [`effects`](Self::effects) is all that it does.
    pub(crate) fn is_complete(&self) -> bool {
        !self.is_open && !self.effects.is_empty() && self.doubted().is_empty()
    }

    /// The effects that only a computed word would give it.
    pub(crate) fn doubted(&self) -> EffectSet {
        self.possible.without(self.effects).without(EffectKind::Inspect)
    }

    /// Every effect that it has or may have.
    pub(crate) fn at_most(&self) -> EffectSet {
        self.effects | self.possible
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.effects |= other.effects;
        self.possible |= other.possible;
        self.is_open |= other.is_open;
        self.launched = self.launched.or(other.launched);
        for host in other.hosts {
            if !self.hosts.iter().take(MOST_COMPARED_HOSTS).any(|known| *known == host) {
                self.hosts.push(host);
            }
        }
    }

    /// The same, if it only holds for some values of a computed word.
    pub(crate) fn only_possible(self) -> Self {
        Self { effects: EffectSet::EMPTY, possible: self.possible | self.effects, launched: None, ..self }
    }

    /// For code that runs under a known program's name, or runs that program: all that a rule could refuse stays.
    pub(crate) fn into_code(self) -> Self {
        let mild =
            EffectSet::of(EffectKind::Inspect) | EffectKind::Query | EffectKind::Build | EffectKind::Record;
        Self {
            effects: self.effects.without(mild) | EffectKind::Execute,
            possible: self.possible.without(mild),
            is_open: false,
            launched: None,
            hosts: self.hosts,
        }
    }
}

/// A host that a command downloads from or sends to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Host {
    Known {
        name: String,
        port: Option<u16>,
    },
    /// It is computed, or written so that programs may disagree about it.
    Unknown,
}
