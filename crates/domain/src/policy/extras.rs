//! What a confined call asks for beyond the default plan, and what a person has let the project's calls have.

use std::sync::Arc;

use super::Policy;
use crate::files::{Entry, PathProbe};
use crate::model::access::Access;
use crate::model::call::ToolCall;
use crate::model::decision::Decision;
use crate::model::extra::{Extra, NEEDS_MARK};
use crate::model::grant::Grant;
use crate::model::needs::Needs;
use crate::model::rule::Action;
use crate::text::pattern::{expand_home, pattern_matches};
use crate::text::{Platform, path_text};

/// A person has to be able to read the whole prompt.
const MOST_EXTRAS: usize = 5;

impl Policy {
    /// What the first lines of `command` ask for, or why that cannot be had.
    pub(super) fn asked_extras(
        &self,
        command: &str,
        call: &ToolCall,
        probe: &dyn PathProbe,
    ) -> Result<Vec<Extra>, String> {
        let asked: Vec<&str> = Extra::asked_in(command).take(MOST_EXTRAS + 1).collect();
        if asked.len() > MOST_EXTRAS {
            return Err(format!("a command can ask for at most {MOST_EXTRAS} things"));
        }
        let cwd = path_text::join(Platform::Linux, &self.workspace.cwd, call.cwd.as_deref().unwrap_or("."));
        let read = |text: &str| match Extra::parse(text) {
            Some(Extra::Variable(name)) if !is_variable_name(&name) => {
                Err(format!("`{name:.100}` is not one variable's name. Ask for each on a line of its own"))
            }
            Some(extra) => self.openable_extra(extra, &cwd, probe),
            None => Err(format!(
                "`{NEEDS_MARK}{text:.100}` is not understood. It takes `variable NAME`, `read PATH`, \
                 `write PATH`, `port NUMBER`, `socket PATH` or `gpu`"
            )),
        };
        asked.into_iter().map(read).collect()
    }

    pub(super) fn judge_extras(&self, extras: &[Extra], probe: &dyn PathProbe, grants: &[Grant]) -> Decision {
        let accesses: Vec<_> = extras.iter().map(|it| Arc::new(Access::new(it.target(), None))).collect();
        self.judge(&accesses, probe, grants)
    }

    /// Opens `asked`, and what `grants` remember, as far as the policy still lets it.
    pub(super) fn open_extras(
        &self,
        needs: &mut Needs,
        asked: Vec<Extra>,
        grants: &[Grant],
        probe: &dyn PathProbe,
    ) {
        let remembered = grants.iter().filter(|grant| grant.opens_sandbox());
        // The grant of a port is looked at when a program connects.
        let remembered =
            remembered.filter_map(|it| Extra::parse(&it.pattern)).filter(|it| !matches!(it, Extra::Port(_)));
        let remembered =
            remembered.filter_map(|extra| self.openable_extra(extra, &self.workspace.root, probe).ok());
        for extra in asked.into_iter().chain(remembered) {
            match extra {
                Extra::Gpu => needs.gpu = true,
                Extra::Variable(name) => needs.variables.push(name),
                Extra::Socket(path) => needs.sockets.push(path),
                Extra::Port(port) => needs.approved_hosts.push(format!("localhost:{port}")),
                Extra::Read(path) if probe.entry(&path) == Entry::Folder => needs.read.push(path),
                Extra::Write(path) if probe.entry(&path) == Entry::Folder => needs.write.push(path),
                Extra::Read(file) => needs.approved_read.push(file),
                Extra::Write(file) => needs.approved_write.push(file),
            }
        }
    }

    /// `extra` with its real path, unless no answer of a person could open it.
    pub(crate) fn openable_extra(
        &self,
        extra: Extra,
        cwd: &str,
        probe: &dyn PathProbe,
    ) -> Result<Extra, String> {
        let dropped = &self.settings.sandbox.drop_variables;
        match extra {
            Extra::Variable(name) if dropped.iter().any(|pattern| pattern_matches(pattern, &name)) => {
                Err(format!("the setting `sandbox.dropVariables` withholds {name}"))
            }
            Extra::Read(path) => self.openable(&path, "read", cwd, probe).map(Extra::Read),
            Extra::Write(path) => self.openable(&path, "edit", cwd, probe).map(Extra::Write),
            Extra::Socket(path) => self.openable(&path, "edit", cwd, probe).map(Extra::Socket),
            other => Ok(other),
        }
    }

    fn openable(&self, path: &str, tool: &str, cwd: &str, probe: &dyn PathProbe) -> Result<String, String> {
        let home = &self.workspace.home;
        let written =
            path_text::join(Platform::Linux, cwd, &expand_home(path, home).unwrap_or(path.to_owned()));
        let real = self.resolver(probe).resolve(&written);
        let inside = if real.entry == Entry::Folder { path_text::child(&written, "*") } else { written };
        let call = ToolCall::new(tool, serde_json::json!({ "path": inside })).with_path(inside);
        let decision = self.decide(&call, probe, &[]);
        if decision.action() == Action::Deny || decision.is_guarded() || decision.is_locked() {
            Err(format!("the sandbox cannot open {}", decision.summary()))
        } else if !real.exists() {
            Err(format!("`{path:.200}` does not exist, and only what exists can be opened. Make it first"))
        } else if path_text::below(Platform::Linux, home, &real.path).is_some() {
            Err(format!("`{path:.200}` holds the whole home folder. Ask for one folder in it"))
        } else {
            Ok(real.path.clone())
        }
    }
}

fn is_variable_name(name: &str) -> bool {
    name.chars().all(|char| char.is_ascii_alphanumeric() || "_.-".contains(char))
}
