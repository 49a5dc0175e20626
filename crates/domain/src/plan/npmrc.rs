//! A project's `.npmrc`, without its credentials.
//!
//! npm passes over a file that it cannot open, and would then fetch private packages' names from the public registry.

use super::planner::Planner;
use super::{Exposure, GapKind};
use crate::files::Entry;
use crate::model::call::ToolCall;
use crate::model::needs::GitUse;
use crate::model::rule::Action;
use crate::text::path_text;

/// The settings that say where packages come from, and which are installed.
const SHOWN_SETTINGS: [&str; 14] = [
    "auto-install-peers",
    "engine-strict",
    "hoist-pattern[]",
    "ignore-scripts",
    "legacy-peer-deps",
    "link-workspace-packages",
    "node-linker",
    "package-lock",
    "public-hoist-pattern[]",
    "registry",
    "save-exact",
    "save-prefix",
    "shamefully-hoist",
    "strict-peer-dependencies",
];

impl Planner<'_> {
    /// Puts those settings in place of each mask on such a file, unless a rule denies it or is locked.
    pub(super) fn show_npm_settings(&mut self) {
        let root = self.resolver.root();
        let masked = self.places.values().filter(|place| place.exposure == Exposure::Masked);
        let paths =
            masked.map(|place| place.path.clone()).filter(|path| path_text::file_name(path) == ".npmrc");
        for path in paths.collect::<Vec<_>>() {
            let is_in_project = path_text::below(self.resolver.platform(), &path, root).is_some();
            if !is_in_project || self.entry(&path) != Entry::File || !self.only_asks_about(&path) {
                continue;
            }
            let Some(whole) = self.probe.small_text(&path) else { continue };
            let shown: String = whole.split_inclusive('\n').filter_map(without_credentials).collect();
            // Git would commit what it is shown.
            if shown != whole && self.needs.git == GitUse::Writes {
                continue;
            }
            let place = self.set(&path, Exposure::ReadOnly, "only npm's own settings in it are shown");
            place.replacement = Some(shown);
            self.note_gap(&path, GapKind::NpmSettings);
        }
    }

    fn only_asks_about(&self, file: &str) -> bool {
        let call = ToolCall::new("read", serde_json::json!({ "path": file })).with_path(file);
        let decision = self.judge.policy.decide(&call, self.judge.probe, &[]);
        decision.action() == Action::Ask && !decision.is_locked()
    }
}

/// What is shown of `line`. The password in a registry's URL is cut out.
fn without_credentials(line: &str) -> Option<String> {
    let (name, value) = line.split_once('=')?;
    let setting = name.trim().rsplit(':').next()?;
    if !SHOWN_SETTINGS.contains(&setting) {
        return None;
    }
    let with_user =
        value.split_once("://").and_then(|(scheme, rest)| Some((scheme, rest.rsplit_once('@')?.1)));
    Some(with_user.map_or_else(|| line.to_owned(), |(scheme, place)| format!("{name}={scheme}://{place}")))
}
