//! Accesses, as asks and decisions carry them.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::forms;
use crate::model::access::{
    Argument, Certainty, CommandAccess, NamedAccess, PathAccess, Reach, Shape, Standing,
};
use crate::{Access, Direction, Span, Target};

forms!(
    Access as AccessForm,
    Target as TargetForm,
    CommandAccess as CommandForm,
    Argument as ArgumentForm,
    PathAccess as PathForm,
    NamedAccess as NamedForm,
    Standing as StandingForm,
    Shape as ShapeForm,
    Direction as DirectionForm,
    Reach as ReachForm,
    Certainty as CertaintyForm,
);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Access")]
struct AccessForm {
    #[serde(flatten)]
    target: Target,
    span: Option<Span>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Target", tag = "kind", rename_all = "lowercase")]
enum TargetForm {
    Command(CommandAccess),
    Path(PathAccess),
    Named(NamedAccess),
    Unreadable { text: String, why: String },
    Refused { why: String },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "CommandAccess", rename_all = "camelCase")]
struct CommandForm {
    words: Vec<Argument>,
    hazards: Vec<String>,
    assignments: Vec<String>,
    standing: Standing,
    wrapper: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    piped_from: Option<Span>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Argument")]
struct ArgumentForm {
    written: String,
    value: String,
    shape: Shape,
    absolute: Option<String>,
    relative: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "PathAccess", rename_all = "camelCase")]
struct PathForm {
    resolved: String,
    relative: Option<String>,
    written: Vec<String>,
    direction: Direction,
    reach: Reach,
    certainty: Certainty,
    outside: bool,
    infrastructure: bool,
    guarded: bool,
    tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    omission: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    computed_by: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_from_template: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    checkout: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "NamedAccess")]
struct NamedForm {
    surface: String,
    names: Vec<String>,
    optional: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Standing", rename_all = "kebab-case")]
enum StandingForm {
    Ordinary,
    Incidental,
    Privileged,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Shape", rename_all = "kebab-case")]
enum ShapeForm {
    Literal,
    Number,
    Glob,
    Word,
    Words,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Direction", rename_all = "kebab-case")]
enum DirectionForm {
    Read,
    Write,
    Both,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Reach", rename_all = "kebab-case")]
enum ReachForm {
    Entry,
    Creation,
    Contents,
    Tree,
    Removal,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Certainty", rename_all = "kebab-case")]
enum CertaintyForm {
    Sure,
    IfNamed,
    Possible,
    Program,
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [self.start, self.end].serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <[usize; 2]>::deserialize(deserializer).map(|[start, end]| Self { start, end })
    }
}
