//! Accesses, as an ask carries them.

use sayso_domain::access::{
    Argument, Certainty, CommandAccess, NamedAccess, PathAccess, Reach, Shape, Standing,
};
use sayso_domain::{Access, Direction, Span, Target};
use serde::{Deserialize, Serialize};

use super::words;

words!(WireStanding for Standing in "kebab-case": Ordinary, Incidental, Privileged);
words!(WireShape for Shape in "kebab-case": Literal, Number, Glob, Word, Words);
words!(WireDirection for Direction in "kebab-case": Read, Write, Both);
words!(WireReach for Reach in "kebab-case": Entry, Creation, Contents, Tree, Removal);
words!(WireCertainty for Certainty in "kebab-case": Sure, IfNamed, Program);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct WireAccess {
    #[serde(flatten)]
    target: WireTarget,
    span: Option<[usize; 2]>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum WireTarget {
    Command(WireCommand),
    Path(WirePath),
    Named {
        surface: String,
        names: Vec<String>,
        optional: bool,
    },
    Unreadable {
        text: String,
        why: String,
    },
    /// A kind from a later release.
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireCommand {
    words: Vec<WireWord>,
    hazards: Vec<String>,
    assignments: Vec<String>,
    standing: WireStanding,
    wrapper: Option<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct WireWord {
    written: String,
    value: String,
    shape: WireShape,
    absolute: Option<String>,
    relative: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WirePath {
    resolved: String,
    relative: Option<String>,
    written: Vec<String>,
    direction: WireDirection,
    reach: WireReach,
    certainty: WireCertainty,
    outside: bool,
    infrastructure: bool,
    guarded: bool,
    tool: Option<String>,
}

impl From<&Access> for WireAccess {
    fn from(access: &Access) -> Self {
        let target = match access.target.clone() {
            Target::Command(command) => WireTarget::Command(command.into()),
            Target::Path(path) => WireTarget::Path(path.into()),
            Target::Named(NamedAccess { surface, names, optional, .. }) => {
                WireTarget::Named { surface, names, optional }
            }
            Target::Unreadable { text, why } => WireTarget::Unreadable { text, why },
            _ => WireTarget::Unknown,
        };
        Self { target, span: access.span.map(|span| [span.start, span.end]) }
    }
}

impl WireAccess {
    /// `None` if it uses a word that this release does not know.
    pub(super) fn known(self) -> Option<Access> {
        let target = match self.target {
            WireTarget::Command(command) => Target::Command(command.known()?),
            WireTarget::Path(path) => Target::Path(path.known()?),
            WireTarget::Named { surface, names, optional } => {
                let mut access = NamedAccess::new(surface, names);
                access.optional = optional;
                Target::Named(access)
            }
            WireTarget::Unreadable { text, why } => Target::Unreadable { text, why },
            WireTarget::Unknown => return None,
        };
        Some(Access::new(target, self.span.map(|[start, end]| Span { start, end })))
    }
}

impl From<CommandAccess> for WireCommand {
    fn from(command: CommandAccess) -> Self {
        Self {
            words: command.words.into_iter().map(WireWord::from).collect(),
            hazards: command.hazards,
            assignments: command.assignments,
            standing: command.standing.into(),
            wrapper: command.wrapper,
        }
    }
}

impl WireCommand {
    fn known(self) -> Option<CommandAccess> {
        let mut command = CommandAccess::default();
        command.words = self.words.into_iter().map(WireWord::known).collect::<Option<_>>()?;
        command.hazards = self.hazards;
        command.assignments = self.assignments;
        command.standing = self.standing.known()?;
        command.wrapper = self.wrapper;
        Some(command)
    }
}

impl From<Argument> for WireWord {
    fn from(word: Argument) -> Self {
        Self {
            written: word.written,
            value: word.value,
            shape: word.shape.into(),
            absolute: word.absolute,
            relative: word.relative,
        }
    }
}

impl WireWord {
    fn known(self) -> Option<Argument> {
        let mut word = Argument::default();
        word.written = self.written;
        word.value = self.value;
        word.shape = self.shape.known()?;
        word.absolute = self.absolute;
        word.relative = self.relative;
        Some(word)
    }
}

impl From<PathAccess> for WirePath {
    fn from(path: PathAccess) -> Self {
        Self {
            resolved: path.resolved,
            relative: path.relative,
            written: path.written,
            direction: path.direction.into(),
            reach: path.reach.into(),
            certainty: path.certainty.into(),
            outside: path.outside,
            infrastructure: path.infrastructure,
            guarded: path.guarded,
            tool: path.tool,
        }
    }
}

impl WirePath {
    fn known(self) -> Option<PathAccess> {
        let mut path = PathAccess::default();
        path.resolved = self.resolved;
        path.relative = self.relative;
        path.written = self.written;
        path.direction = self.direction.known()?;
        path.reach = self.reach.known()?;
        path.certainty = self.certainty.known()?;
        path.outside = self.outside;
        path.infrastructure = self.infrastructure;
        path.guarded = self.guarded;
        path.tool = self.tool;
        Some(path)
    }
}
