//! The hooks of Claude Code, Codex and Gemini CLI.

use std::path::{Path, PathBuf};

use anyhow::Result;
use sayso_adapters_fs::policy::{GlobalPolicy, PolicyLoader, PolicyOptions};
use serde_json::Value;

use super::{Place, Report, check_binary, codex, policy, switches};
use crate::setup::hooks::{Entry, entries, events};
use crate::setup::settings::Settings;
use crate::setup::{Host, Site};

/// Returns the files that hold our hook.
pub(super) fn check(host: Host, place: &Place, report: &mut Report) -> Vec<PathBuf> {
    let (mut installed, mut layers) = (Vec::new(), Vec::new());
    for site in place.sites(host) {
        let local =
            (host == Host::Claude && site.is_project).then(|| site.folder.join("settings.local.json"));
        for file in [site.target()].into_iter().chain(local) {
            match check_file(&site, &file, place, report) {
                Ok((has_hook, settings)) => {
                    installed.extend(has_hook.then(|| file.clone()));
                    layers.push((file, settings));
                }
                Err(error) => report.unreadable(&file, &error),
            }
        }
    }
    if !installed.is_empty() {
        match host {
            Host::Codex => codex::check_switch(place, report),
            Host::Gemini => switches::gemini(&layers, place, report),
            _ => switches::claude(&layers, report),
        }
    }
    installed
}

/// Returns whether the file holds our hook, and its settings.
fn check_file(site: &Site, file: &Path, place: &Place, report: &mut Report) -> Result<(bool, Value)> {
    let (host, shown) = (site.host, file.display());
    let settings = Settings::read(host, file)?;
    let by_event = events(host).iter().map(|event| entries(host, &settings, event));
    let by_event: Vec<Vec<Entry>> = by_event.collect::<Result<_>>()?;
    let found: Vec<&Entry> = by_event.iter().flatten().collect();
    let Some(first) = found.first() else { return Ok((false, settings.value())) };

    let run_init = if file == site.target() {
        format!("run `{}`", site.init_command())
    } else {
        format!("remove it from there, and run `{}`", site.init_command())
    };
    if settings.has_fatal_mark() {
        report.problem(
            format!("{shown} starts with a byte-order mark, so {} rejects it", host.title()),
            &run_init,
        );
    }
    for (event, entries) in events(host).iter().zip(&by_event) {
        match entries.as_slice() {
            [] => report.problem(format!("{shown} has no sayso hook for {event}"), &run_init),
            [entry] if entry.is_intact(host) => {}
            _ => report.problem(
                format!("the {event} hook in {shown} is not as `init` writes it, and may let calls through"),
                &run_init,
            ),
        }
    }
    check_binary(&first.command.binary, site, place, report);
    if let Some(config) = first.command.config() {
        check_own_policy(place.locate(&config), place, report);
    }
    if host == Host::Codex {
        codex::check_trust(site, &found, place, report);
    }
    Ok((true, settings.value()))
}

/// A hook with `--config` does not use the user's policy, which is all that has been checked so far.
fn check_own_policy(file: PathBuf, place: &Place, report: &mut Report) {
    let mut options = PolicyOptions::new(place.root.to_owned(), Some(place.folders.clone()));
    (options.global, options.reads_project) = (GlobalPolicy::File(file), false);
    for mut check in policy(&PolicyLoader::new(options), None, place) {
        check.message = format!("with the hook's --config, {}: {}", check.subject, check.message);
        check.subject = report.subject.into();
        report.checks.push(check);
    }
}
