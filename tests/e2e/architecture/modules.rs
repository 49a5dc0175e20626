//! Each crate's modules use each other in one order, and no modules at any depth form a cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::imports::{ItemPath, Sources};

/// Each top-level module may use only those before it.
const ORDERS: &[(&str, &str)] = &[
    ("domain", "text model rules files programs read judge policy plan changes analysis forms strategies"),
    (
        "authority",
        "vocabulary protection trust ports wire memory host tools family restrictions reporter grants \
         book judge case waiting extensions service query detection authorizer escalator pending \
         forwarding handlers session assembly transport opaque",
    ),
    (
        "adapters-fs",
        "text files bulk lines parallel environment inputs git_files probe system project repository roots \
         policy import grants asks mailbox log history folder changes preserved sandbox",
    ),
    ("adapters-ui", "palette checks diagnostics explanation plan rules reports undo prompt inbox remote"),
    ("app", "ports mocks builder setup confinement hosts wiring hook json serve cli"),
];

/// For each module, the modules beside it that it or its own modules use, each with an example.
type Neighbours = BTreeMap<ItemPath, BTreeMap<ItemPath, String>>;

fn sources(name: &str) -> Sources {
    Sources::in_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src"))
}

fn neighbours(sources: &Sources) -> Neighbours {
    let mut neighbours = Neighbours::new();
    for (user, used) in sources.uses() {
        // A module and those inside it are one unit.
        let Some(fork) = user.iter().zip(&used).position(|(left, right)| left != right) else { continue };
        if sources.0.contains_key(&used[..=fork]) {
            let example = format!("{} uses {}", user.join("::"), used.join("::"));
            neighbours.entry(user[..=fork].to_vec()).or_default().insert(used[..=fork].to_vec(), example);
        }
    }
    neighbours
}

fn leads_to(neighbours: &Neighbours, start: &ItemPath, goal: &ItemPath) -> bool {
    let mut seen = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(module) = pending.pop() {
        if seen.insert(module) {
            pending.extend(neighbours.get(module).into_iter().flat_map(BTreeMap::keys));
        }
    }
    seen.contains(goal)
}

fn faults(sources: &Sources, order: &str) -> Vec<String> {
    let place = |module: &ItemPath| order.split_whitespace().position(|name| name == module[0]);
    let unplaced = sources.0.keys().filter(|module| module.len() == 1 && place(module).is_none());
    let mut faults: Vec<String> =
        unplaced.map(|module| format!("{} has no place in the order", module[0])).collect();
    let neighbours = neighbours(sources);
    for (user, used) in &neighbours {
        for (used, example) in used {
            if user.len() == 1 && place(used) > place(user) {
                faults.push(format!("{example}, which comes after it"));
            } else if (user.len() > 1 || place(user).is_none()) && leads_to(&neighbours, used, user) {
                faults.push(format!("{example}, in a cycle"));
            }
        }
    }
    faults
}

#[test]
fn every_module_uses_only_those_before_it() {
    let of_crate = |&(name, order): &(&'static str, &str)| {
        faults(&sources(name), order).into_iter().map(move |fault| format!("{name}: {fault}"))
    };
    let faults: Vec<String> = ORDERS.iter().flat_map(of_crate).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_wrong_import_is_found_however_it_is_written() {
    let upward = "model::rule uses policy::Policy, which comes after it";
    let cycle = "model::rule uses model::decision::Decision, in a cycle";
    for (wrong, expected) in [
        ("use crate::policy::Policy;", upward),
        ("use crate::{text::Platform, policy::{self, Policy as Rules}};", upward),
        ("use super::super::policy::Policy;", upward),
        ("use crate::Policy;", upward),
        ("fn wrong(_: Option<crate::policy::Policy>) {}", upward),
        ("fn wrong() { assert!(size_of::<crate::Policy>() > 0); }", upward),
        ("use super::{decision::Decision, surface};", cycle),
        ("use crate::Decision;", cycle),
    ] {
        let mut sources = sources("domain");
        sources.0.get_mut(&["model", "rule"].map(String::from)[..]).unwrap().push_str(wrong);
        let faults = faults(&sources, ORDERS[0].1);
        assert!(faults.iter().any(|fault| fault == expected), "{wrong}: {faults:?}");
    }
}
