//! What this project and this home need from the policy, and which settings have no effect.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::carried::{COPY, gpu_devices};
use super::copies::{Dotenv, MARK};
use super::hidden_links::HiddenLink;
use super::openings::configured;
use super::{Destination, Exposure, Machine, Plan};
use crate::files::{PathProbe, Resolver};
use crate::policy::Policy;

const MOST_LINKS: usize = 5;
/// The port of a service whose URL names none.
const USUAL_PORTS: [(&str, u16); 5] =
    [("amqp", 5672), ("mongodb", 27017), ("mysql", 3306), ("postgres", 5432), ("redis", 6379)];

/// Something that will differ in the sandbox, and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Advice {
    /// What will differ.
    pub finding: String,
    /// The line to add, or another cure.
    pub cure: Option<String>,
    /// Whether something fails to do what the user has set it up to do.
    pub is_fault: bool,
}

impl Advice {
    fn fault(finding: String, cure: Option<&str>) -> Self {
        Self { finding, cure: cure.map(str::to_owned), is_fault: true }
    }

    fn proposal(finding: String, cure: String) -> Self {
        Self { finding, cure: Some(cure), is_fault: false }
    }
}

impl Plan {
    /// What `doctor` says of this plan, which was made from the same arguments.
    pub fn advice(&self, policy: &Policy, machine: &Machine, probe: &dyn PathProbe) -> Vec<Advice> {
        let mut advice = self.settings_without_effect(policy, machine, probe);
        advice.extend(self.carried.notices.iter().map(|notice| Advice::fault(notice.clone(), None)));
        advice.extend(self.local_services());
        let guards = OnceLock::new();
        let links = self.hidden_links(&Resolver::new(probe, policy.workspace(), &guards), probe, &|_| true);
        advice.extend(links.into_iter().take(MOST_LINKS).map(|HiddenLink { link, target }| {
            Advice::proposal(
                format!("{link} is a link to {target}, which programs cannot see"),
                format!(r#"if the project needs it, add "sandbox": {{ "read": ["{target}"] }}"#),
            )
        }));
        if self.carried.devices.is_empty() && !gpu_devices(probe).is_empty() {
            let cure = r#"if the project computes on it, add "sandbox": { "gpu": true }"#;
            advice.push(Advice::proposal("this machine's GPU is hidden".to_owned(), cure.to_owned()));
        }
        advice
    }

    fn settings_without_effect(
        &self,
        policy: &Policy,
        machine: &Machine,
        probe: &dyn PathProbe,
    ) -> Vec<Advice> {
        let settings = &policy.settings().sandbox;
        let guards = OnceLock::new();
        let resolver = Resolver::new(probe, policy.workspace(), &guards);
        let reads = settings.read.iter().map(|written| (written, Exposure::ReadOnly));
        let writes = settings.write.iter().map(|written| (written, Exposure::Writable));
        let check = |(written, wanted): (&String, Exposure)| {
            // A variable may have another value where the agent runs.
            let real = resolver.resolve(&configured(written, policy, &machine.variables)?);
            let is_copy = self.place_of(&real.path).is_some_and(|place| place.cause == COPY.into());
            let (finding, cure) = match self.exposure(&real.path) {
                _ if !real.exists() => (
                    "does not exist, so it is not opened",
                    "make it, or correct its name in the setting `sandbox`",
                ),
                _ if is_copy => (
                    "is shown only as a copy without its secrets, with or without the setting",
                    "remove it from the setting `sandbox`",
                ),
                exposure if exposure < wanted => (
                    "is not opened as the setting `sandbox` says: a rule refuses it, \
                     or a link in the project leads to it",
                    "allow it under `path` too, or name its real path",
                ),
                _ => return None,
            };
            Some(Advice::fault(format!("{written} {finding}"), Some(cure)))
        };
        reads.chain(writes).filter_map(check).collect()
    }

    /// The servers on this machine that the dotenv files name, and the names that have a placeholder.
    fn local_services(&self) -> Vec<Advice> {
        let copies = self
            .places
            .iter()
            .filter_map(|place| place.replacement.as_ref().filter(|_| place.cause == COPY.into()));
        let pairs = copies.filter_map(|copy| Dotenv::parse(copy).ok()).flat_map(|dotenv| dotenv.pairs);
        let variables = self.carried.variables.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let mut advice = Vec::new();
        let mut seen = BTreeSet::new();
        for (name, value) in pairs.chain(variables) {
            let Some(port) = local_port(name, value).filter(|port| seen.insert(*port)) else { continue };
            if !self.forwarded_ports.contains(&port) {
                advice.push(Advice::proposal(
                    format!("{name} names port {port} of this machine, which a command has to ask for"),
                    format!(r#"under `permission`, add "network": {{ "localhost:{port}": "allow" }}"#),
                ));
            }
            if value.contains(MARK) {
                advice.push(Advice::proposal(
                    format!("the password in {name} has a placeholder, so a login to port {port} fails"),
                    format!(r#"if the agent may read it, add "sandbox": {{ "keepVariables": ["{name}"] }}"#),
                ));
            }
        }
        let names: BTreeSet<&str> = self.carried.withheld.iter().map(|it| it.name.as_str()).collect();
        if !names.is_empty() {
            advice.push(Advice::proposal(
                format!("programs get a placeholder for {}", Vec::from_iter(names).join(", ")),
                "list under `sandbox.keepVariables` any that they need and that the agent may read"
                    .to_owned(),
            ));
        }
        advice
    }
}

/// The port of the database or queue on this machine that a pair names.
fn local_port(name: &str, value: &str) -> Option<u16> {
    let Some((scheme, address)) = value.split_once("://") else {
        let is_usual = |port: &u16| USUAL_PORTS.iter().any(|(_, usual)| usual == port);
        return value.parse().ok().filter(|port| name.ends_with("PORT") && is_usual(port));
    };
    let (_, usual) = USUAL_PORTS.iter().find(|(service, _)| scheme.contains(service))?;
    let server = address.split(['/', '?']).next()?.rsplit('@').next()?;
    Destination::parse(server, Some(*usual)).filter(Destination::is_loopback).map(|it| it.port())
}
