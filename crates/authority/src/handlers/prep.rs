//! Before each turn: hides the tools and skills that could only be denied.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use sayso_domain::{Action, Decision, Target, ToolCall};

use crate::ports::ToolRegistry;
use crate::service::PermissionService;

/// A skill that the host offers.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skill {
    /// The name that rules know it by.
    pub name: String,
    /// Its own folder, or its file if it has none.
    pub path: String,
}

impl Skill {
    /// The skill `name`, whose files are at or below `path`.
    pub fn new(name: impl Into<String>, path: impl Into<String>) -> Self {
        Self { name: name.into(), path: path.into() }
    }
}

/// Prepares what the model sees. Hiding saves wasted calls; the gate still enforces.
pub struct AgentPrepHandler {
    service: PermissionService,
    tools: Option<Arc<dyn ToolRegistry>>,
    /// The tools as the host had them, while some of them are hidden.
    offered: Mutex<(Vec<String>, Vec<String>)>,
    skills: Mutex<Vec<Skill>>,
}

impl AgentPrepHandler {
    /// Without `tools`, every tool counts as registered and none is hidden.
    pub(crate) fn new(service: PermissionService, tools: Option<Arc<dyn ToolRegistry>>) -> Self {
        Self { service, tools, offered: Mutex::default(), skills: Mutex::default() }
    }

    /// Hides the denied tools, and returns the skills that the model may see.
    ///
    /// A tool comes back when its deny is lifted, but one that the host had switched off is never switched
    /// on.
    pub fn prepare(&self, skills: Vec<Skill>) -> Vec<Skill> {
        if let Some(tools) = &self.tools {
            let (policy, active) = (&self.service.policy().policy, tools.active());
            let (offered, shown) = &mut *self.offered.lock();
            // If the list is not as it was left, the host has chosen anew.
            if active != *shown {
                offered.clone_from(&active);
            }
            *shown = offered.iter().filter(|tool| !self.service.denies_tool(tool, policy)).cloned().collect();
            if *shown != active {
                tools.set_active(shown.clone());
            }
        }
        let real_path = |skill: &Skill| {
            let decision = self.service.check(&ToolCall::read(&skill.path));
            decision.accesses().iter().find_map(|access| {
                if let Target::Path(path) = &access.target {
                    Some(Skill::new(&skill.name, &path.resolved))
                } else {
                    None
                }
            })
        };
        *self.skills.lock() = skills.iter().filter_map(real_path).collect();
        skills
            .into_iter()
            .filter(|skill| self.service.check(&ToolCall::skill(&skill.name)).action() != Action::Deny)
            .collect()
    }

    pub(super) fn is_registered(&self, tool: &str) -> bool {
        self.tools.as_ref().is_none_or(|tools| tools.is_registered(tool))
    }

    /// The names of the skills whose files the call reads.
    pub(super) fn skills_read(&self, decision: &Decision) -> Vec<String> {
        let skills = self.skills.lock();
        let owner = |access: &Arc<sayso_domain::Access>| {
            let Target::Path(path) = &access.target else { return None };
            let holders = skills.iter().filter(|skill| {
                path.direction == sayso_domain::Direction::Read
                    && Path::new(&path.resolved).starts_with(&skill.path)
            });
            holders.max_by_key(|skill| skill.path.len()).map(|skill| skill.name.clone())
        };
        let names: std::collections::BTreeSet<String> =
            decision.accesses().iter().filter_map(owner).collect();
        names.into_iter().collect()
    }
}
