//! A host's name as an argument.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::hosts::hook::Protocol;
use crate::hosts::{self, HOSTS, Host};

fn value(host: &&dyn Host) -> PossibleValue {
    PossibleValue::new(host.name()).help(host.title())
}

/// Takes any host.
pub(super) fn any() -> impl TypedValueParser<Value = &'static dyn Host> {
    PossibleValuesParser::new(HOSTS.iter().map(value))
        .try_map(|name| hosts::named(&name).ok_or("no such host"))
}

/// A host that runs a command as its hook.
#[derive(Clone, Copy)]
pub(super) struct Hooked {
    pub name: &'static str,
    pub protocol: &'static dyn Protocol,
}

impl Hooked {
    pub(super) fn named(name: &str) -> Option<Self> {
        let host = hosts::named(name)?;
        Some(Self { name: host.name(), protocol: host.protocol()? })
    }

    pub(super) fn parser() -> impl TypedValueParser<Value = Self> {
        let hooked = HOSTS.iter().filter(|host| host.protocol().is_some());
        PossibleValuesParser::new(hooked.map(value)).try_map(|name| Self::named(&name).ok_or("no such host"))
    }
}
