//! What is kept of an ask: enough to show it and to approve a retry, with secrets masked and within a size.

use std::time::Duration;

use sayso_authority::wire::WireGrant;
use sayso_authority::{Ask, AskingPart, Preview};
use sayso_domain::{Grant, Secrets};
use serde::{Deserialize, Serialize};

use crate::system::millis;

const LONGEST_SUBJECT: usize = 8 << 10;
const LONGEST_DETAIL: usize = 400;
const MOST_PARTS: usize = 16;
const MOST_GRANT_BYTES: usize = 8 << 10;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum State {
    #[serde(rename = "left-to-host")]
    ShownByHost,
    Answered,
    #[default]
    #[serde(other)]
    Unanswered,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Stored {
    session: String,
    root: String,
    tool: String,
    subject: String,
    pub fingerprint: String,
    grants: Vec<WireGrant>,
    #[serde(flatten)]
    pub details: Details,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Details {
    pub state: State,
    /// How many earlier asks for the same call have been removed in its favour.
    pub repeats: usize,
    created_at: Option<u64>,
    cwd: String,
    agent: Option<String>,
    host: Option<String>,
    branch: Option<String>,
    is_command: bool,
    parts: Vec<Part>,
    arguments: Option<String>,
    notes: Vec<String>,
    /// Whether `grants` are masked or cut, and so only for show.
    withholds_grants: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Part {
    surface: String,
    subject: String,
    explanation: String,
}

/// An ask that can still be approved.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct KeptAsk {
    /// Its id.
    pub id: String,
    /// The session that raised it.
    pub session: String,
    /// That session's project root.
    pub root: String,
    /// The tool's name.
    pub tool: String,
    /// The command, path or name, with secrets masked.
    pub subject: String,
    /// What a lasting approval would record, unless that holds a secret or is too long to keep.
    pub grants: Vec<Grant>,
    /// How many times the same call has asked.
    pub times: usize,
    pub(super) stored: Stored,
    pub(super) kept_at: Duration,
}

impl Stored {
    pub(super) fn new(ask: &Ask, state: State) -> Self {
        let arguments = match &ask.preview {
            // The content of a file is never kept.
            Some(Preview::Text(text)) if !matches!(ask.tool.as_str(), "write" | "edit") => Some(text),
            _ => None,
        };
        let secrets = Secrets::default().and_in(&ask.subject).and_in(arguments.map_or("", String::as_str));
        let shown = |text: &str, longest: usize| cut(&secrets.mask(text), longest);
        let detail = |text: &String| shown(text, LONGEST_DETAIL);
        let part = |part: &AskingPart| Part {
            surface: detail(&part.surface),
            subject: detail(&part.subject),
            explanation: detail(&part.explanation),
        };

        let mut grants: Vec<Grant> = ask.grants.iter().map(|grant| secrets.mask_grant(grant)).collect();
        let size: usize = grants.iter().map(|grant| grant.to_string().len()).sum();
        let withholds_grants = size > MOST_GRANT_BYTES || grants != ask.grants;
        if withholds_grants {
            grants.truncate(MOST_PARTS);
            for grant in &mut grants {
                grant.surface = detail(&grant.surface);
                grant.pattern = detail(&grant.pattern);
            }
        }

        let mut notes: Vec<String> = ask.notes.iter().take(MOST_PARTS).map(detail).collect();
        if ask.parts.len() > MOST_PARTS {
            notes.push(format!("{} more parts need approval", ask.parts.len() - MOST_PARTS));
        }
        if ask.preview.is_some() && arguments.is_none() {
            notes.push("the text of the change is not kept".to_owned());
        }
        let requester = &ask.requester;
        Self {
            session: cut(&requester.session, LONGEST_SUBJECT),
            root: requester.root.clone(),
            tool: detail(&ask.tool),
            subject: shown(&ask.subject, LONGEST_SUBJECT),
            fingerprint: ask.identity.clone(),
            grants: grants.iter().map(WireGrant::from).collect(),
            details: Details {
                state,
                repeats: 0,
                created_at: Some(millis(ask.created_at)),
                cwd: cut(&requester.cwd, LONGEST_DETAIL),
                agent: requester.agent.as_ref().map(detail),
                host: requester.host.as_ref().map(detail),
                branch: requester.branch.as_ref().map(detail),
                is_command: ask.is_command,
                parts: ask.parts.iter().take(MOST_PARTS).map(part).collect(),
                arguments: arguments.map(|text| shown(text, LONGEST_SUBJECT)),
                notes,
                withholds_grants,
            },
        }
    }

    fn shown_grants(&self) -> Vec<Grant> {
        self.grants.iter().cloned().map(Grant::from).collect()
    }
}

fn cut(text: &str, longest: usize) -> String {
    let (start, rest) = text.split_at(text.floor_char_boundary(longest));
    if rest.is_empty() { text.to_owned() } else { format!("{start}… ({} more bytes)", rest.len()) }
}

impl KeptAsk {
    pub(super) fn new(id: &str, stored: Stored, modified: Duration) -> Self {
        Self {
            id: id.to_owned(),
            session: stored.session.clone(),
            root: stored.root.clone(),
            tool: stored.tool.clone(),
            subject: stored.subject.clone(),
            grants: if stored.details.withholds_grants { Vec::new() } else { stored.shown_grants() },
            times: stored.details.repeats.saturating_add(1),
            kept_at: stored.details.created_at.map_or(modified, Duration::from_millis),
            stored,
        }
    }

    /// Whether `other` is a repeat of it, so that one approval would serve for either.
    pub fn is_same_call(&self, other: &Self) -> bool {
        self.stored.fingerprint == other.stored.fingerprint
    }

    /// Whether a host's own prompt showed it, where a person may have answered.
    pub fn was_shown_by_host(&self) -> bool {
        self.stored.details.state == State::ShownByHost
    }

    /// The ask as a prompt shows it. It has no accesses, and its grants may be masked.
    pub fn shown(&self) -> Ask {
        let details = self.stored.details.clone();
        let mut ask = Ask::default();
        ask.id.clone_from(&self.id);
        ask.created_at = self.kept_at;
        ask.requester.session.clone_from(&self.session);
        ask.requester.root.clone_from(&self.root);
        ask.requester.cwd = details.cwd;
        ask.requester.agent = details.agent;
        ask.requester.host = details.host;
        ask.requester.branch = details.branch;
        ask.tool.clone_from(&self.tool);
        ask.subject.clone_from(&self.subject);
        ask.is_command = details.is_command;
        ask.parts = details.parts.into_iter().map(AskingPart::from).collect();
        ask.grants = self.stored.shown_grants();
        ask.preview = details.arguments.map(Preview::Text);
        ask.notes = details.notes;
        ask
    }
}

impl From<Part> for AskingPart {
    fn from(kept: Part) -> Self {
        let mut part = Self::default();
        part.surface = kept.surface;
        part.subject = kept.subject;
        part.explanation = kept.explanation;
        part
    }
}
