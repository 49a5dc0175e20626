//! The tree that both JSON and frontmatter are read into, with order and positions kept.

use std::ops::Range;
use std::sync::Arc;

use sayso_domain::{Diagnostic, Severity, Source, closest};

const MAX_DIAGNOSTICS: usize = 20;
/// How much of a long line a snippet keeps on each side of the fault.
const SNIPPET_MARGIN: usize = 100;

#[derive(Debug)]
pub(super) struct Node {
    pub value: Value,
    pub range: Range<usize>,
}

impl Node {
    pub(super) fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(super) enum Value {
    Null,
    Boolean(bool),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    Map(Vec<Member>),
}

#[derive(Debug)]
pub(super) struct Member {
    pub key: String,
    pub key_range: Range<usize>,
    pub node: Node,
}

/// A file's text, and the faults found in it so far.
pub(super) struct Document<'a> {
    pub text: &'a str,
    pub diagnostics: Vec<Diagnostic>,
    pub valid: bool,
    label: Arc<str>,
    line_starts: Vec<usize>,
}

impl<'a> Document<'a> {
    pub(super) fn new(label: &str, text: &'a str) -> Self {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { text, diagnostics: Vec::new(), valid: true, label: label.into(), line_starts }
    }

    pub(super) fn source(&self, offset: usize) -> Source {
        Source::new(Arc::clone(&self.label), self.line_starts.partition_point(|&start| start <= offset))
    }

    pub(super) fn error(&mut self, range: &Range<usize>, message: impl Into<String>, fix: impl Into<String>) {
        self.valid = false;
        self.report(Severity::Error, range, message.into(), fix.into());
    }

    pub(super) fn warn(&mut self, range: &Range<usize>, message: impl Into<String>, fix: impl Into<String>) {
        self.report(Severity::Warning, range, message.into(), fix.into());
    }

    pub(super) fn wrong_type(&mut self, member: &Member, wanted: &str) {
        self.error(
            &member.node.range,
            format!("`{}` has the wrong type", member.key),
            format!("write {wanted}"),
        );
    }

    pub(super) fn flag(&mut self, member: &Member) -> Option<bool> {
        let Value::Boolean(on) = member.node.value else {
            self.wrong_type(member, "true or false, without quotes");
            return None;
        };
        Some(on)
    }

    fn report(&mut self, severity: Severity, range: &Range<usize>, message: String, fix: String) {
        if self.diagnostics.iter().filter(|known| known.severity == severity).count() >= MAX_DIAGNOSTICS {
            return;
        }
        let source = self.source(range.start);
        let line_start = self.line_starts[source.line - 1];
        let line = self.text.get(line_start..).unwrap_or_default().lines().next().unwrap_or_default();
        let start = line.floor_char_boundary(range.start - line_start);
        let end =
            line.floor_char_boundary((range.end.max(range.start) - line_start).min(start + SNIPPET_MARGIN));
        let from = line.floor_char_boundary(start.saturating_sub(SNIPPET_MARGIN));
        let to = line.floor_char_boundary(end + SNIPPET_MARGIN);
        let mut diagnostic = Diagnostic::new(severity, message, Some(source)).with_fix(fix);
        diagnostic.snippet = line.get(from..to).map(|shown| (shown.to_owned(), start - from..end - from));
        self.diagnostics.push(diagnostic);
    }

    /// A map's members, each with whether its key repeats an earlier one, which is a fault.
    pub(super) fn members<'n>(&mut self, node: &'n Node, what: &str) -> Vec<(&'n Member, bool)> {
        let Value::Map(members) = &node.value else {
            self.error(&node.range, format!("{what} must be an object"), "write it as { \"key\": value }");
            return Vec::new();
        };
        let mut seen = std::collections::HashSet::with_capacity(members.len());
        let checked: Vec<(&Member, bool)> =
            members.iter().map(|member| (member, !seen.insert(member.key.as_str()))).collect();
        for (member, _) in checked.iter().filter(|(_, repeated)| *repeated) {
            self.error(&member.key_range, format!("duplicate key `{}`", member.key), "keep one of the two");
        }
        checked
    }

    pub(super) fn unknown_key<'k>(
        &mut self,
        member: &Member,
        known: impl IntoIterator<Item = &'k str> + Clone,
    ) {
        let fix = match closest(&member.key, known.clone()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("the keys here are {}", known.into_iter().collect::<Vec<_>>().join(", ")),
        };
        self.error(&member.key_range, format!("unknown key `{}`", member.key), fix);
    }
}
