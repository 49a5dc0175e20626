//! Tells a policy where programs are found, and which places any plan would let a program write.

use std::collections::BTreeMap;

use super::base;
use super::openings::{allowed_by, configured, expanded};
use super::tools::TOOLS;
use crate::model::search_path::SearchPath;
use crate::model::surface;
use crate::policy::Policy;

impl Policy {
    /// The same policy, for commands that start with these variables.
    ///
    /// [`decide_confined`](Self::decide_confined) then takes a program for the project's own code if `PATH` finds it
    /// where a confined program can write.
    #[must_use]
    pub fn with_variables(mut self, variables: &BTreeMap<String, String>) -> Self {
        let Some(folders) = variables.get("PATH") else { return self };
        let caches = TOOLS.iter().flat_map(|tool| tool.caches.iter().chain(tool.optional_caches));
        let rules = self.scopes().iter().filter(|scope| scope.trusted).flat_map(|scope| scope.rules.iter());
        let by_rule = rules.filter_map(|rule| allowed_by(rule, surface::EXTERNAL_WRITE));
        let shared = caches.chain(&base::TEMPORARY).copied().chain(by_rule);
        let mut writable: Vec<String> = shared.filter_map(|path| expanded(path, &self, variables)).collect();
        writable
            .extend(self.settings().sandbox.write.iter().filter_map(|it| configured(it, &self, variables)));
        writable.extend(self.workspace().checkout.iter().chain([&self.workspace().root]).cloned());
        self.search_path = SearchPath { folders: folders.split(':').map(str::to_owned).collect(), writable };
        self
    }
}
