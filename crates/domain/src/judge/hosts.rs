//! Judges the hosts that a download names, on the surface `network`.

use std::sync::Arc;

use super::facts::CommandFacts;
use super::section::Section;
use super::{Judge, Part};
use crate::model::access::{Access, NamedAccess, Target};
use crate::model::assessment::Host;
use crate::model::decision::Finding;
use crate::model::rule::Action;
use crate::model::surface;

/// What the rules say of all of a command's hosts. The order runs from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hosts {
    Allowed,
    Refused,
    /// No rule speaks of one of them.
    Unlisted,
}

impl Judge<'_> {
    pub(super) fn hosts(
        &self,
        part: &Part<'_>,
        facts: &CommandFacts<'_>,
        findings: &mut Vec<Finding>,
    ) -> Hosts {
        let mut worst = Hosts::Allowed;
        for host in &facts.assessment.hosts {
            let finding = self.rules.network().and_then(|section| match host {
                Host::Known { name, port } => self.known_host(section, part, name, *port),
                Host::Unknown => self.unknown_host(section, part, facts),
            });
            worst =
                worst.max(match finding.as_ref().map(|finding| (finding.surface.as_str(), finding.action)) {
                    Some((surface::NETWORK, Action::Allow)) => Hosts::Allowed,
                    Some((surface::NETWORK, _)) => Hosts::Refused,
                    _ => Hosts::Unlisted,
                });
            findings.extend(finding);
        }
        worst
    }

    fn known_host(
        &self,
        section: &Section,
        part: &Part<'_>,
        name: &str,
        port: Option<u16>,
    ) -> Option<Finding> {
        let with_port = port.map(|port| format!("{name}:{port}"));
        let names: Vec<String> = with_port.into_iter().chain([name.to_owned()]).collect();
        let mut entry = section.last_matching(names.iter().map(String::as_str))?;
        // A computed port could be any that a later rule refuses.
        if port.is_none() {
            let start = format!("{name}:");
            let later = section.entries[entry.position..].iter();
            let on_ports =
                later.filter(|later| later.pattern.starts_with(&start) || later.pattern.starts_with("*:"));
            entry = on_ports.chain([entry]).max_by_key(|entry| entry.rule.action)?;
        }
        let host = Target::Named(NamedAccess::new(surface::NETWORK, names.clone()));
        let access = Arc::new(Access::new(host, part.access.span));
        let mut finding = Finding::by_rule(&access, surface::NETWORK, &entry.rule);
        self.lift(&mut finding, surface::NETWORK, |grant| names.iter().any(|name| grant.matches(name)));
        Some(finding)
    }

    /// It could be any host, so the strictest rule that is in force counts.
    fn unknown_host(&self, section: &Section, part: &Part<'_>, facts: &CommandFacts<'_>) -> Option<Finding> {
        let catch_all = section.last_catch_all();
        let in_force = &section.entries[catch_all.map_or(0, |entry| entry.position)..];
        let strictest = in_force.iter().max_by_key(|entry| (entry.rule.action, entry.rule.is_floor()))?;
        if catch_all.is_some_and(|entry| entry.rule.action == Action::Deny) || !strictest.refuses() {
            return Some(Finding::by_rule(part.access, surface::NETWORK, &catch_all?.rule));
        }
        let why = "its host is not known before it runs".to_owned();
        Some(self.doubt(part.access, facts.spellings.command.text(), why, &strictest.rule))
    }
}
