//! The syntax tree: only what decides which commands run and with which words.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use ecow::EcoString;
use smallvec::SmallVec;

use crate::model::access::Span;

pub(crate) type Script = Vec<Chain>;
/// Most words have one part.
pub(crate) type Parts = SmallVec<[Part; 1]>;

/// Pipelines joined by `&&` and `||`.
#[derive(Debug)]
pub(crate) struct Chain {
    pub links: Vec<(Condition, Pipeline)>,
    pub background: bool,
    pub ends_line: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Condition {
    OnSuccess,
    OnFailure,
}

#[derive(Debug)]
pub(crate) struct Pipeline {
    pub negated: bool,
    /// The `time` keyword and its options.
    pub timed: Vec<Word>,
    pub stages: Vec<Command>,
}

#[derive(Debug)]
pub(crate) struct Command {
    pub kind: CommandKind,
    pub redirects: Vec<Redirect>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum CommandKind {
    Simple { assignments: Vec<Word>, words: Vec<Word> },
    Subshell(Script),
    Group(Script),
    If { branches: Vec<(Script, Script)>, otherwise: Script },
    While { condition: Script, body: Script },
    For { name: EcoString, words: Option<Vec<Word>>, body: Script },
    ArithmeticFor { header: Word, body: Script },
    Case { subject: Word, arms: Vec<(Vec<Word>, Script)> },
    Function { name: String, body: Rc<Command> },
    Arithmetic(Word),
    Test(Vec<Word>),
    Coprocess(Box<Command>),
}

#[derive(Debug)]
pub(crate) struct Redirect {
    pub descriptor: Option<u32>,
    pub kind: RedirectKind,
}

#[derive(Debug)]
pub(crate) enum RedirectKind {
    Read(Word),
    Write(Word),
    ReadWrite(Word),
    /// `<&word`.
    CopyInput(Word),
    /// `>&word`, which writes a file unless the word is a descriptor.
    CopyOutput(Word),
    HereString(Word),
    /// The body is filled in when the parser reaches the end of the line.
    HereDocument(Rc<OnceCell<Word>>),
}

#[derive(Debug, Default)]
pub(crate) struct Word {
    /// Present when the word is an assignment, whose value is then in `parts`.
    pub assigns: Option<Box<Assignee>>,
    pub parts: Parts,
    pub written: EcoString,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Assignee {
    pub name: EcoString,
    pub subscript: Option<Vec<Part>>,
    pub appends: bool,
}

#[derive(Debug)]
pub(crate) enum Part {
    Bare(EcoString),
    Quoted(EcoString),
    Parameter(Box<Parameter>),
    Substitution {
        script: Script,
        quoted: bool,
        /// Whether it printed only names that a search has listed, when it was last walked.
        lists_names: Cell<bool>,
    },
    Process(Script),
    Arithmetic(Vec<Part>),
    Array(Vec<Word>),
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub name: EcoString,
    pub quoted: bool,
    pub form: ParameterForm,
    /// The text after the operator.
    pub operand: Vec<Part>,
    /// A subscript or an offset, which bash evaluates as arithmetic.
    pub arithmetic: Vec<Part>,
    /// What zsh applies to the value before the operator.
    pub selectors: Vec<Selector>,
}

/// A subscript or a modifier of zsh.
#[derive(Debug)]
pub(crate) enum Selector {
    /// `[2]` or `[2,-1]`.
    Range {
        first: i64,
        last: i64,
    },
    /// Any other subscript.
    AnyElement,
    /// One of a letter, such as `:h`.
    Modifier(char),
    /// `:s/old/new/`.
    Substitute {
        old: EcoString,
        new: EcoString,
        everywhere: bool,
    },
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ParameterForm {
    Plain,
    /// `${name[@]}` and `$@`.
    Elements,
    /// `${name[3]}`.
    Element(usize),
    Length,
    /// `${name:-operand}`.
    Default,
    /// `${name:=operand}`.
    AssignDefault,
    /// `${name:+operand}`.
    Alternative,
    /// `${!name}`.
    Indirect,
    /// `${name@P}`, which runs the substitutions in the value.
    Prompt,
    Transformed,
}

impl Word {
    /// The key of an array's element that is written `[key]=value`.
    pub(crate) fn key(&self) -> Option<&[Part]> {
        match self.parts.first()? {
            Part::Arithmetic(key) if self.written.starts_with('[') => Some(key),
            _ => None,
        }
    }

    /// The text of a word that has neither quotes nor expansions.
    pub(crate) fn bare(&self) -> Option<&str> {
        match (&self.assigns, self.parts.as_slice()) {
            (None, [Part::Bare(text)]) => Some(text),
            _ => None,
        }
    }
}

/// A heredoc whose body starts on the next line.
pub(super) struct PendingDocument {
    pub delimiter: String,
    pub quoted: bool,
    pub strips_tabs: bool,
    pub body: Rc<OnceCell<Word>>,
}
