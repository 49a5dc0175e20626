//! Judges what is known by name: MCP calls, skills, URLs and tools without a path.

use std::sync::Arc;

use super::Judge;
use crate::model::access::{Access, NamedAccess};
use crate::model::decision::{Basis, Finding};
use crate::model::effect::EffectKind;
use crate::model::rule::{Action, Origin, Rule};
use crate::model::surface;
use crate::text::pattern::{is_catch_all, pattern_matches};

impl Judge<'_> {
    pub(super) fn named(&self, access: &Arc<Access>, named: &NamedAccess) -> Option<Finding> {
        if named.surface == surface::LEAVING_SANDBOX {
            return Some(Finding::new(access, &named.surface, Action::Ask, Basis::Guard));
        }
        if named.surface == surface::SANDBOX_ACCESS {
            return Some(self.extra(access, named));
        }
        let section = self.rules.section(&named.surface);
        let last_for = |name: &String| {
            section.last_where(name, |entry| match entry.refuses() {
                true => pattern_matches(&entry.pattern, name),
                false => allows(&entry.pattern, name, named),
            })
        };
        let is_effect = named.surface == surface::EFFECT;
        let rule = match named.names.iter().filter_map(last_for).max_by_key(|entry| entry.position) {
            // The tool's bare access has met the catch-all, and the `bash` rules say what may run.
            Some(entry) if named.optional && !named.is_bare() && !is_effect && !entry.refuses_by_name() => {
                return None;
            }
            Some(entry) => &entry.rule,
            None if named.optional => return None,
            None if named.surface == surface::NETWORK && !named.is_bare() => &unlisted_host(),
            None => self.rules.fallback(),
        };
        let mut finding = Finding::by_rule(access, &named.surface, rule);
        if is_effect {
            finding.effect = named.names.last().and_then(|name| EffectKind::from_word(name));
        }
        self.lift(&mut finding, &named.surface, |grant| {
            named.names.iter().any(|name| {
                if grant.exact { grant.matches(name) } else { allows(&grant.pattern, name, named) }
            })
        });
        Some(finding)
    }
}

/// The fallback is about tools, so it opens no host to a confined command.
fn unlisted_host() -> Arc<Rule> {
    Arc::new(Rule::new(surface::NETWORK, "*", Action::Ask).with_origin(Origin::Builtin))
}

/// A star in the host part of a pattern must not reach into a URL's path: `*.example.com` does not
/// allow `https://other.test/a.example.com`.
fn allows(pattern: &str, name: &str, named: &NamedAccess) -> bool {
    let Some((_, address)) = name.split_once("://").filter(|_| named.surface == surface::WEBFETCH) else {
        return pattern_matches(pattern, name);
    };
    let host = |address: &'_ str| address.split('/').next().unwrap_or_default().to_owned();
    let wanted = host(pattern.split_once("://").map_or(pattern, |(_, address)| address));
    pattern_matches(pattern, name) && (is_catch_all(&wanted) || pattern_matches(&wanted, &host(address)))
}
