//! The policy files, the stores and the inbox.

use std::path::Path;

use anyhow::{Result, ensure};
use sayso_adapters_fs::policy::{FileStatus, PolicyLoader};
use sayso_adapters_fs::{ADMINISTRATOR_FOLDER, FileGrants, FileMailbox, Folders, FsProbe, Trust, TrustStore};
use sayso_adapters_ui::{Check, Health};
use sayso_authority::{GENERAL_INBOX, PRIORITY_INBOX};
use sayso_domain::analysis::{lost_refusals, tracked_secrets};
use sayso_domain::{Diagnostic, Origin, Severity};

use super::{Place, Report};
use crate::setup::same_file;

const MOST_NAMED: usize = 10;
const LEGACY_FILE: &str = "pi-permissions.jsonc";

pub(crate) fn policy(loader: &PolicyLoader, agent: Option<&str>, place: &Place) -> Vec<Check> {
    let mut report = Report::on("policy");
    let files = loader.files(agent);
    if files.is_empty() {
        report.problem("there is no policy, so nothing is denied or allowed by a rule", "run `sayso init`");
    }
    files.iter().for_each(|file| check_file(file, &mut report));
    let loaded = loader.load(agent);
    lost_refusals(&loaded.policy, &FsProbe).iter().for_each(|lost| relay(lost, &mut report));
    let tracked = tracked_secrets(&loaded.policy, &FsProbe);
    if !tracked.is_empty() {
        let more = if tracked.len() > MOST_NAMED { ", and more" } else { "" };
        let names = tracked[..tracked.len().min(MOST_NAMED)].join(", ");
        report.advise(
            Health::Warning,
            format!("git tracks refused files, which a script can print from its history: {names}{more}"),
            "take real secrets out with `git rm --cached` and replace them, or allow the files under `path`",
        );
    }
    check_legacy_files(place, &mut report);
    check_misnamed_files(place, &mut report);

    let mut yolo = Report::on("yolo");
    if loaded.policy.is_yolo() {
        yolo.advise(
            Health::Warning,
            "on: every ask is allowed, and denies hold",
            "remove `yoloMode` from the policy",
        );
    } else {
        yolo.say(Health::Ok, "off");
    }
    [report.checks, yolo.checks].concat()
}

fn check_file(status: &FileStatus, report: &mut Report) {
    let label = &status.label;
    let review = "review it, then run `sayso trust`";
    let is_project = matches!(status.origin, Origin::Project | Origin::ProjectAgent);
    match status.trust {
        _ if !status.file.scope.valid => {
            report.problem(
                format!("{label} is invalid, so every allow has become an ask"),
                "correct the errors below",
            );
        }
        Trust::Trusted if is_project => report.say(Health::Ok, format!("{label} is valid and trusted")),
        Trust::Trusted => report.say(Health::Ok, format!("{label} is valid")),
        Trust::Lapsed => {
            report
                .problem(format!("{label} has changed since it was trusted, so it can only tighten"), review);
        }
        _ => {
            report.advise(Health::Warning, format!("{label} is not trusted, so it can only tighten"), review)
        }
    }
    status.file.diagnostics.iter().for_each(|diagnostic| relay(diagnostic, report));
    for setting in status.file.settings_without_effect() {
        report.advise(Health::Note, format!("`{setting}` in {label} has no effect in sayso"), "remove it");
    }
}

fn relay(diagnostic: &Diagnostic, report: &mut Report) {
    let health = if diagnostic.severity == Severity::Error { Health::Problem } else { Health::Warning };
    let place = diagnostic.source.as_ref().map(|source| format!("{source}: ")).unwrap_or_default();
    let message = format!("{place}{}", diagnostic.message);
    match &diagnostic.fix {
        Some(fix) => report.advise(health, message, fix),
        None => report.say(health, message),
    }
}

fn check_legacy_files(place: &Place, report: &mut Report) {
    let mut files = vec![
        (place.folders.pi.join(LEGACY_FILE), place.folders.global_policy()),
        (place.root.join(".pi/agent").join(LEGACY_FILE), place.root.join(".sayso/config.json")),
    ];
    files.dedup_by(|one, other| one.0 == other.0);
    for (legacy, current) in files.into_iter().filter(|(legacy, _)| legacy.exists()) {
        report.problem(
            format!("{} is not read, so its rules do not apply", legacy.display()),
            format!("move its rules to {}, and remove it", current.display()),
        );
    }
}

/// A policy may hold comments, so people give it the extension that says so.
fn check_misnamed_files(place: &Place, report: &mut Report) {
    let administrator = Path::new(ADMINISTRATOR_FOLDER);
    let additions = std::fs::read_dir(administrator.join("config.d")).into_iter().flatten().flatten();
    let folders = [administrator.to_owned(), place.folders.config.clone(), place.root.join(".sayso")];
    let files = folders.into_iter().map(|folder| folder.join("config.jsonc"));
    for file in files.chain(additions.map(|entry| entry.path())) {
        if file.extension().is_some_and(|extension| extension == "jsonc") && file.exists() {
            let message = format!("{} is not read, so its rules do not apply", file.display());
            report.problem(message, "end its name in .json: comments are read there too");
        }
    }
}

pub(crate) fn stores(place: &Place) -> Vec<Check> {
    let state = &place.folders.state;
    let mut report = Report::on("state");
    if let Err(error) = check_usable(place.folders) {
        report.problem(
            format!("no ask can be approved, and nothing is logged: {error:#}"),
            "make it yours to write, or remove it",
        );
        return report.checks;
    }
    match FileGrants::new(state).list() {
        Ok(grants) => report.say(Health::Ok, format!("saved grants: {}", grants.len())),
        Err(error) => report.problem(format!("no grant applies: {error}"), "correct the file, or remove it"),
    }
    // Asking about any file reads the whole store.
    if let Err(error) = TrustStore::new(state).status(place.root, place.root, &[]) {
        report.problem(
            format!("no project is trusted: {error}"),
            "correct the file, or remove it and run `sayso trust` again",
        );
    }
    report.checks
}

/// Whether each folder and the log can be written, or made where it is missing.
fn check_usable(folders: &Folders) -> Result<()> {
    let log = folders.review_log();
    let inside = ["asks", "sessions", "logs"].map(|name| folders.state.join(name));
    for folder in [&folders.state, &folders.mailbox()].into_iter().chain(&inside) {
        let Some(nearest) = folder.ancestors().find(|path| path.is_symlink() || path.exists()) else {
            continue;
        };
        ensure!(fs_err::metadata(nearest)?.is_dir(), "{} is not a folder", nearest.display());
        check_writable(nearest)?;
    }
    if log.is_symlink() || log.exists() {
        let is_discarded = same_file(&log, Path::new("/dev/null"));
        ensure!(is_discarded || fs_err::metadata(&log)?.is_file(), "{} is not a regular file", log.display());
        check_writable(&log)?;
    }
    Ok(())
}

fn check_writable(path: &Path) -> Result<()> {
    #[cfg(unix)]
    let is_writable = nix::unistd::access(path, nix::unistd::AccessFlags::W_OK).is_ok();
    #[cfg(not(unix))]
    let is_writable = path.is_dir() || !fs_err::metadata(path)?.permissions().readonly();
    ensure!(is_writable, "{} cannot be written", path.display());
    Ok(())
}

pub(crate) fn inbox(place: &Place) -> Vec<Check> {
    let mailbox = FileMailbox::new(vec![place.folders.mailbox()], vec![place.folders.pi_mailbox.clone()]);
    let mut report = Report::on("inbox");
    if mailbox.is_served(PRIORITY_INBOX) {
        report.say(Health::Ok, "serving every ask, ahead of each host's own prompt");
    } else if mailbox.is_served(GENERAL_INBOX) {
        report.say(Health::Ok, "serving the asks that no host can show");
    } else {
        report.advise(
            Health::Note,
            "not serving, so an ask from Codex or a headless agent is refused",
            "run `sayso inbox` in another terminal",
        );
    }
    report.checks
}
