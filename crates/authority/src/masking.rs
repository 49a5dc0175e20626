//! Copies of events with their secrets masked, which are all that a review log is given.

use std::sync::Arc;

use sayso_domain::{Secrets, ToolCall};

use crate::{Ask, Event, Preview, Ruling, Settlement};

/// Calls `receive` with a masked copy of `event`.
pub(crate) fn with_masked<R>(event: &Event<'_>, receive: impl FnOnce(&Event<'_>) -> R) -> R {
    match *event {
        Event::Waiting { call, ask } => {
            let secrets = Secrets::in_call(call);
            receive(&Event::Waiting { call: &secrets.mask_call(call), ask: &masked_ask(ask, &secrets) })
        }
        Event::Decided { call, requester, outcome } => {
            let secrets = Secrets::in_call(call);
            let outcome = &outcome.masked(&secrets);
            receive(&Event::Decided { call: &secrets.mask_call(call), requester, outcome })
        }
        Event::LeftToHost { call, requester, decision } => {
            let secrets = Secrets::in_call(call);
            let decision = &secrets.mask_decision(decision);
            receive(&Event::LeftToHost { call: &secrets.mask_call(call), requester, decision })
        }
        Event::Prompted(ask) => receive(&Event::Prompted(&ask.masked())),
        Event::Withdrawn(ask) => receive(&Event::Withdrawn(&ask.masked())),
        Event::Forwarded { ask, address } => receive(&Event::Forwarded { ask: &ask.masked(), address }),
        Event::Returned { ask, address, settlement, .. } => {
            let settlement = &masked_settlement(settlement, &secrets_in(ask));
            receive(&Event::Returned { ask: &ask.masked(), address, ruling: &settlement.ruling, settlement })
        }
        Event::Served { ask, settlement, .. } => {
            let settlement = &masked_settlement(settlement, &secrets_in(ask));
            receive(&Event::Served { ask: &ask.masked(), ruling: &settlement.ruling, settlement })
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

pub(crate) fn masked_ask(ask: &Ask, secrets: &Secrets) -> Ask {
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

pub(crate) fn masked_settlement(settlement: &Settlement, secrets: &Secrets) -> Settlement {
    let mut masked = settlement.clone();
    match &mut masked.ruling {
        Ruling::Allow { remember: Some(remember), .. } => {
            remember.grants.iter_mut().for_each(|grant| *grant = secrets.mask_grant(grant));
        }
        Ruling::Deny { reason: Some(text), .. } | Ruling::Unavailable(text) => mask_each(secrets, [text]),
        _ => {}
    }
    for ground in &mut masked.evidence.grounds {
        mask_each(secrets, ground.pattern.iter_mut().chain([&mut ground.subject, &mut ground.explanation]));
    }
    masked
}

pub(crate) fn mask_each<'a>(secrets: &Secrets, texts: impl IntoIterator<Item = &'a mut String>) {
    for text in texts {
        *text = secrets.mask(text).into_owned();
    }
}
