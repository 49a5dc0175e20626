//! `init HOST --host-sandbox`.

use std::io::{IsTerminal, stdin, stdout};

use anyhow::{Context as _, Result, ensure};
use sayso_adapters_fs::policy::PolicyLoader;

use super::{Arguments, say};
use crate::cli::output;
use crate::confinement::try_here;
use crate::hosts::Host;
use crate::setup::{HostSandbox, same_file};

/// The host's own sandbox, if it has one and this is a project that it can be set up for.
pub(super) fn of(host: &dyn Host, loader: &PolicyLoader) -> Result<&'static dyn HostSandbox> {
    let own =
        host.own_sandbox().with_context(|| format!("sayso cannot write a sandbox for {}", host.title()))?;
    let options = loader.options();
    let is_home = options.folders.as_ref().is_some_and(|folders| same_file(&folders.home, &options.root));
    ensure!(
        options.root.is_dir() && !is_home,
        "--host-sandbox is for one project, so run it in that project's folder"
    );
    Ok(own)
}

/// Where our sandbox does not work, offers the host's: as a question at a terminal, and otherwise as a hint.
pub(super) fn is_wanted(arguments: &Arguments, host: &dyn Host, loader: &PolicyLoader) -> Result<bool> {
    let is_declined = arguments.no_sandbox || arguments.managed || arguments.dry_run;
    let Some(own) = host.own_sandbox().filter(|_| !is_declined && try_here().is_err()) else {
        return Ok(false);
    };
    let (title, root) = (host.title(), &loader.options().root);
    let loaded = loader.load(None);
    if own.write(root, &loaded.policy).is_ok_and(|written| written.change.is_none()) {
        return Ok(false);
    }
    if !stdin().is_terminal() || !stdout().is_terminal() || of(host, loader).is_err() {
        let command = format!("sayso init {} --host-sandbox", host.name());
        say(&format!(
            "To have {title}'s own sandbox hold scripts to your policy, run `{command}` in each project."
        ))?;
        return Ok(false);
    }
    output::print(&format!("Have {title}'s own sandbox hold this project's scripts to your policy? [y/N] "))?;
    std::io::Write::flush(&mut stdout())?;
    let mut answer = String::new();
    stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

pub(super) fn write(arguments: &Arguments, host: &dyn Host, loader: &PolicyLoader) -> Result<()> {
    let (own, root) = (of(host, loader)?, &loader.options().root);
    let loaded = loader.load(None);
    ensure!(
        loaded.policy.is_valid(),
        "a policy file is invalid, so no sandbox was written; run `sayso lint`"
    );
    let written = own.write(root, &loaded.policy)?;
    let verb = match written.change {
        Some(change) => arguments.apply(&[change], ["Wrote", "Would write"])?,
        None => "Kept",
    };
    let target = own.target(root);
    say(&format!(
        "{verb} the policy's files and hosts in {}'s own sandbox, in {}.",
        host.title(),
        target.display()
    ))?;
    say("It cannot express these:")?;
    written.omissions.iter().try_for_each(|omission| say(&format!("  {omission}")))?;
    Ok(say("Run this again when the policy changes. `sayso doctor` says when that is due.")?)
}

pub(super) fn take_back(arguments: &Arguments, host: &dyn Host, loader: &PolicyLoader) -> Result<()> {
    let (own, root) = (of(host, loader)?, &loader.options().root);
    let target = own.target(root);
    Ok(say(&match own.take_back(root, &loader.load(None).policy)? {
        Some(change) => {
            let verb = arguments.apply(&[change], ["Removed", "Would remove"])?;
            format!("{verb} the sandbox from {}. The hook stays.", target.display())
        }
        None => format!("sayso has written no sandbox in {}.", target.display()),
    })?)
}
