//! Where a host keeps its settings, and whether sayso stands in them.

use std::path::{Path, PathBuf};

use sayso_adapters_ui::{Check, Health};

use super::coverage::Machine;
use super::{Host, User};
use crate::setup::health::{Place, Report};
use crate::setup::{Level, Pins, Site, same_file};

impl dyn Host {
    fn site(&self, folder: PathBuf, level: Level) -> Site {
        Site { host: self.name(), title: self.title(), folder, level, pins: Pins::default() }
    }

    pub(crate) fn user_site(&self, place: &Place) -> Site {
        let folder = self.user_folder(User { folders: place.folders, environment: place.environment });
        Site { pins: Pins::of(place.folders), ..self.site(folder, Level::User) }
    }

    pub(crate) fn project_site(&self, root: &Path) -> Site {
        self.site(root.join(self.project_folder()), Level::Project)
    }

    pub(crate) fn managed_site(&self) -> Option<Site> {
        Some(self.site(self.managed_folder()?.to_owned(), Level::Managed))
    }

    /// The user's settings, those of each folder from the project root down, and the administrator's.
    fn sites(&self, place: &Place) -> Vec<Site> {
        let user = self.user_site(place);
        let folders = place.cwd.ancestors().take_while(|folder| folder.starts_with(place.root));
        let mut sites: Vec<Site> = folders
            .map(|folder| self.project_site(folder))
            .filter(|site| !same_file(&site.folder, &user.folder))
            .collect();
        sites.push(user);
        sites.reverse();
        sites.extend(self.managed_site());
        sites
    }

    /// Whether sayso stands in front of this host, what would keep it from running, and what it does there.
    pub(crate) fn health(&self, place: &Place, machine: &Machine) -> Vec<Check> {
        let mut report = Report::on(self.name());
        let installed = self.setup().check(&self.sites(place), place, &mut report);
        let user = self.user_site(place);
        let title = self.title();
        let run_init = format!("run `{}`", user.init_command());
        match installed.as_slice() {
            [] if self.setup().is_in_use(&user) => {
                report.problem(format!("{title} is not gated: sayso is missing from its settings"), run_init);
            }
            [] => {
                let message = format!("{title} has no settings here, and is not gated");
                report.advise(Health::Note, message, run_init);
            }
            [only] if !report.has_problem() => {
                report.say(Health::Ok, format!("{title} is gated through {}", only.display()));
            }
            [_] => {}
            [first, .., last] => {
                let is_managed = self.managed_folder().is_some_and(|folder| last.starts_with(folder));
                let spare = if is_managed && first.starts_with(&user.folder) { "" } else { " --project" };
                let both = format!("sayso is in both {} and {}", first.display(), last.display());
                report.advise(
                    Health::Warning,
                    format!("{both}, so one call may ask twice"),
                    format!("run `{}{spare} --uninstall`", user.init_command()),
                );
            }
        }
        if !installed.is_empty() {
            report.say(Health::Note, self.coverage(place, machine));
            if let Some(own) = self.own_sandbox() {
                own.check(place.root, machine.policy, &mut report);
            }
        }
        report.checks
    }
}
