//! The composition root: the one place that picks an adapter for each port.

pub(crate) mod stores;
#[cfg(feature = "tracing")]
mod traced;

use std::sync::Arc;
use std::time::Duration;

use sayso_adapters_fs::policy::PolicyLoader;
use sayso_adapters_fs::{Environment, Folders, FsProbe, RandomIds, SystemClock};
use sayso_authority::ports::{IdSource, PolicySource};
use sayso_authority::{Description, Lineage, Ports, Role, Session, SubagentDetection, SubagentDetector};

use crate::builder::{BuildError, Home, SessionBuilder};

/// Set to anything but `0` or `false`, it makes every session that sees it unattended.
const UNATTENDED_VARIABLE: &str = "SAYSO_UNATTENDED";

impl SessionBuilder {
    /// Wires the session. No thread is started, and no file is written.
    pub fn build(mut self) -> Result<Session, BuildError> {
        let policy = self.wire_policy()?;
        let description = self.describe();
        #[cfg(feature = "tracing")]
        self.observers.push(Arc::new(traced::Traced::announcing(&description, &*policy)));
        let tools = std::mem::take(&mut self.tools);
        let session = Session::assemble(description, self.wire_ports(policy));
        for (name, kind) in tools {
            // The names differ, and a new session has none.
            session.service().register_tool(name, kind).ok();
        }
        Ok(session)
    }

    fn describe(&self) -> Description {
        let environment = self.environment.clone().unwrap_or_default();
        let mut description = Description::new(self.own_id().unwrap_or_else(|| RandomIds.next_id()));
        description.role = self.host.role;
        description.agent.clone_from(&self.agent);
        description.host.clone_from(&self.host.name);
        description.host_shows_asks = self.host.shows_asks;
        description.advises_author = self.host.is_embedded;
        description.longest_wait = Some(self.host.longest_wait).filter(|wait| *wait != Duration::MAX);
        let user = ["USER", "LOGNAME", "USERNAME"].into_iter().find_map(|name| environment.get(name));
        description.person = user.map(str::to_owned);
        let switch = environment.get(UNATTENDED_VARIABLE).map(|value| value.trim().to_lowercase());
        let is_switched_on = switch.is_some_and(|value| !matches!(value.as_str(), "0" | "false"));
        // Whoever opens an inbox is there to answer.
        description.unattended = self.unattended || (is_switched_on && self.host.role == Role::Agent);
        description.lineage = self.lineage(&description.id, environment);
        description
    }

    fn lineage(&self, id: &str, environment: Environment) -> Lineage {
        if let Some(parent) = &self.parent {
            self.registry.register_child(id, Some(parent.clone()));
        }
        let mut detection = SubagentDetection::new(self.registry.clone(), Arc::new(environment));
        if let (Some(folder), Some(folders)) = (&self.host.session_folder, &self.options.folders) {
            detection = detection.with_session_folder(folder, &folders.pi);
        }
        detection.lineage(id)
    }

    fn wire_policy(&mut self) -> Result<Arc<dyn PolicySource>, BuildError> {
        let options = &mut self.options;
        let is_strict = self.host.is_embedded;
        if is_strict && self.environment.is_some() && options.folders.is_none() {
            return Err(BuildError::NoHome);
        }
        if let Some(source) = &self.ports.policy {
            let has_layers = !options.layers.is_empty() || !options.restrictions.is_empty();
            if has_layers || !options.settings.tool_paths.is_empty() {
                return Err(BuildError::LayersUnused);
            }
            return Ok(Arc::clone(source));
        }
        for folder in [&mut options.root, &mut options.cwd] {
            *folder = std::path::absolute(&*folder).map_err(BuildError::Root)?;
        }
        crate::hosts::guard_files(options, &self.environment.clone().unwrap_or_default());
        let loader = PolicyLoader::new(options.clone());
        if is_strict {
            loader.check_given().map_err(|invalid| BuildError::InvalidPolicy(invalid.diagnostics))?;
        }
        Ok(Arc::new(loader))
    }

    /// Memory, then the user's folders if there are any, then whatever the caller has swapped.
    fn wire_ports(self, policy: Arc<dyn PolicySource>) -> Ports {
        let swapped = self.ports;
        let clock = swapped.clock.unwrap_or_else(|| Arc::new(SystemClock));
        let mut ports = Ports::new(policy, Arc::new(FsProbe), clock, Arc::new(RandomIds));
        ports.transport = self.memory.mailbox;
        ports.grants = self.memory.grants;
        ports.registry = self.registry;
        ports.interface = self.interface;
        ports.observers = self.observers;
        ports.tools = swapped.tools;
        if let Some(folders) = &self.options.folders {
            use_folders(&mut ports, folders, self.host.home);
            #[cfg(feature = "sandbox")]
            ports
                .observers
                .push(Arc::new(crate::confinement::OutsideCalls::new(folders, &self.options.root)));
        }
        // A swapped probe means that this machine's files are not the ones in question.
        if let Some(probe) = swapped.probe {
            ports.probe = probe;
        } else {
            ports.files = Arc::new(FsProbe);
            ports.branches = Some(Arc::new(FsProbe));
            #[cfg(all(unix, feature = "undo"))]
            if let Some(folders) = self.options.folders.as_ref().filter(|_| self.host.role == Role::Agent) {
                let snapshots = sayso_adapters_fs::changes::FileSnapshots::new(folders);
                ports.snapshots = Some(Arc::new(match self.host.start_first_snapshot {
                    Some(start) => snapshots.with_helper(start),
                    None => snapshots,
                }));
            }
        }
        ports.snapshots = swapped.snapshots.or(ports.snapshots);
        ports.grants = swapped.grants.unwrap_or(ports.grants);
        ports.register = swapped.register.or(ports.register);
        ports.log = swapped.log.or(ports.log);
        ports.transport = swapped.transport.unwrap_or(ports.transport);
        ports
    }
}

fn use_folders(ports: &mut Ports, folders: &Folders, home: Home) {
    ports.log = Some(Arc::new(stores::log(folders, home)));
    ports.grants = Arc::new(stores::grants(folders));
    ports.register = Some(Arc::new(stores::asks(folders)));
    ports.transport = Arc::new(stores::mailbox(folders, home));
}
