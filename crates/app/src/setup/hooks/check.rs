//! What `doctor` checks of the hooks in a host's JSON settings.

use std::path::{Path, PathBuf};

use anyhow::Result;
use sayso_adapters_fs::policy::{GlobalPolicy, PolicyLoader, PolicyOptions};
use sayso_adapters_ui::Health;
use serde_json::Value;

use super::{Entry, HookFile, Layer, entries};
use crate::setup::health::{Place, Report, check_binary, policy};
use crate::setup::settings::Settings;
use crate::setup::{HookCommand, Setup, Site, only_observes};

/// Returns the files that hold our hook.
pub(super) fn check_hooks<F: HookFile>(
    hooks: &F,
    sites: &[Site],
    place: &Place,
    report: &mut Report,
) -> Vec<PathBuf> {
    let mut installed = Vec::new();
    let mut layers = Vec::new();
    for site in sites {
        for file in [hooks.target(site)].into_iter().chain(F::other_files(site)) {
            match check_file(hooks, site, &file, place, report) {
                Ok((has_hook, settings)) => {
                    installed.extend(has_hook.then(|| file.clone()));
                    layers.push((file, settings));
                }
                Err(error) => report.unreadable(&file, &error),
            }
        }
    }
    if !installed.is_empty() {
        F::check_switches(&layers, sites, place, report);
    }
    installed
}

/// Reports the strongest file that sets the flag at `pointer`, if it sets it to `off`.
pub(crate) fn check_flag(layers: &[Layer], pointer: &str, off: bool, report: &mut Report) {
    let set = layers.iter().rev().find_map(|(file, value)| Some((file, value.pointer(pointer)?.as_bool()?)));
    if let Some((file, _)) = set.filter(|(_, value)| *value == off) {
        let key = pointer.trim_start_matches('/').replace('/', ".");
        report.problem(
            format!("{} switches off every hook", file.display()),
            format!("remove `{key}` from it"),
        );
    }
}

/// Returns whether the file holds our hook, and its settings.
fn check_file<F: HookFile>(
    hooks: &F,
    site: &Site,
    file: &Path,
    place: &Place,
    report: &mut Report,
) -> Result<(bool, Value)> {
    let shown = file.display();
    let settings = Settings::read(file, F::DIALECT, site.title)?;
    let (observed, gated): (Vec<&str>, Vec<&str>) = F::EVENTS.iter().partition(|event| only_observes(event));
    let by_event = gated.iter().map(|event| entries(site, &settings, event));
    let by_event: Vec<Vec<Entry>> = by_event.collect::<Result<_>>()?;
    let found: Vec<&Entry> = by_event.iter().flatten().collect();
    let Some(first) = found.first() else { return Ok((false, settings.value())) };

    let run_init = if file == hooks.target(site) {
        format!("run `{}`", site.init_command())
    } else {
        format!("remove it from there, and run `{}`", site.init_command())
    };
    if settings.has_fatal_mark() {
        report.problem(
            format!("{shown} starts with a byte-order mark, so {} rejects it", site.title),
            &run_init,
        );
    }
    for (event, entries) in gated.iter().zip(&by_event) {
        match entries.as_slice() {
            [] => report.problem(format!("{shown} has no sayso hook for {event}"), &run_init),
            [entry] if entry.is_intact::<F>(site) => {}
            _ => report.problem(
                format!("the {event} hook in {shown} is not as `init` writes it, and may let calls through"),
                &run_init,
            ),
        }
    }
    let is_missing =
        |event: &&'static str| entries(site, &settings, event).is_ok_and(|found| found.is_empty());
    // Other variables get their own advice below, which brings these hooks too.
    if first.command.pins == site.pins && observed.iter().any(is_missing) {
        let message = format!("the log will not say whether {} ran a call that was left to it", site.title);
        report.advise(Health::Note, message, &run_init);
    }
    check_command(&first.command, file, site, place, report);
    F::check_entries(site, &found, place, report);
    Ok((true, settings.value()))
}

/// Reports a program, folders or a policy that the hook's `command` in `file` names, and that will not do.
pub(crate) fn check_command(
    command: &HookCommand,
    file: &Path,
    site: &Site,
    place: &Place,
    report: &mut Report,
) {
    check_binary(&command.binary, file, site, place, report);
    let init = site.init_command();
    if command.pins.is_empty() && !site.pins.is_empty() {
        report.advise(
            Health::Note,
            format!(
                "the hook finds your policy through {}'s environment, which a project can change",
                site.title
            ),
            format!("run `{init} --uninstall`, then `{init}`"),
        );
    } else if command.pins != site.pins {
        report.problem(
            format!(
                "the hook in {} keeps its policy or state in other folders than this shell",
                file.display()
            ),
            format!("run `{init}`"),
        );
    }
    if let Some(config) = command.config() {
        check_own_policy(place.locate(&config), place, report);
    }
}

/// A hook with `--config` does not use the user's policy, which is all that has been checked so far.
fn check_own_policy(file: PathBuf, place: &Place, report: &mut Report) {
    let mut options = PolicyOptions::new(place.root.to_owned(), Some(place.folders.clone()));
    options.global = GlobalPolicy::File(file);
    options.reads_project = false;
    for mut check in policy(&PolicyLoader::new(options), None, place) {
        check.message = format!("with the hook's --config, {}: {}", check.subject, check.message);
        check.subject = report.subject.into();
        report.checks.push(check);
    }
}
