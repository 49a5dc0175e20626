//! Writes a policy's files and hosts in the block's terms, for a project's own settings.
//!
//! There `./` is the project. In the user's settings it is not, and the same globs would silently hide nothing.

use std::path::Path;

use sayso_domain::{Action, Policy, Rule, pattern_matches, patterns_overlap, surface};

use crate::import::Omission;

/// What Claude Code's own sandbox must be told to hold commands to a policy.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClaudeSandbox {
    /// `filesystem.denyRead`.
    pub deny_read: Vec<String>,
    /// `filesystem.allowRead`: the exceptions to those.
    pub allow_read: Vec<String>,
    /// `filesystem.denyWrite`.
    pub deny_write: Vec<String>,
    /// `filesystem.allowWrite`: what is writable beside the project.
    pub allow_write: Vec<String>,
    /// `network.allowedDomains`.
    pub allowed_domains: Vec<String>,
    /// `network.deniedDomains`.
    pub denied_domains: Vec<String>,
    /// What the policy says, and these lists cannot.
    pub omissions: Vec<Omission>,
}

impl ClaudeSandbox {
    /// The lists for `policy`. A program cannot be asked about a file, so an ask counts as a deny.
    pub fn of(policy: &Policy) -> Self {
        let rules = policy.rules();
        // A refusal with braces also stands once for each alternative.
        let on = |name: &str| -> Vec<&Rule> {
            let applies = |rule: &&Rule| rule.surface == name || surface::family(name) == Some(&rule.surface);
            rules.iter().filter(applies).filter(|rule| !rule.pattern.contains('{')).collect()
        };
        let trusted = policy.scopes().iter().filter(|scope| scope.trusted && scope.valid);
        let loosening: Vec<Rule> = trusted.flat_map(|scope| scope.ordered_rules()).collect();

        let mut sandbox = Self::default();
        sandbox.reads(&on(surface::PATH_READ), &loosening);
        sandbox.writes(&on(surface::PATH_WRITE), policy);
        sandbox.hosts(&on(surface::NETWORK), &loosening);
        let settings = &policy.settings().sandbox;
        sandbox.allow_write.clone_from(&settings.write);
        let outside =
            "no command leaves this sandbox, so one that needs your credentials or a daemon fails in it";
        sandbox
            .omit(["gh, docker and the like".to_owned()].into_iter().chain(settings.except.clone()), outside);
        for list in [&mut sandbox.deny_read, &mut sandbox.allow_read, &mut sandbox.deny_write] {
            list.sort_unstable();
            list.dedup();
        }
        sandbox
    }

    fn omit(&mut self, patterns: impl IntoIterator<Item = String>, why: &str) {
        const SHOWN: usize = 6;
        let patterns: Vec<String> = patterns.into_iter().collect();
        let mut rule = patterns.iter().take(SHOWN).cloned().collect::<Vec<_>>().join(", ");
        if patterns.len() > SHOWN {
            rule += &format!(" and {} more", patterns.len() - SHOWN);
        }
        if !patterns.is_empty() {
            self.omissions.push(Omission { rule, why: why.to_owned() });
        }
    }

    fn reads(&mut self, rules: &[&Rule], loosening: &[Rule]) {
        let (mut floating, mut overruled, mut catch_alls) = (Vec::new(), Vec::new(), Vec::new());
        for (at, rule) in rules.iter().enumerate() {
            let pattern = &rule.pattern;
            match rule.action {
                Action::Allow if rule.is_catch_all() || !loosening.contains(rule) => {}
                // There an exception wins wherever it stands, and here only over the rules before it.
                Action::Allow if is_overruled(rules, at) => overruled.push(pattern.clone()),
                Action::Allow => self.allow_read.push(glob(pattern, false)),
                _ if rule.is_catch_all() => catch_alls.push(rule.to_string()),
                _ => {
                    self.deny_read.push(glob(pattern, true));
                    self.deny_read.extend(hidden_name(pattern).map(|name| format!("~/{name}")));
                    floating.extend(pattern.starts_with('*').then(|| pattern.clone()));
                }
            }
        }
        self.omit(
            floating,
            "these are hidden in the project, but only a plain hidden name in your home folder too",
        );
        self.omit(overruled, "a later refusal may cover the same files, so these stay hidden");
        self.omit(catch_alls, "no program could run without reading, so only named files are hidden");
    }

    /// That sandbox protects paths and no globs, and makes an empty file in the place of one that is missing.
    fn writes(&mut self, rules: &[&Rule], policy: &Policy) {
        let workspace = policy.workspace();
        let refusals =
            rules.iter().filter(|rule| rule.action != Action::Allow).map(|rule| rule.pattern.as_str());
        let mut unprotected = Vec::new();
        for pattern in refusals.chain(workspace.guarded.iter().map(String::as_str)) {
            let name = pattern.strip_prefix("*/").unwrap_or(pattern);
            let name = name.strip_prefix(&format!("{}/", workspace.root)).unwrap_or(name);
            let name = if name == "*" { "." } else { name.strip_suffix("/*").unwrap_or(name) };
            let is_hidden = self.deny_read.contains(&glob(pattern, true));
            // Git must write its folder. That sandbox shuts git's hooks and config, and its own settings, by itself.
            let is_its_matter = name == ".git" || name.starts_with(".claude/settings");
            if name.starts_with(['/', '~']) || is_its_matter || is_hidden {
                continue;
            }
            if !name.contains(['*', '?']) && Path::new(&workspace.root).join(name).exists() {
                self.deny_write.push(format!("./{name}"));
            } else {
                unprotected.push(pattern.to_owned());
            }
        }
        self.omit(unprotected, "only what now exists at the top of the project is kept from being written");
    }

    fn hosts(&mut self, rules: &[&Rule], loosening: &[Rule]) {
        let is_domain = |pattern: &str| {
            let name = pattern.strip_prefix("*.").unwrap_or(pattern);
            let is_plain = name.chars().all(|char| char.is_ascii_alphanumeric() || "-.".contains(char));
            is_plain && name.contains('.') && name.parse::<std::net::IpAddr>().is_err()
        };
        let mut left_out = Vec::new();
        for (at, rule) in rules.iter().enumerate().filter(|(_, rule)| !rule.is_catch_all()) {
            let list = match rule.action {
                Action::Allow if !loosening.contains(rule) => continue,
                _ if !is_domain(&rule.pattern) => &mut left_out,
                Action::Allow if is_overruled(rules, at) => &mut left_out,
                Action::Allow => &mut self.allowed_domains,
                Action::Deny => &mut self.denied_domains,
                Action::Ask => continue,
            };
            list.push(rule.pattern.clone());
        }
        self.omit(
            left_out,
            "only a domain that no later rule overlaps can be listed, so Claude Code asks about these",
        );
    }
}

/// Whether a locked or a later refusal may cover something that the allow at `at` does.
fn is_overruled(rules: &[&Rule], at: usize) -> bool {
    let allowed = &rules[at].pattern;
    // A pattern that starts with a star is written for the project alone.
    let is_apart = |other: &str| allowed.starts_with('*') && pattern_matches("~/*", other);
    let mut refusals = rules.iter().enumerate().filter(|(_, rule)| rule.action != Action::Allow);
    refusals.any(|(place, rule)| {
        (place > at || rule.locked) && !is_apart(&rule.pattern) && patterns_overlap(allowed, &rule.pattern)
    })
}

/// `pattern` as a glob, whose `*` stays within one name. If it is to be `wide`, it also reaches into folders.
fn glob(pattern: &str, wide: bool) -> String {
    let (start, rest) = match pattern.strip_prefix("*/") {
        Some(rest) => ("./**/", rest),
        None if pattern.starts_with('*') => ("./**/", pattern),
        None if pattern.starts_with(['/', '~']) || pattern.starts_with("./") => ("", pattern),
        None => ("./", pattern),
    };
    let rest = rest.strip_suffix("/*").unwrap_or(rest);
    let rest = if wide { rest.replace("/*/", "/**/").replace("/*.", "/**/*.") } else { rest.to_owned() };
    format!("{start}{rest}")
}

/// For a pattern such as `*/.netrc`, that name.
fn hidden_name(pattern: &str) -> Option<&str> {
    let name = pattern.strip_prefix("*/").filter(|name| name.starts_with('.'))?;
    Some(name.strip_suffix("/*").unwrap_or(name)).filter(|name| !name.contains(['*', '?']))
}
