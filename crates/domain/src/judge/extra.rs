//! Judges a request for one more thing in the sandbox.

use std::sync::Arc;

use super::Judge;
use crate::model::access::{Access, NamedAccess};
use crate::model::decision::Finding;
use crate::model::destination::Destination;
use crate::model::extra::Extra;
use crate::model::rule::{Action, Origin, Rule};
use crate::model::surface;

impl Judge<'_> {
    /// It asks whatever the fallback and yolo say, since it would lift what a rule withholds. A grant answers it.
    pub(super) fn extra(&self, access: &Arc<Access>, named: &NamedAccess) -> Finding {
        let name = named.names.first().map_or("", String::as_str);
        let by_rule = match Extra::of_access(named) {
            Some(Extra::Port(port)) => self.by_network_rule(access, port),
            _ => None,
        };
        let mut finding = by_rule.unwrap_or_else(|| {
            let ask = Rule::new(surface::SANDBOX_ACCESS, name, Action::Ask).with_origin(Origin::Builtin);
            Finding::by_rule(access, surface::SANDBOX_ACCESS, &Arc::new(ask))
        });
        self.lift(&mut finding, surface::SANDBOX_ACCESS, |grant| {
            grant.opens_sandbox() && grant.matches(name)
        });
        finding
    }

    /// An allow for all of `localhost` is meant for the session's own servers, so only one with the port counts.
    fn by_network_rule(&self, access: &Arc<Access>, port: u16) -> Option<Finding> {
        let finding = self.named(access, &Destination::on_this_machine(port).names())?;
        let names_port =
            |rule: &Rule| rule.origin != Origin::Yolo && Destination::parse(&rule.pattern, None).is_some();
        (finding.action != Action::Allow || finding.rule().is_none_or(names_port)).then_some(finding)
    }
}
