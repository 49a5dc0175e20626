//! What a call does, as far as an audit asks: its effects, the files that it writes and the hosts that it names.

use std::collections::BTreeSet;

use sayso_domain::access::Certainty;
use sayso_domain::{Decision, Direction, Target, surface};
use serde_json::{Value, json};

/// A glob can name thousands of files. The command itself is logged beside them.
const LONGEST_LIST: usize = 100;

pub(super) fn fields(decision: &Decision) -> Value {
    let mut writes = BTreeSet::new();
    let mut may_write = BTreeSet::new();
    let mut hosts = BTreeSet::new();
    for access in decision.accesses() {
        match &access.target {
            Target::Path(path) if path.direction.writes() && path.certainty == Certainty::Sure => {
                let is_sure = path.direction == Direction::Write || path.tool.as_deref() == Some("edit");
                let list = if is_sure { &mut writes } else { &mut may_write };
                list.insert(access.subject().into_owned());
            }
            Target::Named(named) if [surface::NETWORK, surface::WEBFETCH].contains(&&*named.surface) => {
                // The last name is the widest: the host, if there is one.
                hosts.extend(named.names.last().filter(|name| !name.contains(['/', '*'])).cloned());
            }
            _ => {}
        }
    }
    json!({
        "effects": list(decision.effects().iter().map(|effect| effect.to_string())),
        "writes": list(writes),
        "mayWrite": list(may_write),
        "hosts": list(hosts),
    })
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
