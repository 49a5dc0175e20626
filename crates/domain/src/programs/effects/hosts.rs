//! The hosts that the URLs of a download name.

use std::net::{Ipv4Addr, Ipv6Addr};

use super::conditions::Reading;
use crate::model::access::{Shape, UNKNOWN};
use crate::model::assessment::{Assessment, Host};
use crate::programs::Role;

pub(super) fn reached(reading: &Reading<'_>, operands: &[usize]) -> Assessment {
    let invocation = reading.invocation;
    let given =
        invocation.options().filter(|used| used.role() == Some(Role::Url)).filter_map(|used| used.value);
    let urls = given.map(|word| (word.at, invocation.text(word)));
    let urls = urls.chain(operands.iter().map(|&at| (at, reading.words[at].value.as_str())));
    let mut hosts: Vec<Host> = Vec::new();
    for (at, url) in urls.filter(|(_, url)| !url.to_ascii_lowercase().starts_with("file:")) {
        hosts.push(host_of(url, reading.words[at].shape).unwrap_or(Host::Unknown));
    }
    hosts.dedup();
    Assessment { is_open: hosts.is_empty(), hosts, ..Assessment::default() }
}

fn host_of(url: &str, shape: Shape) -> Option<Host> {
    let is_scheme = |scheme: &str| scheme.bytes().all(|byte| byte.is_ascii_alphabetic());
    let (scheme, address) =
        url.split_once("://").filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("http", url));
    let authority = address.split(['/', '?', '#']).next()?.to_ascii_lowercase();
    if shape == Shape::Words
        || authority.contains(['\\', '{'])
        || (authority.contains(UNKNOWN) && shape > Shape::Number)
    {
        return None;
    }
    let place = authority.rsplit('@').next()?;
    let (name, port) = match place.rsplit_once(':') {
        Some((name, port)) if !port.contains(']') => (name, Some(port)),
        _ => (place, None),
    };
    let port = match (port, scheme.to_ascii_lowercase().as_str()) {
        (Some(port), _) if port.contains(UNKNOWN) => None,
        (Some(port), _) => Some(port.parse().ok()?),
        (None, "http") => Some(80),
        (None, "https") => Some(443),
        // Another protocol may do anything with a URL.
        (None, _) => return None,
    };
    let is_web = scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https");
    is_web.then_some(Host::Known { name: plain_name(name.trim_end_matches('.'))?, port })
}

/// `None` for a name with more than one reading, such as an address in hexadecimal.
fn plain_name(name: &str) -> Option<String> {
    if let Some(address) = name.strip_prefix('[').and_then(|name| name.strip_suffix(']')) {
        let address: Ipv6Addr = address.parse().ok()?;
        return Some(
            address.to_ipv4_mapped().map_or_else(|| format!("[{address}]"), |mapped| mapped.to_string()),
        );
    }
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    let is_address = name.rsplit('.').next()?.starts_with(|char: char| char.is_ascii_digit());
    let is_readable = is_plain && !name.is_empty() && (!is_address || name.parse::<Ipv4Addr>().is_ok());
    is_readable.then(|| name.to_owned())
}
