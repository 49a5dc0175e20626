//! The variables of a confined program: a placeholder for each secret, and the way to the proxy.

use std::collections::BTreeMap;

use crate::plan::copies::{Wish, is_words, placeholder, without_secrets};
use crate::plan::network::{JAVA_ROOTS_FILE, ROOTS_FILE};
use crate::plan::planner::Planner;
use crate::plan::tools::{Role, TOOLS, bundler_host};
use crate::plan::{Exposure, Withheld};
use crate::text::pattern::pattern_matches;

/// These lead to a service that is out of reach, and programs do better not to look for it.
const SOCKETS: [&str; 8] = [
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "DOCKER_HOST",
    "GPG_AGENT_INFO",
    "SSH_AUTH_SOCK",
    "TMUX",
    "WAYLAND_DISPLAY",
    "XDG_RUNTIME_DIR",
];
const JAVA_OPTIONS: &str = "JAVA_TOOL_OPTIONS";

/// The name and the real value of each pair that has a placeholder in a dotenv file, with that placeholder.
pub(super) type InDotenv = BTreeMap<(String, String), String>;

impl Planner<'_> {
    pub(super) fn wish_for(&self, name: &str) -> Wish {
        let settings = &self.judge.policy.settings().sandbox;
        let is_listed = |patterns: &[String]| patterns.iter().any(|pattern| pattern_matches(pattern, name));
        if is_listed(&settings.drop_variables) {
            Wish::Withhold
        } else if is_listed(&settings.keep_variables) || self.needs.variables.iter().any(|it| it == name) {
            Wish::Release
        } else {
            Wish::None
        }
    }

    pub(super) fn withhold_variables(&mut self, in_dotenv: &InDotenv) {
        for (name, value) in &self.machine.variables {
            let is_set_anew = TOOLS.iter().flat_map(|tool| tool.proxy_variables).any(|(it, _)| it == name);
            match self.wish_for(name) {
                _ if is_set_anew && !is_added_to(name) => {}
                Wish::Release => {}
                Wish::None if !self.is_out_of_reach(name, value) => {
                    let shown = shown(name, value, in_dotenv);
                    if shown != *value {
                        self.carried.variables.push((name.clone(), shown));
                        self.carried.withheld.push(Withheld { name: name.clone(), file: None });
                    }
                }
                _ => self.carried.dropped_variables.push(name.clone()),
            }
        }
    }

    /// Whether the variable names a socket that is not opened, or the user's own proxy.
    fn is_out_of_reach(&self, name: &str, value: &str) -> bool {
        let is_opened = || self.carried.sockets.iter().any(|socket| value.ends_with(socket.as_str()));
        (SOCKETS.contains(&name) && !is_opened()) || has_role(name, value, Role::Proxy)
    }

    pub(super) fn tell_of_proxy(&mut self) {
        let mut variables = BTreeMap::new();
        for (name, value) in TOOLS.iter().flat_map(|tool| tool.proxy_variables) {
            // Of two values for one option, the later counts.
            let own = self.shown_variable(name).filter(|_| is_added_to(name));
            variables
                .insert((*name).to_owned(), own.map_or((*value).to_owned(), |own| format!("{own} {value}")));
        }
        for (path, text) in TOOLS.iter().flat_map(|tool| tool.proxy_files) {
            self.set(path, Exposure::ReadOnly, "it goes with the proxy").replacement =
                Some((*text).to_owned());
        }
        if self.carried.network.has_login_with_tls() {
            let names = TOOLS.iter().flat_map(|tool| tool.root_variables);
            variables.extend(names.map(|name| ((*name).to_owned(), ROOTS_FILE.to_owned())));
            let own =
                self.machine.variables.iter().filter(|(name, value)| has_role(name, value, Role::Roots));
            variables.extend(own.map(|(name, _)| (name.clone(), ROOTS_FILE.to_owned())));
            let java = variables.entry(JAVA_OPTIONS.to_owned()).or_default();
            *java += &format!(" -Djavax.net.ssl.trustStore={JAVA_ROOTS_FILE}");
        }
        self.carried.network.proxy_variables = variables.into_iter().collect();
    }

    fn shown_variable(&self, name: &str) -> Option<&String> {
        let replaced = self.carried.variables.iter().find(|(it, _)| it == name).map(|(_, value)| value);
        let is_dropped = self.carried.dropped_variables.iter().any(|it| it == name);
        replaced.or_else(|| self.machine.variables.get(name)).filter(|_| !is_dropped)
    }
}

fn has_role(name: &str, value: &str, role: Role) -> bool {
    TOOLS.iter().filter_map(|tool| tool.setting_in_variable(name, value)).any(|it| Role::of(&it) == role)
}

fn is_added_to(name: &str) -> bool {
    name.ends_with("_OPTIONS")
}

fn shown(name: &str, value: &str, in_dotenv: &InDotenv) -> String {
    // A tool such as direnv has loaded the file, in which a secret under an odd name is found too.
    match in_dotenv.get(&(name.to_owned(), value.to_owned())) {
        Some(placeholder) if !is_words(value) => placeholder.clone(),
        _ if bundler_host(name).is_some() => placeholder(value),
        _ => without_secrets(name, value, &|_| false),
    }
}
