//! The steps of a plan that carry the user's tools and settings into the sandbox.

mod copies;
mod folders;
mod settings;
mod variables;

use super::Exposure;
use super::carried::gpu_devices;
use super::openings::configured;
use super::planner::Planner;
use crate::files::Entry;

impl Planner<'_> {
    pub(super) fn carry_in(&mut self) {
        let in_dotenv = self.show_copies();
        self.carry_in_tools();
        self.open_sockets();
        self.withhold_variables(&in_dotenv);
        self.tell_of_proxy();
        let settings = &self.judge.policy.settings().sandbox;
        self.carried.network.published_ports.clone_from(&settings.publish);
        if self.needs.gpu || settings.gpu == Some(true) {
            self.carried.devices = gpu_devices(self.probe);
        }
    }

    fn open_sockets(&mut self) {
        let policy = self.judge.policy;
        let named = policy
            .settings()
            .sandbox
            .write
            .iter()
            .filter_map(|it| configured(it, policy, &self.machine.variables));
        let real = named.map(|path| self.resolver.resolve(&path));
        let is_open =
            |path: &str| self.entry(path) == Entry::File && self.exposure(path) == Exposure::Writable;
        let sound = real.filter(|real| !self.is_planted(real) && is_open(&real.path));
        self.carried.sockets = sound.map(|real| real.path.clone()).collect();
        for socket in &self.needs.sockets {
            let real = self.resolver.resolve(socket);
            if real.path == *socket && real.entry == Entry::File {
                self.set(socket, Exposure::ReadOnly, "a person has allowed it");
                self.carried.sockets.push(socket.clone());
                // Many programs look for a socket by this older name.
                self.links.extend(self.resolver.resolve("/var/run").links.iter().cloned());
            }
        }
    }
}
