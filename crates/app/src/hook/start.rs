//! What a user is told when a session starts.

use sayso_adapters_fs::policy::{PolicyLoader, PolicyOptions};

/// Says so if no policy file applies, since a hook without one is silent about every call.
pub(crate) fn missing_policy(options: &PolicyOptions, agent: Option<&str>) -> Option<String> {
    if !PolicyLoader::new(options.clone()).files(agent).is_empty() {
        return None;
    }
    let usual = options.folders.as_ref().map(|folders| format!(" in {}", folders.config.display()));
    Some(format!("there is no policy{}, so no rule applies. Run `sayso init`", usual.unwrap_or_default()))
}
