//! Where a host keeps its settings, and whether sayso stands in them.

use std::path::Path;

use sayso_adapters_ui::{Check, Health};

use super::{Host, User};
use crate::setup::health::{Place, Report};
use crate::setup::{Level, Site, same_file};

impl dyn Host {
    pub(crate) fn user_site(&self, place: &Place) -> Site {
        let folder = self.user_folder(User { folders: place.folders, environment: place.environment });
        Site { host: self.name(), title: self.title(), folder, level: Level::User }
    }

    pub(crate) fn project_site(&self, root: &Path) -> Site {
        let folder = root.join(self.project_folder());
        Site { host: self.name(), title: self.title(), folder, level: Level::Project }
    }

    /// The user's settings, then those of each folder from the project root to the working folder.
    fn sites(&self, place: &Place) -> Vec<Site> {
        let user = self.user_site(place);
        let folders = place.cwd.ancestors().take_while(|folder| folder.starts_with(place.root));
        let mut sites: Vec<Site> = folders
            .map(|folder| self.project_site(folder))
            .filter(|site| !same_file(&site.folder, &user.folder))
            .collect();
        sites.push(user);
        sites.reverse();
        sites
    }

    /// Whether sayso stands in front of this host, and what would keep it from running.
    pub(crate) fn health(&self, place: &Place) -> Vec<Check> {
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
            [first, .., last] => report.advise(
                Health::Warning,
                format!(
                    "sayso is in both {} and {}, so one call may ask twice",
                    first.display(),
                    last.display()
                ),
                format!("run `{} --project --uninstall`", user.init_command()),
            ),
        }
        report.checks
    }
}
