//! The folders that the table of tools opens, and the programs that links on `PATH` lead to.

use std::collections::BTreeSet;

use crate::files::{Entry, Kind};
use crate::plan::Exposure;
use crate::plan::base;
use crate::plan::openings::{Opening, Purpose};
use crate::plan::places::holds;
use crate::plan::planner::{Planner, ancestors};
use crate::plan::tools::{TOOLS, Tool, has_address_with_login};
use crate::rules::scope::readings::alternatives;
use crate::text::path_text;

/// Readable beside each `bin` folder that holds a program.
const BESIDE_PROGRAMS: [&str; 4] = ["include", "lib", "lib64", "libexec"];
/// One of these beside `bin` shows that the whole folder is one installation: of conda, Python, Go, Java or Maven.
const INSTALLATIONS: [&str; 5] = ["conda-meta", "pyvenv.cfg", "pkg/tool", "lib/jrt-fs.jar", "bin/m2.conf"];
/// The one folder of the system in which users put links to programs of their own.
const LOCAL_PROGRAMS: &str = "/usr/local/bin";

impl Planner<'_> {
    pub(in crate::plan) fn tool_openings(&self) -> Vec<Opening> {
        let mut wanted = Vec::new();
        let mut want = |paths: Vec<String>, ceiling: Exposure, purpose: Purpose| {
            wanted.extend(paths.into_iter().map(|path| Opening { path, ceiling, purpose }));
        };
        let all = |paths: &[&str]| paths.iter().flat_map(|path| self.table_paths(path)).collect();
        let top = self.surrounding_repository();
        for tool in TOOLS {
            let is_used = !self.needs.only_looks && self.is_used(tool, top.as_deref());
            let cache = if is_used { Purpose::UsedCache } else { Purpose::NeededCache };
            want(all(tool.scratch), Exposure::Scratch, Purpose::Scratch);
            want(all(tool.installed), Exposure::ReadOnly, Purpose::Toolchain);
            let libraries = tool.library_variables.iter().flat_map(|name| self.listed_in(name));
            want(libraries.collect(), Exposure::ReadOnly, Purpose::Library);
            want(all(tool.optional_caches), Exposure::Writable, Purpose::Cache);
            want(all(tool.caches), Exposure::Writable, cache);
            let store = if self.needs.only_looks { Purpose::NeededCache } else { Purpose::UsedCache };
            want(all(tool.stores), Exposure::Writable, store);
            if let Some((top, name)) = top.as_deref().zip(tool.workspace_folder)
                && is_used
                && self.has_marker(tool, top)
            {
                want(vec![path_text::child(top, name)], Exposure::Writable, Purpose::UsedCache);
            }
        }
        let own_folders = self.search_path().filter(|folder| !is_in_system(folder));
        want(
            own_folders.flat_map(|folder| self.with_libraries(folder)).collect(),
            Exposure::ReadOnly,
            Purpose::Toolchain,
        );
        wanted
    }

    /// The absolute paths that one in the table stands for.
    pub(super) fn table_paths(&self, written: &str) -> Vec<String> {
        let paths =
            alternatives(written).into_iter().flatten().flat_map(|path| match path.strip_prefix("$ABOVE/") {
                Some(name) => {
                    self.folders_above().iter().map(|folder| path_text::child(folder, name)).collect()
                }
                None => Vec::from_iter(self.expand(&path)),
            });
        paths.flat_map(|path| self.with_star_filled(path)).collect()
    }

    fn with_star_filled(&self, path: String) -> Vec<String> {
        let Some((folder, ending)) = path.rsplit_once("/*") else { return vec![path] };
        let names =
            self.probe.list(folder).into_iter().filter(|it| !it.starts_with('.') && it.ends_with(ending));
        names.map(|name| path_text::child(folder, &name)).collect()
    }

    /// Shows as empty each cache in which the tool has noted a login when it ran outside.
    pub(super) fn hide_caches_with_logins(&mut self, tool: &Tool, from_settings: &[String]) {
        let Some(notes) = &tool.address_notes else { return };
        let all = |paths: &[&str]| Vec::from_iter(paths.iter().flat_map(|path| self.table_paths(path)));
        let on_path = self.search_path().map(|folder| path_text::parent(folder).to_owned());
        let installations = all(tool.installed).into_iter().chain(on_path);
        let mut caches = BTreeSet::from_iter(installations.map(|it| path_text::child(&it, notes.own_cache)));
        caches.extend(all(tool.caches).into_iter().chain(from_settings.iter().cloned()));
        let may_hold_login = |path: &String| {
            self.entry(path) == Entry::File
                && self.probe.small_text(path).is_none_or(|text| has_address_with_login(&text))
        };
        let has_login = |cache: &String| {
            let mut files =
                notes.files.iter().map(|name| self.with_star_filled(path_text::child(cache, name)));
            self.entry(cache) == Entry::Folder && files.any(|paths| paths.iter().any(may_hold_login))
        };
        let real = caches.iter().map(|cache| self.resolver.resolve(cache).path.clone());
        for cache in real.filter(has_login).collect::<Vec<_>>() {
            self.cap(&cache, Exposure::Scratch, "it holds your login for a registry");
        }
    }

    /// Many tools look for their settings in each folder on the way up.
    fn folders_above(&self) -> Vec<String> {
        let top = self.surrounding_repository().unwrap_or_else(|| self.resolver.root().to_owned());
        let home = self.expand("~").map(|home| self.resolver.resolve(&home).path.clone()).unwrap_or_default();
        ancestors(&top).skip(1).filter(|folder| !holds(folder, &home)).map(str::to_owned).collect()
    }

    fn listed_in(&self, variable: &str) -> Vec<String> {
        let list = self.machine.variables.get(variable).map_or("", String::as_str);
        list.split(':')
            .filter(|path| path.starts_with('/'))
            .map(|it| it.trim_end_matches("/*").to_owned())
            .collect()
    }

    pub(super) fn search_path(&self) -> impl Iterator<Item = &str> {
        let search_path = self.machine.variables.get("PATH").map_or("", String::as_str);
        search_path.split(':').filter(|folder| folder.starts_with('/'))
    }

    /// What the links among the programs lead to, if it is not in reach already.
    pub(super) fn linked_programs(&self) -> Vec<Opening> {
        let mut wanted = Vec::new();
        for folder in self.search_path().filter(|folder| *folder == LOCAL_PROGRAMS || !is_in_system(folder)) {
            let folder = self.resolver.resolve(folder);
            if self.exposure(&folder.path) != Exposure::ReadOnly {
                continue;
            }
            for link in
                self.probe.contents(&folder.path).into_iter().flatten().filter(|it| it.kind == Kind::Link)
            {
                let link = path_text::child(&folder.path, &link.name);
                let real = self.resolver.resolve(&link);
                let is_in_reach =
                    real.links.iter().chain([&real.path]).all(|it| self.exposure(it).is_readable());
                if real.entry == Entry::File && !is_in_reach {
                    wanted.extend(self.surroundings(&real.path).into_iter().chain([link]));
                }
            }
        }
        let opening = |path| Opening { path, ceiling: Exposure::ReadOnly, purpose: Purpose::Toolchain };
        wanted.into_iter().map(opening).collect()
    }

    fn with_libraries(&self, folder: &str) -> Vec<String> {
        let beside = |name: &str| path_text::child(path_text::parent(folder), name);
        if path_text::file_name(folder) != "bin" {
            vec![folder.to_owned()]
        } else if INSTALLATIONS.iter().any(|name| self.entry(&beside(name)) != Entry::Missing) {
            vec![path_text::parent(folder).to_owned(), folder.to_owned()]
        } else {
            BESIDE_PROGRAMS.into_iter().chain(["bin"]).map(beside).collect()
        }
    }

    /// The folders from which the program at `path` loads the rest of itself.
    fn surroundings(&self, path: &str) -> Vec<String> {
        const PACKAGES: &str = "/node_modules";
        let folder = path_text::parent(path);
        match path.find(&format!("{PACKAGES}/")) {
            Some(at) => vec![path[..at + PACKAGES.len()].to_owned()],
            None if path_text::file_name(folder) == "bin" => self.with_libraries(folder),
            None => Vec::new(),
        }
    }

    fn has_marker(&self, tool: &Tool, folder: &str) -> bool {
        tool.markers.iter().any(|marker| self.entry(&path_text::child(folder, marker)) != Entry::Missing)
    }

    fn is_used(&self, tool: &Tool, top: Option<&str>) -> bool {
        top.into_iter().chain([self.resolver.root()]).any(|folder| self.has_marker(tool, folder))
    }
}

fn is_in_system(folder: &str) -> bool {
    base::SYSTEM.iter().any(|system| holds(system, folder))
}
