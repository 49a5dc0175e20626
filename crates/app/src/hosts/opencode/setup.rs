//! Our plugin in OpenCode's folder. Its files are embedded, so that `init` needs nothing but this binary.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use sayso_adapters_ui::Health;

use super::dialog;
use crate::setup::health::{Place, Report, check_binary};
use crate::setup::script::{self, File};
use crate::setup::{Change, Setup, Site};

/// OpenCode loads each file that is directly in `plugins`, so the others are in a folder there.
const ENTRY_POINT: &str = "plugins/sayso.ts";
const BINARY_FILE: &str = "plugins/sayso/binary.ts";

/// The entry point comes last.
fn files(binary: &str) -> Vec<File> {
    let sources = [
        ("plugins/sayso/channel.ts", include_str!("../../../opencode-plugin/src/sayso/channel.ts")),
        ("plugins/sayso/connection.ts", include_str!("../../../pi-extension/src/connection.ts")),
        ("plugins/sayso/gate.ts", include_str!("../../../opencode-plugin/src/sayso/gate.ts")),
        ("plugins/sayso/protocol.ts", include_str!("../../../pi-extension/src/protocol.ts")),
        (dialog::FILE, include_str!("../../../opencode-plugin/src/sayso/tui.ts")),
        (ENTRY_POINT, include_str!("../../../opencode-plugin/src/sayso.ts")),
    ];
    let sources = sources.into_iter().map(|(name, text)| (name, text.to_owned()));
    [(BINARY_FILE, script::naming(binary))].into_iter().chain(sources).collect()
}

pub(super) struct Plugin;

impl Setup for Plugin {
    fn target(&self, site: &Site) -> PathBuf {
        site.folder.join(ENTRY_POINT)
    }

    fn install(&self, site: &Site, binary: &str) -> Result<Vec<Change>> {
        let mut changes = script::install(&site.folder, files(binary))?;
        changes.extend(dialog::register(site)?);
        Ok(changes)
    }

    fn uninstall(&self, site: &Site) -> Result<Vec<Change>> {
        let mut changes = Vec::from_iter(dialog::unregister(site)?);
        changes.extend(script::uninstall(&site.folder, files("")));
        Ok(changes)
    }

    fn check(&self, sites: &[Site], place: &Place, report: &mut Report) -> Vec<PathBuf> {
        let holding: Vec<&Site> = sites.iter().filter(|site| self.target(site).exists()).collect();
        for site in &holding {
            check_site(site, place, report);
        }
        if !holding.is_empty() && matches!(place.environment.get("OPENCODE_PURE"), Some("1" | "true")) {
            report.problem("OPENCODE_PURE switches off every plugin", "unset it");
        }
        holding.into_iter().map(|site| self.target(site)).collect()
    }

    fn needs_trusted_folder(&self, _site: &Site) -> bool {
        false
    }
}

fn check_site(site: &Site, place: &Place, report: &mut Report) {
    let plugin = Plugin.target(site);
    let run_init = format!("run `{}`", site.init_command());
    let is_intact = |binary: &String| {
        script::install(&site.folder, files(binary)).is_ok_and(|changes| changes.is_empty())
    };
    match script::binary(&site.folder.join(BINARY_FILE)).filter(is_intact) {
        Some(binary) => check_binary(&binary, &plugin, site, place, report),
        None => report.problem(
            format!("the plugin {} is edited, or from another version of sayso", plugin.display()),
            &run_init,
        ),
    }
    let settings = dialog::settings_file(site);
    match dialog::register(site) {
        Ok(None) => {}
        Ok(Some(_)) => report.advise(
            Health::Warning,
            format!("{} does not list sayso's dialog, so an ask needs an inbox", settings.display()),
            run_init,
        ),
        Err(error) => report.unreadable(&settings, &anyhow!("{}", error.root_cause())),
    }
}
