//! Copies of events with their secrets masked, which are all that a review log is given.

use std::sync::Arc;

use sayso_domain::{Secrets, ToolCall};

use super::{Ask, CallEnd, Event, Outcome, Preview, Ruling, Silence};

/// Calls `receive` with a masked copy of `event`.
pub(crate) fn with_masked<R>(event: &Event<'_>, receive: impl FnOnce(&Event<'_>) -> R) -> R {
    match *event {
        Event::Waiting { call, ask } => {
            let secrets = Secrets::in_call(call);
            receive(&Event::Waiting { call: &secrets.mask_call(call), ask: &masked_ask(ask, &secrets) })
        }
        Event::Decided { call, requester, outcome } => {
            let secrets = Secrets::in_call(call);
            let outcome = &masked_outcome(outcome, &secrets);
            receive(&Event::Decided { call: &secrets.mask_call(call), requester, outcome })
        }
        Event::LeftToHost { call, requester, silence } => {
            let secrets = Secrets::in_call(call);
            let decision = secrets.mask_decision(&silence.decision);
            let silence = &Silence { decision, reason: silence.reason.clone() };
            receive(&Event::LeftToHost { call: &secrets.mask_call(call), requester, silence })
        }
        Event::PortPublished { .. } => receive(event),
        Event::SandboxRefused { call, requester, note } => {
            let secrets = Secrets::in_call(call);
            receive(&Event::SandboxRefused {
                call: &secrets.mask_call(call),
                requester,
                note: &secrets.mask(note),
            })
        }
        Event::Ended { call, requester, end } => {
            let secrets = Secrets::in_call(call);
            let mut end = end.clone();
            if let CallEnd::Refused(reason) = &mut end {
                mask_each(&secrets, reason);
            }
            receive(&Event::Ended { call: &secrets.mask_call(call), requester, end: &end })
        }
        Event::Prompted(ask) => receive(&Event::Prompted(&ask.masked())),
        Event::Withdrawn(ask) => receive(&Event::Withdrawn(&ask.masked())),
        Event::Forwarded { ask, address } => receive(&Event::Forwarded { ask: &ask.masked(), address }),
        Event::Returned { ask, address, ruling } => {
            let ruling = &masked_ruling(ruling, &secrets_in(ask));
            receive(&Event::Returned { ask: &ask.masked(), address, ruling })
        }
        Event::Served { ask, ruling } => {
            receive(&Event::Served { ask: &ask.masked(), ruling: &masked_ruling(ruling, &secrets_in(ask)) })
        }
        Event::Warning(message) => receive(&Event::Warning(&sayso_domain::mask_secrets(message))),
    }
}

impl Ask {
    /// A copy with its secrets masked. It is for reading: its parts have no spans, and its grants may not
    /// match.
    #[must_use]
    pub fn masked(&self) -> Self {
        masked_ask(self, &secrets_in(self))
    }
}

fn secrets_in(ask: &Ask) -> Secrets {
    let secrets = arguments(ask).map(|call| Secrets::in_call(&call)).unwrap_or_default();
    secrets.and_in(&ask.subject)
}

/// The arguments of a tool that has no other preview.
fn arguments(ask: &Ask) -> Option<ToolCall> {
    let Some(Preview::Text(text)) = &ask.preview else { return None };
    Some(ToolCall::new(&ask.tool, serde_json::from_str(text).ok()?))
}

fn masked_outcome(outcome: &Outcome, secrets: &Secrets) -> Outcome {
    let mut masked = outcome.clone();
    masked.decision = secrets.mask_decision(&outcome.decision);
    mask_each(secrets, &mut masked.detail);
    if let Some(asked) = &mut masked.asked {
        asked.ask = masked_ask(&asked.ask, secrets);
        asked.ruling = masked_ruling(&asked.ruling, secrets);
    }
    masked
}

fn masked_ask(ask: &Ask, secrets: &Secrets) -> Ask {
    let mut masked = ask.clone();
    mask_each(secrets, masked.notes.iter_mut().chain([&mut masked.subject]));
    for part in &mut masked.parts {
        part.span = None;
        mask_each(secrets, [&mut part.subject, &mut part.explanation]);
    }
    masked.accesses = ask.accesses.iter().map(|access| Arc::new(secrets.mask_access(access))).collect();
    masked.grants = ask.grants.iter().map(|grant| secrets.mask_grant(grant)).collect();
    match (&mut masked.preview, arguments(ask)) {
        (Some(Preview::Text(text)), Some(call)) => *text = format!("{:#}", secrets.mask_call(&call).input),
        (Some(Preview::Text(text)), None) => mask_each(secrets, [text]),
        (Some(Preview::Change { before, after }), _) => mask_each(secrets, [before, after]),
        (None, _) => {}
    }
    masked
}

fn masked_ruling(ruling: &Ruling, secrets: &Secrets) -> Ruling {
    let mut masked = ruling.clone();
    match &mut masked {
        Ruling::Allow { remember: Some(remember), .. } => {
            remember.grants.iter_mut().for_each(|grant| *grant = secrets.mask_grant(grant));
        }
        Ruling::Deny { reason: Some(text), .. } | Ruling::Unavailable(text) => mask_each(secrets, [text]),
        _ => {}
    }
    for ground in masked.evidence_mut().into_iter().flat_map(|evidence| &mut evidence.grounds) {
        mask_each(secrets, ground.pattern.iter_mut().chain([&mut ground.subject, &mut ground.explanation]));
    }
    masked
}

fn mask_each<'a>(secrets: &Secrets, texts: impl IntoIterator<Item = &'a mut String>) {
    for text in texts {
        *text = secrets.mask(text).into_owned();
    }
}
