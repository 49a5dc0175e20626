//! The Pi extension, and the one that it replaces.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Place, Report, check_binary};
use crate::setup::settings::Settings;
use crate::setup::{Host, Site, extension};

const OLD_EXTENSION: &str = "pi-permission-system";

/// Returns the folders that hold our extension.
pub(super) fn check(place: &Place, report: &mut Report) -> Vec<PathBuf> {
    let sites = place.sites(Host::Pi);
    let installed: Vec<&Site> = sites.iter().filter(|site| extension::is_installed(&site.target())).collect();
    for site in &installed {
        check_files(site, place, report);
    }
    for site in sites.iter().filter(|_| !installed.is_empty()) {
        check_old_folder(site, report);
        let file = site.folder.join("settings.json");
        match Settings::read(Host::Pi, &file) {
            Ok(settings) => check_settings(site, &file, &settings.value(), report),
            Err(error) => report.unreadable(&file, &error),
        }
    }
    installed.into_iter().map(Site::target).collect()
}

fn check_files(site: &Site, place: &Place, report: &mut Report) {
    let folder = site.target();
    let binary = extension::binary(&folder);
    binary.iter().for_each(|binary| check_binary(binary, site, place, report));
    if !binary
        .is_some_and(|binary| extension::install(&folder, &binary).is_ok_and(|changes| changes.is_empty()))
    {
        report.problem(
            format!("the extension in {} is edited, or from another version of sayso", folder.display()),
            format!("run `{}`", site.init_command()),
        );
    }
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
        let local = if site.is_project { " -l" } else { "" };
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
