//! The settings that loosen a policy in ways that no example call shows, or shows only in part.

use crate::policy::Policy;

/// What `new` loosens by its settings, each in a few words.
pub fn loosened_settings(old: &Policy, new: &Policy) -> Vec<String> {
    let (before, after) = (old.settings(), new.settings());
    let mut loosened = Vec::new();
    if new.is_yolo() && !old.is_yolo() {
        loosened.push("yoloMode is on: every ask that is not locked is allowed".to_owned());
    }
    if before.deep_paths == Some(true) && after.deep_paths != Some(true) {
        loosened.push("deepPaths is off: a search or a copy can take in refused files".to_owned());
    }
    if before.keeps_changes() && !after.keeps_changes() {
        loosened.push("undo is off: what a call deletes cannot be brought back".to_owned());
    } else if before.keeps_changes()
        && (after.undo.days() < before.undo.days() || after.undo.most_bytes() < before.undo.most_bytes())
    {
        loosened.push("undo keeps less: a change is dropped sooner".to_owned());
    }
    let (before, after) = (&before.sandbox, &after.sandbox);
    match (before.is_enabled(), after.is_enabled()) {
        (true, false) => loosened.push("sandbox is off: what is allowed runs unconfined".to_owned()),
        (false, true) => loosened.push("sandbox is on: scripts run confined, with no prompt".to_owned()),
        _ => {}
    }
    for (change, entries, others) in [
        ("sandbox.read gains", &after.read, &before.read),
        ("sandbox.write gains", &after.write, &before.write),
        ("sandbox.except gains", &after.except, &before.except),
        ("sandbox.keepVariables gains", &after.keep_variables, &before.keep_variables),
        ("sandbox.dropVariables loses", &before.drop_variables, &after.drop_variables),
    ] {
        let differing = entries.iter().filter(|entry| !others.contains(entry));
        loosened.extend(differing.map(|entry| format!("{change} {entry:?}")));
    }
    loosened
}
