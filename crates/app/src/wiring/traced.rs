//! A session's events as `tracing` events, under the target `sayso`, with secrets masked.

use sayso_authority::ports::{Observer, PolicySource};
use sayso_authority::{Description, Event, Resolution};
use sayso_domain::{Secrets, ToolCall, mask_secrets};
use tracing::{debug, info, warn};

pub(super) struct Traced {
    session: String,
}

impl Traced {
    /// The observer of a new session, whose policy's notices it gives first.
    pub(super) fn announcing(description: &Description, policy: &dyn PolicySource) -> Self {
        let session = description.id.clone();
        if tracing::enabled!(target: "sayso", tracing::Level::WARN) {
            for notice in policy.current(description.agent.clone()).notices() {
                warn!(target: "sayso", session, "{notice}");
            }
        }
        Self { session }
    }
}

impl Observer for Traced {
    // A macro evaluates its fields only if a subscriber wants the event.
    fn observe(&self, event: &Event<'_>) {
        let session = self.session.as_str();
        let masked = |call: &ToolCall, text: String| Secrets::in_call(call).mask(&text).into_owned();
        match *event {
            Event::Decided { call, requester, outcome, .. } => {
                macro_rules! decided {
                    ($level:ident) => {
                        $level!(
                            target: "sayso",
                            session,
                            agent = requester.agent,
                            call = call.id,
                            tool = call.tool,
                            allowed = outcome.is_allowed(),
                            resolution = outcome.resolution().as_str(),
                            ask = outcome.ask().map(|ask| ask.id.as_str()),
                            reason = masked(call, outcome.reason()),
                            "call decided",
                        )
                    };
                }
                if outcome.resolution() == Resolution::PolicyAllowed {
                    decided!(debug)
                } else {
                    decided!(info)
                }
            }
            Event::Waiting { call, ask, .. } => info!(
                target: "sayso",
                session,
                ask = ask.id,
                tool = ask.tool,
                reason = masked(call, ask.summary()),
                "call waits for an answer",
            ),
            Event::Prompted(ask) => debug!(target: "sayso", session, ask = ask.id, "prompt shown"),
            Event::Withdrawn(ask) => info!(target: "sayso", session, ask = ask.id, "ask withdrawn"),
            Event::Forwarded { ask, address, .. } => {
                debug!(target: "sayso", session, ask = ask.id, to = address, "ask forwarded");
            }
            Event::Served { ask, .. } => {
                debug!(target: "sayso", session, ask = ask.id, from = ask.requester.session, "ask served");
            }
            Event::Warning(message) => warn!(target: "sayso", session, "{}", mask_secrets(message)),
            _ => {}
        }
    }
}
