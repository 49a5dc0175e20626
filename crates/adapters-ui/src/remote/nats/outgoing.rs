//! What of an ask leaves the machine.

use std::sync::Arc;

use sayso_authority::Ask;

/// `ask` itself if it holds no secret, and otherwise a masked copy for a person to read.
pub(super) fn without_secrets(ask: &Ask) -> Ask {
    let mut masked = ask.masked();
    if masked == without_spans(ask) {
        return ask.clone();
    }
    // No rule may judge a call by its masked text, and no grant may be made of it.
    masked.accesses.clear();
    if masked.grants != ask.grants {
        masked.grants.clear();
    }
    masked
}

/// Masking drops the spans even where it finds nothing.
fn without_spans(ask: &Ask) -> Ask {
    let mut plain = ask.clone();
    for part in &mut plain.parts {
        part.span = None;
    }
    for access in &mut plain.accesses {
        Arc::make_mut(access).span = None;
    }
    plain
}
