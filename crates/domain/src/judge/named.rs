//! Judges what is known by name: MCP calls, skills, URLs and tools without a path.

use std::sync::Arc;

use super::Bench;
use crate::access::{Access, NamedAccess};
use crate::decision::Finding;
use crate::pattern::{is_catch_all, pattern_matches};
use crate::surface;

impl Bench<'_> {
    pub(super) fn named(&self, access: &Arc<Access>, named: &NamedAccess) -> Option<Finding> {
        let section = self.book.section(&named.surface);
        let last_for = |name: &String| {
            section.last_where(name, |entry| match entry.refuses() {
                true => pattern_matches(&entry.pattern, name),
                false => vouches(&entry.pattern, name, named),
            })
        };
        let rule = match named.names.iter().filter_map(last_for).max_by_key(|entry| entry.position) {
            // The tool's bare access has met the catch-all, and the `bash` rules say what may run.
            Some(entry)
                if named.optional && !named.is_bare() && !(entry.refuses() && entry.names_something()) =>
            {
                return None;
            }
            Some(entry) => &entry.rule,
            None if named.optional => return None,
            None => self.book.fallback(),
        };
        let mut finding = Finding::by_rule(access, &named.surface, rule);
        self.lift(&mut finding, &named.surface, |grant| {
            named.names.iter().any(|name| {
                if grant.exact { grant.matches(name) } else { vouches(&grant.pattern, name, named) }
            })
        });
        Some(finding)
    }
}

/// A star in the host part of a pattern must not reach into a URL's path: `*.example.com` does not
/// allow `https://other.test/a.example.com`.
fn vouches(pattern: &str, name: &str, named: &NamedAccess) -> bool {
    let Some((_, address)) = name.split_once("://").filter(|_| named.surface == surface::WEBFETCH) else {
        return pattern_matches(pattern, name);
    };
    let host = |address: &'_ str| address.split('/').next().unwrap_or_default().to_owned();
    let wanted = host(pattern.split_once("://").map_or(pattern, |(_, address)| address));
    pattern_matches(pattern, name) && (is_catch_all(&wanted) || pattern_matches(&wanted, &host(address)))
}
