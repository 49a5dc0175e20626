//! What sayso does in one host on this machine: what is confined, what can be undone, and where asks appear.

use sayso_domain::Policy;

use super::host::{Confines, Host};
use super::user::User;
use crate::confinement::{is_switched_on, try_here};
use crate::setup::health::Place;

/// What holds for every host, and is worked out once.
pub(crate) struct Machine<'a> {
    pub policy: &'a Policy,
    /// Why our sandbox confines nothing here, if that is so.
    no_sandbox: Option<&'static str>,
}

impl<'a> Machine<'a> {
    pub(crate) fn under(policy: &'a Policy) -> Self {
        let no_sandbox = if !policy.settings().sandbox.is_enabled() {
            Some("the sandbox is off")
        } else if try_here().is_err() {
            Some("the sandbox does not work here")
        } else {
            None
        };
        Self { policy, no_sandbox }
    }
}

impl dyn Host {
    pub(crate) fn coverage(&self, place: &Place, machine: &Machine) -> String {
        let user = User { folders: place.folders, environment: place.environment };
        let in_projects = if is_switched_on(machine.policy) { "" } else { " in a project" };
        let confined = match (self.confines(place.root, user), machine.no_sandbox) {
            (Confines::Never(why), _) | (_, Some(why)) => {
                format!("sayso does not confine scripts, since {why}")
            }
            (Confines::Always, None) => format!("scripts run confined{in_projects}, with no prompt"),
            (Confines::Only(mode), None) => format!("scripts are confined{in_projects} only {mode}"),
        };
        let undone = if cfg!(unix) && machine.policy.settings().keeps_changes() {
            "`sayso undo` puts back what a call changed in the project"
        } else {
            "Changes cannot be undone, since undo is off"
        };
        format!("In {}, {confined}. {undone}. Asks appear {}.", self.title(), self.asks_appear())
    }
}
