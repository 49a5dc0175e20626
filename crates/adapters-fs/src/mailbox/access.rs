//! Accesses, as a request carries them.

use sayso_domain::access::{
    Argument, Certainty, CommandAccess, NamedAccess, PathAccess, Reach, Shape, Standing,
};
use sayso_domain::{Access, Direction, Span, Target};
use serde::{Deserialize, Serialize};

const STANDINGS: [(&str, Standing); 3] = [
    ("ordinary", Standing::Ordinary),
    ("incidental", Standing::Incidental),
    ("privileged", Standing::Privileged),
];
const SHAPES: [(&str, Shape); 5] = [
    ("literal", Shape::Literal),
    ("number", Shape::Number),
    ("glob", Shape::Glob),
    ("word", Shape::Word),
    ("words", Shape::Words),
];
const DIRECTIONS: [(&str, Direction); 3] =
    [("read", Direction::Read), ("write", Direction::Write), ("both", Direction::Both)];
const REACHES: [(&str, Reach); 5] = [
    ("entry", Reach::Entry),
    ("creation", Reach::Creation),
    ("contents", Reach::Contents),
    ("tree", Reach::Tree),
    ("removal", Reach::Removal),
];
const CERTAINTIES: [(&str, Certainty); 3] =
    [("sure", Certainty::Sure), ("if-named", Certainty::IfNamed), ("program", Certainty::Program)];

pub(super) fn name_of<T: PartialEq>(table: &[(&'static str, T)], value: &T) -> &'static str {
    table.iter().find(|(_, known)| known == value).map_or("unknown", |(name, _)| name)
}

pub(super) fn named<T: Clone>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|(known, _)| *known == name).map(|(_, value)| value.clone())
}

#[derive(Serialize, Deserialize)]
pub(super) struct WireAccess {
    #[serde(flatten)]
    target: WireTarget,
    span: Option<[usize; 2]>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum WireTarget {
    Command {
        words: Vec<WireWord>,
        hazards: Vec<String>,
        assignments: Vec<String>,
        standing: String,
        wrapper: Option<usize>,
    },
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

#[derive(Serialize, Deserialize)]
struct WireWord {
    written: String,
    value: String,
    shape: String,
    absolute: Option<String>,
    relative: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct WirePath {
    resolved: String,
    relative: Option<String>,
    written: Vec<String>,
    direction: String,
    reach: String,
    certainty: String,
    outside: bool,
    infrastructure: bool,
    guarded: bool,
    tool: Option<String>,
}

impl From<&Access> for WireAccess {
    fn from(access: &Access) -> Self {
        let word = |word: Argument| WireWord {
            shape: name_of(&SHAPES, &word.shape).into(),
            written: word.written,
            value: word.value,
            absolute: word.absolute,
            relative: word.relative,
        };
        let target = match access.target.clone() {
            Target::Command(command) => WireTarget::Command {
                standing: name_of(&STANDINGS, &command.standing).into(),
                words: command.words.into_iter().map(word).collect(),
                hazards: command.hazards,
                assignments: command.assignments,
                wrapper: command.wrapper,
            },
            Target::Path(path) => WireTarget::Path(WirePath {
                direction: name_of(&DIRECTIONS, &path.direction).into(),
                reach: name_of(&REACHES, &path.reach).into(),
                certainty: name_of(&CERTAINTIES, &path.certainty).into(),
                resolved: path.resolved,
                relative: path.relative,
                written: path.written,
                outside: path.outside,
                infrastructure: path.infrastructure,
                guarded: path.guarded,
                tool: path.tool,
            }),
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
    pub(super) fn access(self) -> Option<Access> {
        let target = match self.target {
            WireTarget::Command { words, hazards, assignments, standing, wrapper } => {
                let mut command = CommandAccess::default();
                command.words = words.into_iter().map(WireWord::argument).collect::<Option<_>>()?;
                command.standing = named(&STANDINGS, &standing)?;
                (command.hazards, command.assignments, command.wrapper) = (hazards, assignments, wrapper);
                Target::Command(command)
            }
            WireTarget::Path(wire) => {
                let mut path = PathAccess::default();
                path.direction = named(&DIRECTIONS, &wire.direction)?;
                path.reach = named(&REACHES, &wire.reach)?;
                path.certainty = named(&CERTAINTIES, &wire.certainty)?;
                (path.resolved, path.relative, path.written, path.tool) =
                    (wire.resolved, wire.relative, wire.written, wire.tool);
                (path.outside, path.infrastructure, path.guarded) =
                    (wire.outside, wire.infrastructure, wire.guarded);
                Target::Path(path)
            }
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

impl WireWord {
    fn argument(self) -> Option<Argument> {
        let mut argument = Argument::default();
        argument.shape = named(&SHAPES, &self.shape)?;
        (argument.written, argument.value, argument.absolute, argument.relative) =
            (self.written, self.value, self.absolute, self.relative);
        Some(argument)
    }
}
