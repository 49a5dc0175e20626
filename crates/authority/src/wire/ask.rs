//! An ask, as it travels.

use std::sync::Arc;
use std::time::Duration;

use sayso_domain::{Access, Grant, Span};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::{Version, WireGrant, words};
use crate::vocabulary::{Ask, AskSource, AskingPart, Preview, Requester};

words!(WireSource for AskSource in "snake_case": ToolCall, SkillInput, SkillRead);

/// The serialised form of an [`Ask`], without its `identity`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireAsk {
    version: Version,
    #[serde(default)]
    id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    call_id: Option<String>,
    #[serde(default)]
    created_at: u64,
    #[serde(default)]
    session: String,
    agent: Option<String>,
    host: Option<String>,
    branch: Option<String>,
    root: String,
    cwd: String,
    forwarded_by: Vec<String>,
    source: Option<WireSource>,
    tool: String,
    subject: String,
    is_command: bool,
    person_only: bool,
    #[serde(default)]
    unattended: bool,
    parts: Vec<WirePart>,
    accesses: Vec<WireAccess>,
    grants: Vec<WireGrant>,
    preview: Option<WirePreview>,
    notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum WireAccess {
    Known(Box<Access>),
    /// It uses a word of a later release.
    Unknown(#[serde(skip_serializing)] IgnoredAny),
}

impl WireAccess {
    fn known(self) -> Option<Arc<Access>> {
        match self {
            Self::Known(access) => Some(Arc::from(access)),
            Self::Unknown(_) => None,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct WirePart {
    access: usize,
    surface: String,
    subject: String,
    span: Option<[usize; 2]>,
    pattern: Option<String>,
    reason: Option<String>,
    explanation: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum WirePreview {
    Change { before: String, after: String },
    Text { text: String },
}

impl From<&Ask> for WireAsk {
    fn from(ask: &Ask) -> Self {
        let Requester { session, agent, root, cwd, host, branch } = ask.requester.clone();
        Self {
            version: Version,
            id: ask.id.clone(),
            call_id: ask.call_id.clone(),
            created_at: u64::try_from(ask.created_at.as_millis()).unwrap_or(u64::MAX),
            session,
            agent,
            host,
            branch,
            root,
            cwd,
            forwarded_by: ask.forwarded_by.clone(),
            source: Some(ask.source.into()),
            tool: ask.tool.clone(),
            subject: ask.subject.clone(),
            is_command: ask.is_command,
            person_only: ask.person_only,
            unattended: ask.unattended,
            parts: ask.parts.iter().cloned().map(WirePart::from).collect(),
            accesses: ask
                .accesses
                .iter()
                .map(|access| WireAccess::Known(Box::new(Access::clone(access))))
                .collect(),
            grants: ask.grants.iter().map(WireGrant::from).collect(),
            preview: ask.preview.clone().map(|preview| match preview {
                Preview::Change { before, after } => WirePreview::Change { before, after },
                Preview::Text(text) => WirePreview::Text { text },
            }),
            notes: ask.notes.clone(),
        }
    }
}

impl From<WireAsk> for Ask {
    fn from(wire: WireAsk) -> Self {
        let WireAsk { session, agent, root, cwd, host, branch, .. } = wire;
        // Without all of its accesses an ask cannot be judged, and goes to a person.
        let accesses: Option<Vec<_>> = wire.accesses.into_iter().map(|access| access.known()).collect();
        Self {
            id: wire.id,
            call_id: wire.call_id,
            identity: String::new(),
            created_at: Duration::from_millis(wire.created_at),
            requester: Requester { session, agent, root, cwd, host, branch },
            forwarded_by: wire.forwarded_by,
            source: wire.source.and_then(WireSource::known).unwrap_or_default(),
            tool: wire.tool,
            parts: wire.parts.into_iter().map(|part| part.within(&wire.subject)).collect(),
            subject: wire.subject,
            is_command: wire.is_command,
            accesses: accesses.unwrap_or_default(),
            grants: wire.grants.into_iter().map(Grant::from).collect(),
            person_only: wire.person_only,
            unattended: wire.unattended,
            preview: wire.preview.map(|preview| match preview {
                WirePreview::Change { before, after } => Preview::Change { before, after },
                WirePreview::Text { text } => Preview::Text(text),
            }),
            notes: wire.notes,
        }
    }
}

impl From<AskingPart> for WirePart {
    fn from(part: AskingPart) -> Self {
        let AskingPart { access, surface, subject, span, pattern, reason, explanation } = part;
        let span = span.map(|span| [span.start, span.end]);
        Self { access, surface, subject, span, pattern, reason, explanation }
    }
}

impl WirePart {
    /// A span that does not lie in `command` is dropped.
    fn within(self, command: &str) -> AskingPart {
        let Self { access, surface, subject, span, pattern, reason, explanation } = self;
        let span = span.filter(|&[start, end]| command.get(start..end).is_some());
        let span = span.map(|[start, end]| Span { start, end });
        AskingPart { access, surface, subject, span, pattern, reason, explanation }
    }
}
