//! Our extension in Pi's folder, and the one that it replaces.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::extension;
use crate::setup::health::{Place, Report, check_binary};
use crate::setup::settings::{Dialect, Settings};
use crate::setup::{Change, Level, Setup, Site};

const OLD_EXTENSION: &str = "pi-permission-system";
const DIALECT: Dialect = Dialect { takes_byte_order_mark: true, ..Dialect::PLAIN };

pub(super) struct Extension;

impl Setup for Extension {
    fn target(&self, site: &Site) -> PathBuf {
        site.folder.join("extensions/sayso")
    }

    fn install(&self, site: &Site, binary: &str) -> Result<Vec<Change>> {
        extension::install(&self.target(site), binary)
    }

    fn uninstall(&self, site: &Site) -> Result<Vec<Change>> {
        Ok(extension::uninstall(&self.target(site)))
    }

    fn check(&self, sites: &[Site], place: &Place, report: &mut Report) -> Vec<PathBuf> {
        let mut installed = Vec::new();
        for site in sites.iter().filter(|site| extension::is_installed(&self.target(site))) {
            check_files(site, place, report);
            installed.push(self.target(site));
        }
        if installed.is_empty() {
            return installed;
        }
        for site in sites {
            check_old_folder(site, report);
            let file = site.folder.join("settings.json");
            match Settings::read(&file, DIALECT, site.title) {
                Ok(settings) => check_settings(site, &file, &settings.value(), report),
                Err(error) => report.unreadable(&file, &error),
            }
        }
        installed
    }

    /// An inbox makes Pi's `sessions` folder even for someone who has no Pi.
    fn is_in_use(&self, user: &Site) -> bool {
        match std::fs::read_dir(&user.folder) {
            Ok(entries) => entries.flatten().any(|entry| entry.file_name() != "sessions"),
            // One that cannot be listed is checked, so that the check says why.
            Err(_) => user.folder.is_dir(),
        }
    }
}

fn check_files(site: &Site, place: &Place, report: &mut Report) {
    let folder = Extension.target(site);
    let binary = extension::binary(&folder);
    binary.iter().for_each(|binary| check_binary(binary, &folder, site, place, report));
    let needs_nothing =
        |binary: &String| extension::install(&folder, binary).is_ok_and(|changes| changes.is_empty());
    if binary.as_ref().is_some_and(needs_nothing) {
        return;
    }
    report.problem(
        format!("the extension in {} is edited, or from another version of sayso", folder.display()),
        format!("run `{}`", site.init_command()),
    );
}

fn check_old_folder(site: &Site, report: &mut Report) {
    let folder = site.folder.join("extensions").join(OLD_EXTENSION);
    if ["index.ts", "index.js", "package.json"].iter().any(|name| folder.join(name).exists()) {
        report.problem(
            format!("{OLD_EXTENSION} is still in {}, so both extensions will ask", folder.display()),
            "remove its code, and keep its config.json, which sayso reads",
        );
    }
}

fn check_settings(site: &Site, file: &Path, settings: &Value, report: &mut Report) {
    let sources = |key: &str| {
        let listed = settings[key].as_array().into_iter().flatten();
        listed.filter_map(|item| item.as_str().or(item["source"].as_str())).collect::<Vec<_>>()
    };
    let still_loaded = format!("{} still loads {OLD_EXTENSION}, so both extensions will ask", file.display());
    for source in sources("packages").into_iter().filter(|source| source.contains(OLD_EXTENSION)) {
        let local = if site.level == Level::Project { " -l" } else { "" };
        report
            .problem(&still_loaded, format!("run `pi remove{local} {source}`; sayso reads its config.json"));
    }
    for source in sources("extensions") {
        let fix = format!("remove \"{source}\" from `extensions`");
        match source.strip_prefix(['-', '!']) {
            Some(excluded) if excluded.split(['/', '\\']).any(|name| name == "sayso") => {
                report.problem(format!("{} switches off the sayso extension", file.display()), fix);
            }
            None if source.contains(OLD_EXTENSION) => report.problem(&still_loaded, fix),
            _ => {}
        }
    }
}
