//! `init`.

mod host_sandbox;

use std::io;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use clap::Args;
use sayso_adapters_fs::Folders;
use sayso_adapters_fs::policy::{PolicyLoader, Preset};
use sayso_adapters_fs::sandbox::try_with;
use sayso_adapters_ui::{Health, render_checks};
use sayso_domain::printable;

use super::context::{Context, ENVIRONMENT, folders};
use super::{host, output};
use crate::hosts::Host;
use crate::hosts::coverage::Machine;
use crate::setup::health::Place;
use crate::setup::{Change, Site, this_program};

/// Not a copy of the preset, so that upgrades reach its owner.
const EXTENDS_STANDARD: &str = include_str!("../../setup/first_policy.jsonc");

#[derive(Args)]
pub(super) struct Arguments {
    /// The agent to put sayso in front of
    #[arg(value_parser = host::any())]
    host: Option<&'static dyn Host>,
    /// Change the host's settings for this project, not your own, in a form that can be committed
    #[arg(long, requires = "host")]
    project: bool,
    /// Change the host's settings for every user of this machine, which no project can switch off
    #[arg(long, requires = "host", conflicts_with_all = ["project", "preset"])]
    managed: bool,
    /// Take sayso out of the host's settings, and keep the policy
    #[arg(long, requires = "host")]
    uninstall: bool,
    /// Leave the sandbox off in a first policy
    #[arg(long)]
    no_sandbox: bool,
    /// Write the policy's files and hosts into the host's own sandbox for this project. Only claude has one
    #[arg(long, requires = "host", conflicts_with = "managed")]
    host_sandbox: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    context: Context,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    anyhow::ensure!(
        arguments.context.config.is_none(),
        "`init` takes no --config: to give a hook its own policy, \
         add the flag to the hook's command afterwards"
    );
    let folders = folders()?;
    let loader = Context { preset: None, ..arguments.context.clone() }.loader()?;
    let place = Place {
        folders: &folders,
        environment: &ENVIRONMENT,
        root: &loader.options().root,
        cwd: &loader.options().cwd,
    };
    match arguments.host {
        Some(host) if arguments.uninstall && arguments.host_sandbox => {
            host_sandbox::take_back(arguments, host, &loader)?
        }
        Some(host) if arguments.uninstall => return uninstall(arguments, host, &place),
        Some(host) => install(arguments, host, &place, &loader)?,
        None => write_first_policy(arguments, &folders)?,
    }
    let loaded = loader.load(arguments.context.agent.as_deref());
    output::report(&loaded.notices());
    Ok(ExitCode::SUCCESS)
}

impl Arguments {
    fn site(&self, host: &'static dyn Host, place: &Place) -> Result<Site> {
        if self.managed {
            let title = host.title();
            return host.managed_site().with_context(|| format!("{title} has no administrator's settings"));
        }
        if !self.project {
            return Ok(host.user_site(place));
        }
        anyhow::ensure!(place.root.is_dir(), "the project {} is not a folder", place.root.display());
        Ok(host.project_site(place.root))
    }

    /// Makes the changes unless this is a dry run, and returns the verb that says which it was.
    fn apply(&self, changes: &[Change], [done, planned]: [&'static str; 2]) -> Result<&'static str> {
        if self.dry_run {
            return Ok(planned);
        }
        if !self.managed {
            changes.iter().try_for_each(Change::apply)?;
            return Ok(done);
        }
        match changes.iter().try_for_each(Change::apply_for_everyone) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                Err(error).context("--managed needs root")
            }
            applied => Ok(applied.map(|()| done)?),
        }
    }
}

fn install(
    arguments: &Arguments,
    host: &'static dyn Host,
    place: &Place,
    loader: &PolicyLoader,
) -> Result<()> {
    if arguments.host_sandbox {
        host_sandbox::of(host, loader)?;
    }
    let site = arguments.site(host, place)?;
    // A project's settings are shared, so they name no path of this machine.
    let binary = if arguments.project { "sayso".to_owned() } else { this_program()? };
    let changes = host.setup().install(&site, &binary)?;
    let target = host.setup().target(&site);
    if !arguments.managed {
        write_first_policy(arguments, place.folders)?;
    }
    if changes.is_empty() {
        say(&format!("sayso is already in {}.", target.display()))?;
    } else {
        let verb = arguments.apply(&changes, ["Added", "Would add"])?;
        say(&format!("{verb} sayso to {}.", target.display()))?;
        let others = changes.iter().map(Change::path).filter(|path| arguments.dry_run && **path != target);
        for path in others {
            say(&format!("Would also change {}.", path.display()))?;
        }
    }
    if arguments.host_sandbox || host_sandbox::is_wanted(arguments, host, loader)? {
        host_sandbox::write(arguments, host, loader)?;
    }
    if arguments.dry_run {
        return Ok(());
    }
    let loaded = loader.load(None);
    let machine = Machine::under(&loaded.policy);
    say(&host.coverage(place, &machine))?;
    let mut left = host.health(place, &machine);
    left.retain(|check| check.health >= Health::Warning);
    if !left.is_empty() {
        output::print(&format!("Left to do:\n{}", render_checks(&left, output::palette(&io::stdout()))))?;
    }
    let title = host.title();
    if host.setup().needs_trusted_folder(&site) {
        say(&format!("{title} runs sayso only in a folder that you have told it to trust."))?;
    }
    if arguments.project {
        say("It can be committed. For anyone who has no sayso on PATH, it blocks every call.")?;
    }
    if !changes.is_empty() {
        say(&format!("Restart {title} if it is running. `sayso doctor` checks the set-up."))?;
    }
    Ok(())
}

fn uninstall(arguments: &Arguments, host: &'static dyn Host, place: &Place) -> Result<ExitCode> {
    let site = arguments.site(host, place)?;
    let changes = host.setup().uninstall(&site)?;
    let target = host.setup().target(&site);
    if changes.is_empty() {
        say(&format!("sayso is not in {}.", target.display()))?;
    } else {
        let verb = arguments.apply(&changes, ["Removed", "Would remove"])?;
        say(&format!("{verb} sayso from {}. Your policy and grants stay.", target.display()))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A preset written beside Pi's policy would come after it, and override it.
fn write_first_policy(arguments: &Arguments, folders: &Folders) -> Result<()> {
    let path = folders.global_policy();
    if let Some(existing) =
        [&path, &folders.pi_global_policy()].into_iter().find(|file| file.symlink_metadata().is_ok())
    {
        return Ok(say(&format!("Kept your policy, {}.", existing.display()))?);
    }
    let preset = arguments.context.preset.unwrap_or(Preset::Standard);
    let mut text = if preset == Preset::Standard { EXTENDS_STANDARD } else { preset.text() }.to_owned();
    let mut on_sandbox = None;
    if preset == Preset::Standard && !arguments.no_sandbox {
        on_sandbox = Some(match try_with(this_program()?.as_ref()) {
            Ok(_) => {
                text = text.replacen("  \"permission\"", "  \"sandbox\": true,\n  \"permission\"", 1);
                "The sandbox works here, so that policy turns it on.".to_owned()
            }
            Err(why) => format!("The sandbox is off: {why}."),
        });
    }
    let verb = arguments.apply(&[Change::Write(path.clone(), text)], ["Wrote", "Would write"])?;
    say(&format!("{verb} the {} policy to {}.", preset.name(), path.display()))?;
    Ok(on_sandbox.as_deref().map_or(Ok(()), say)?)
}

fn say(line: &str) -> io::Result<()> {
    output::print(&format!("{}\n", printable(line)))
}
