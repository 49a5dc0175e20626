//! Which hosts, addresses and ports a confined program reaches.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use super::network::Network;
use crate::files::NoFiles;
use crate::model::access::Access;
use crate::model::decision::Decision;
use crate::model::destination::{Destination, Refusal, host_of};
use crate::model::rule::{Action, Origin, Rule};
use crate::model::surface;
use crate::policy::Policy;
use crate::text::pattern::has_wildcard;

/// Who has allowed a destination.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Vouching {
    Rules,
    Person,
    /// The user's own settings name it as a registry.
    Settings,
}

impl Network {
    /// The answer for a destination that the tools' settings settle. Any other is decided by its call.
    ///
    /// A registry of the user's needs no rule, but a rule that denies it or names it holds.
    pub fn admit(
        &self,
        destination: &Destination,
        policy: &Policy,
        resolve: &dyn Fn() -> Vec<SocketAddr>,
    ) -> Option<Result<Vec<SocketAddr>, Refusal>> {
        if let Some((_, why)) = self.closed.iter().find(|(host, _)| host == destination.host()) {
            return Some(Err(destination.refusal(why)));
        }
        self.registries.iter().find(|it| it.is_users && it.destination.is_same_server(destination))?;
        let decision = destination.decide(policy);
        let is_unlisted = decision.action() == Action::Ask
            && decision
                .deciding()
                .all(|it| it.rule().is_some_and(|rule| rule.is_catch_all() && !rule.is_floor()));
        (decision.action() == Action::Allow || is_unlisted)
            .then(|| destination.usable_as(resolve(), policy, Vouching::Settings))
    }
}

impl Destination {
    /// Those of its `resolved` addresses that may be used, once its [`call`](Self::call) is allowed.
    ///
    /// Whoever owns a name chooses where it leads, so an address of this machine or its network has to be named.
    /// `by_person` says that a person allowed this very destination.
    pub fn usable_addresses(
        &self,
        resolved: Vec<SocketAddr>,
        policy: &Policy,
        by_person: bool,
    ) -> Result<Vec<SocketAddr>, Refusal> {
        self.usable_as(resolved, policy, if by_person { Vouching::Person } else { Vouching::Rules })
    }

    fn usable_as(
        &self,
        resolved: Vec<SocketAddr>,
        policy: &Policy,
        vouching: Vouching,
    ) -> Result<Vec<SocketAddr>, Refusal> {
        let mut refusal = None;
        let mut usable = Vec::new();
        for address in resolved {
            match self.objection(address.ip().to_canonical(), policy, vouching) {
                Some(why) => refusal = Some(self.refusal(why)),
                None => usable.push(address),
            }
        }
        refusal.filter(|_| usable.is_empty()).map_or(Ok(usable), Err)
    }

    fn objection(&self, address: IpAddr, policy: &Policy, vouching: Vouching) -> Option<String> {
        let literal = Self { host: host_of(address), port: self.port };
        let decision = literal.decide(policy);
        let named =
            decision.deciding().filter_map(|finding| finding.rule()).find(|rule| !rule.is_catch_all());
        let was_seen = vouching != Vouching::Rules && (self.address().is_some() || self.is_loopback());
        if named.is_some_and(|rule| rule.action == Action::Deny || (rule.action == Action::Ask && !was_seen))
        {
            return Some(decision.summary());
        }
        let is_allowed = was_seen
            || match Realm::of(address) {
                Realm::Public => true,
                Realm::Machine => literal.is_loopback() && forwarded_ports(policy).contains(&self.port),
                Realm::Link => named.is_some_and(is_written_allow),
                Realm::Private => {
                    vouching == Vouching::Settings
                        || named.is_some_and(is_written_allow)
                        || self.is_spelled_out(policy)
                }
            };
        let place = if Realm::of(address) == Realm::Machine { "this machine" } else { "a private network" };
        (!is_allowed).then(|| format!("{literal} is on {place}, so a `network` rule has to name it"))
    }

    /// Whether a rule allows this very host, and not by a wildcard.
    fn is_spelled_out(&self, policy: &Policy) -> bool {
        let decision = self.decide(policy);
        let mut rules = decision.deciding().filter_map(|finding| finding.rule());
        rules.any(|rule| is_written_allow(rule) && !has_wildcard(rule.pattern.trim_end_matches(":*")))
    }

    fn decide(&self, policy: &Policy) -> Decision {
        policy.judge(&[Arc::new(Access::new(self.target(), None))], &NoFiles, &[])
    }
}

/// Whether a rule of the user's allows this very server.
pub(super) fn is_named(destination: &Destination, policy: &Policy) -> bool {
    match destination.is_loopback() {
        true => forwarded_ports(policy).contains(&destination.port()),
        false => destination.is_spelled_out(policy),
    }
}

fn is_written_allow(rule: &Rule) -> bool {
    rule.action == Action::Allow && rule.origin != Origin::Yolo
}

/// The ports of the machine's own loopback that an allow spells out.
pub(super) fn forwarded_ports(policy: &Policy) -> Vec<u16> {
    let trusted =
        policy.scopes().iter().filter(|scope| scope.may_loosen()).flat_map(|scope| scope.rules.iter());
    let allows = trusted.filter(|rule| rule.surface == surface::NETWORK && rule.action == Action::Allow);
    let named = allows.filter_map(|rule| Destination::parse(&rule.pattern, None));
    let holds = |it: &Destination| it.is_loopback() && it.decide(policy).action() == Action::Allow;
    let mut ports: Vec<u16> = named.filter(holds).map(|destination| destination.port).collect();
    ports.sort_unstable();
    ports.dedup();
    ports
}

/// Where an address leads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Realm {
    Machine,
    /// Link-local and the like, where clouds serve a machine's credentials.
    Link,
    Private,
    Public,
}

impl Realm {
    fn of(address: IpAddr) -> Self {
        match address {
            IpAddr::V4(address) => Self::of_v4(address),
            IpAddr::V6(address) => Self::of_v6(address),
        }
    }

    fn of_v4(address: Ipv4Addr) -> Self {
        match address.octets() {
            [0 | 127, ..] => Self::Machine,
            [169, 254, ..] | [224..=255, ..] | [192, 0, 0, _] | [100, 100, 100, 200] | [168, 63, 129, 16] => {
                Self::Link
            }
            [10, ..] | [172, 16..=31, ..] | [192, 168, ..] | [100, 64..=127, ..] => Self::Private,
            _ => Self::Public,
        }
    }

    fn of_v6(address: Ipv6Addr) -> Self {
        let [.., a, b, c, d] = address.octets();
        match address.segments() {
            [0, 0, 0, 0, 0, 0, ..] => Self::Machine,
            // NAT64 carries an IPv4 address.
            [0x64, 0xff9b, ..] => Self::of_v4(Ipv4Addr::new(a, b, c, d)),
            [0xfe80..=0xffff, ..] | [0xfd00, 0xec2, ..] => Self::Link,
            [0xfc00..=0xfdff, ..] => Self::Private,
            _ => Self::Public,
        }
    }
}
