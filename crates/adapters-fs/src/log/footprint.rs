//! What a call does, as far as an audit asks: its effects, the files that it writes and the hosts that it names.

use std::collections::BTreeSet;

use sayso_authority::Event;
use sayso_domain::access::Certainty;
use sayso_domain::{Decision, Direction, Target, surface};
use serde_json::{Value, json};

/// A glob can name thousands of files. The command itself is logged beside them.
const LONGEST_LIST: usize = 100;

/// The files that are written.
pub(super) fn fields(decision: &Decision) -> Value {
    let mut writes = BTreeSet::new();
    let mut may_write = BTreeSet::new();
    for access in decision.accesses() {
        let Target::Path(path) = &access.target else { continue };
        if path.direction.writes() && path.certainty == Certainty::Sure {
            let is_sure = path.direction == Direction::Write || path.tool.as_deref() == Some("edit");
            let list = if is_sure { &mut writes } else { &mut may_write };
            list.insert(access.subject().into_owned());
        }
    }
    json!({ "writes": list(writes), "mayWrite": list(may_write) })
}

pub(super) fn effects_and_hosts(event: &Event<'_>) -> Value {
    let decision = match *event {
        Event::Decided { outcome, .. } => outcome.decision(),
        Event::LeftToHost { silence, .. } => &silence.decision,
        _ => return Value::Null,
    };
    let effects = decision.known_effects();
    let mut hosts: BTreeSet<String> = decision.hosts().map(str::to_owned).collect();
    for access in decision.accesses() {
        if let Target::Named(named) = &access.target
            && [surface::NETWORK, surface::WEBFETCH].contains(&named.surface.as_str())
        {
            // The last name is the widest: the host, if there is one.
            hosts.extend(named.names.last().filter(|name| !name.contains(['/', '*'])).cloned());
        }
    }
    json!({ "effects": list(effects.iter().map(|effect| effect.to_string())), "hosts": list(hosts) })
}

/// Null if there are no items, so that the field is left out.
fn list(items: impl IntoIterator<Item = String>) -> Value {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(LONGEST_LIST).collect();
    match items.count() {
        0 => {}
        more => shown.push(format!("and {more} more")),
    }
    if shown.is_empty() { Value::Null } else { shown.into() }
}
