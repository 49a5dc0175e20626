//! Reads each tool's settings: to show a copy of them, and to learn its registries, caches and certificates.

use std::rc::Rc;

use crate::files::{Entry, Resolved};
use crate::model::destination::Destination;
use crate::plan::carried::COPY;
use crate::plan::copies::{Setting, SettingsFile, Syntax, Values, Wish};
use crate::plan::network::ROOTS_FILE;
use crate::plan::openings::{Opening, Purpose};
use crate::plan::planner::Planner;
use crate::plan::tools::{
    Author, Found, Registries, Role, TOOLS, Tool, copy_of_settings, netrc_login, proxy_in,
};
use crate::plan::{Exposure, Registry, Withheld, hosts};
use crate::text::path_text;

const BEGIN_CERTIFICATE: &str = "-----BEGIN CERTIFICATE-----";
const END_CERTIFICATE: &str = "-----END CERTIFICATE-----";

/// One settings file of the user's, as it really is.
struct Original {
    tool: &'static Tool,
    real: Rc<Resolved>,
    text: String,
    syntax: Syntax,
    author: Author,
}

impl Planner<'_> {
    pub(super) fn carry_in_tools(&mut self) {
        let programs = self.linked_programs();
        let (mut found, mut originals, mut caches) = (Vec::new(), Vec::new(), Vec::new());
        for tool in TOOLS {
            let variables = &self.machine.variables;
            let mut registries = Registries::new(tool, variables);
            for (written, syntax) in tool.settings {
                for path in self.table_paths(written) {
                    let Some(original) = self.read_settings(tool, &path, *syntax) else { continue };
                    let settings = SettingsFile::parse(&original.text, *syntax).settings;
                    registries.add(&settings, original.author);
                    if original.author == Author::User {
                        caches.extend(self.follow_tool_settings(&settings));
                    }
                    originals.push(original);
                }
            }
            let set = variables.iter().filter_map(|(name, value)| tool.setting_in_variable(name, value));
            let set: Vec<Setting<'_>> = set.collect();
            registries.add(&set, Author::User);
            caches.extend(self.follow_tool_settings(&set));
            for file in tool.root_variables.iter().filter_map(|name| variables.get(*name)) {
                self.show_certificates(file);
            }
            self.add_project_settings(tool, &mut registries);
            found.extend(registries.found());
        }
        if !self.needs.only_looks {
            self.keep_registries(found);
        }
        // Only now is it known whether the copies have to name the proxy's certificate.
        originals.iter().for_each(|original| self.show_settings_copy(original));
        let opening = |path: &String| Opening {
            path: path.clone(),
            ceiling: Exposure::Writable,
            purpose: Purpose::NeededCache,
        };
        self.open_each(programs.into_iter().chain(caches.iter().map(opening)).collect());
        TOOLS.iter().for_each(|tool| self.hide_caches_with_logins(tool, &caches));
    }

    fn read_settings(&mut self, tool: &'static Tool, path: &str, syntax: Syntax) -> Option<Original> {
        let real = self.resolver.resolve(path);
        if real.entry != Entry::File || self.is_planted(&real) {
            return None;
        }
        let is_writable = self.exposure(path_text::parent(&real.path)) == Exposure::Writable;
        let author = if is_writable { Author::Project } else { Author::User };
        let Some(text) = self.probe.small_text(&real.path) else {
            self.stop(tool, &format!("{path} is not UTF-8, is too large or cannot be read"));
            return None;
        };
        if let Some(lock) = self.lock_on(path) {
            let is_credential = |it: &Setting<'_>| !matches!(Role::of(it), Role::Registry | Role::Other);
            if !SettingsFile::parse(&text, syntax).settings.iter().all(is_credential) {
                self.stop(tool, &format!("{path} cannot be read: {lock}"));
            }
            return None;
        }
        Some(Original { tool, real, text, syntax, author })
    }

    fn show_settings_copy(&mut self, Original { tool, real, text, syntax, .. }: &Original) {
        let file = SettingsFile::parse(text, *syntax);
        // The user has opened such a file, by a rule or a setting.
        let is_open = self.places.get(&real.path).is_some_and(|place| place.exposure.is_readable())
            || self.exposure(&real.path) == Exposure::Writable;
        let copy = (!is_open).then(|| self.copy_of_settings(&real.path, text, &file, tool));
        if let Some(copy) = copy.filter(|copy| copy != text || !self.exposure(&real.path).is_readable()) {
            self.links.extend(real.links.iter().cloned());
            self.set(&real.path, Exposure::ReadOnly, COPY).replacement = Some(copy);
        }
    }

    pub(super) fn copy_of_settings(
        &mut self,
        path: &str,
        text: &str,
        file: &SettingsFile<'_>,
        tool: &Tool,
    ) -> String {
        let values = Values { is_defined: &|name| self.machine.variables.contains_key(name) };
        let roots = self.carried.network.has_login_with_tls().then_some(ROOTS_FILE);
        let copy =
            copy_of_settings(text, file, tool, values, roots, |key| self.wish_for(key) == Wish::Release);
        let withheld = |name: &str| Withheld { name: name.to_owned(), file: Some(path.to_owned()) };
        self.carried.withheld.extend(copy.withheld.into_iter().map(withheld));
        copy.text
    }

    fn add_project_settings(&self, tool: &Tool, registries: &mut Registries<'_>) {
        let folders = self.surrounding_repository().into_iter().chain([self.resolver.root().to_owned()]);
        for folder in folders {
            for (name, syntax) in tool.project_settings {
                let path = path_text::child(&folder, name);
                let is_shown = self.entry(&path) == Entry::File && self.exposure(&path).is_readable();
                if let Some(text) = is_shown.then(|| self.probe.small_text(&path)).flatten() {
                    registries.add(&SettingsFile::parse(&text, *syntax).settings, Author::Project);
                }
            }
        }
    }

    /// Takes the user's proxy and certificates from `settings`, and returns the caches that they name.
    fn follow_tool_settings(&mut self, settings: &[Setting<'_>]) -> Vec<String> {
        let with_role = |role: Role| settings.iter().filter(move |setting| Role::of(setting) == role);
        let path_of =
            |planner: &Self, it: &Setting<'_>| planner.expand(&it.value.replace("${user.home}", "~"));
        for setting in with_role(Role::Roots) {
            self.show_certificates(&path_of(self, setting).unwrap_or_default());
        }
        let network = &mut self.carried.network;
        network.own_proxy =
            network.own_proxy.take().or_else(|| proxy_in(&Vec::from_iter(with_role(Role::Proxy))));
        with_role(Role::Cache).filter_map(|setting| path_of(self, setting)).collect()
    }

    /// Shows the certificates in a file that the user's tools trust, and no key that lies beside them.
    fn show_certificates(&mut self, path: &str) {
        let real = self.resolver.resolve(path);
        if !path.starts_with('/') || real.entry != Entry::File || self.is_planted(&real) {
            return;
        }
        if !self.carried.network.roots.contains(&real.path) {
            self.carried.network.roots.push(real.path.clone());
        }
        self.links.extend(real.links.iter().cloned());
        if self.exposure(&real.path).is_readable() || self.lock_on(path).is_some() {
            return;
        }
        let text = self.probe.small_text(&real.path).unwrap_or_default();
        let bodies = text.split(BEGIN_CERTIFICATE).skip(1).filter_map(|it| it.split_once(END_CERTIFICATE));
        let copy = bodies.map(|(body, _)| format!("{BEGIN_CERTIFICATE}{body}{END_CERTIFICATE}\n")).collect();
        self.set(&real.path, Exposure::ReadOnly, COPY).replacement = Some(copy);
    }

    /// Without its settings a tool would go to the public registry, so it does not run at all.
    pub(super) fn stop(&mut self, tool: &Tool, why: &str) {
        let why = format!("{} would run without your settings, since {why}", tool.name);
        let paths =
            self.search_path().flat_map(|it| tool.programs.iter().map(|name| path_text::child(it, name)));
        for program in paths.map(|path| self.resolver.resolve(&path)).collect::<Vec<_>>() {
            // A version manager's shim may be one program under many names.
            let is_own = tool.programs.iter().any(|name| path_text::file_name(&program.path).contains(name));
            if program.entry == Entry::File && is_own {
                self.cap(&program.path, Exposure::Masked, why.as_str());
            }
        }
        self.carried
            .network
            .closed
            .extend(tool.public_hosts.iter().map(|it| ((*it).to_owned(), why.clone())));
        self.carried.notices.push(why);
    }

    /// A project can name any host, so it gets a credential only for one that the user has named too.
    fn keep_registries(&mut self, found: Vec<Found>) {
        let policy = self.judge.policy;
        let destination = |it: &Found| Destination::parse(it.url.host_str()?, it.url.port_or_known_default());
        let users: Vec<_> =
            found.iter().filter(|it| it.author == Author::User).map(|it| it.url.origin()).collect();
        let netrc = if users.is_empty() { String::new() } else { self.netrc().unwrap_or_default() };
        for registry in found {
            let Some(destination) = destination(&registry) else { continue };
            let is_users = users.contains(&registry.url.origin());
            let from_netrc =
                || netrc_login(&netrc, destination.host()).filter(|_| registry.author == Author::User);
            let mut credential = registry.credential.or_else(from_netrc);
            let is_trusted =
                || is_users || registry.is_written_beside || hosts::is_named(&destination, policy);
            if credential.is_some() && !is_trusted() {
                credential = None;
                self.carried.notices.push(format!(
                    "your login is not added for {destination}, which only the project names. \
                     To trust it, add this under `permission`: \
                     \"network\": {{ \"{destination}\": \"allow\" }}"
                ));
            }
            if is_users || credential.is_some() {
                let url = registry.url.into();
                self.carried.network.registries.push(Registry { destination, url, credential, is_users });
            }
        }
    }

    fn netrc(&self) -> Option<String> {
        let path = self.expand("$NETRC").or_else(|| self.expand("~/.netrc"))?;
        let real = self.resolver.resolve(&path);
        (real.entry == Entry::File && self.lock_on(&path).is_none())
            .then(|| self.probe.small_text(&real.path))?
    }
}
