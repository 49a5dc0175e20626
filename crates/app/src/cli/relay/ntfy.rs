//! `relay ntfy`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};
use clap::Args;
use sayso_adapters_fs::files;
use sayso_adapters_ui::remote::ntfy::{self, Audience, Phone, Settings};
use sayso_authority::Event;
use serde::{Deserialize, Serialize};

use super::serving;
use crate::cli::context::{ENVIRONMENT, folders};
use crate::cli::output;

const SAVED_VERSION: u32 = 1;
const LARGEST_FILE: usize = 64 * 1024;

#[derive(Args)]
pub(super) struct Arguments {
    /// Check this ntfy server, send a test, save the settings and exit
    #[arg(long, value_name = "URL")]
    setup: Option<String>,
    /// With --setup, the topic of the asks [default: a random one]
    #[arg(long, value_name = "NAME", requires = "setup")]
    topic: Option<String>,
    /// With --setup, a file that holds the access token [default: $SAYSO_NTFY_TOKEN]
    #[arg(long, value_name = "FILE", requires = "setup")]
    token_file: Option<PathBuf>,
    /// With --setup, accept that anyone who knows the topic's name can approve
    #[arg(long, requires = "setup")]
    accept_open_topic: bool,
    /// With --setup, send guarded and locked asks to the phone too
    #[arg(long, requires = "setup")]
    include_guarded: bool,
    /// Take asks before a host's own prompt does
    #[arg(long, conflicts_with = "setup")]
    all: bool,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u32,
    settings: Settings,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let file = folders()?.config.join("credentials/ntfy.json");
    match &arguments.setup {
        Some(server) => set_up(server, arguments, &file)?,
        None => relay(&load(&file)?, arguments.all)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn set_up(server: &str, arguments: &Arguments, file: &Path) -> Result<()> {
    let mut settings = Settings::new(server, arguments.topic.as_deref())?;
    let token = match &arguments.token_file {
        Some(path) => Some(files::read_text(path, LARGEST_FILE)?),
        None => ENVIRONMENT.get("SAYSO_NTFY_TOKEN").map(str::to_owned),
    };
    settings.token = token.map(|token| token.trim().to_owned());
    settings.accept_open_topic = arguments.accept_open_topic;
    settings.include_guarded = arguments.include_guarded;

    let audience = ntfy::check_access(&settings)?;
    ntfy::send_test(&settings)?;
    let summary = format!(
        "Sent a test. In the ntfy app, subscribe to {}/{}\n{}Saved {}\n\
         Start the relay with: sayso relay ntfy\n",
        settings.server,
        settings.topic,
        terms(&settings, audience),
        file.display(),
    );
    files::write_private(file, &serde_json::to_vec_pretty(&Saved { version: SAVED_VERSION, settings })?)?;
    Ok(output::print(&summary)?)
}

/// Who can approve, and what they are sent.
fn terms(settings: &Settings, audience: Audience) -> String {
    let mut terms = format!("{audience}\n");
    if !settings.server.starts_with("https:") {
        terms.push_str("Without https, so can anyone who can watch the network on the way.\n");
    }
    terms.push_str(if settings.include_guarded {
        "Guarded and locked asks are sent too.\n"
    } else {
        "Guarded and locked asks stay on this machine.\n"
    });
    terms
}

fn load(file: &Path) -> Result<Settings> {
    if !file.exists() {
        bail!("no server is set up: run `sayso relay ntfy --setup URL` first");
    }
    let text = files::read_text(file, LARGEST_FILE)?;
    let saved: Saved =
        serde_json::from_str(&text).with_context(|| format!("cannot read {}", file.display()))?;
    if saved.version != SAVED_VERSION {
        bail!("{} has version {}, and this sayso reads {SAVED_VERSION}", file.display(), saved.version);
    }
    Ok(saved.settings)
}

fn relay(settings: &Settings, takes_all: bool) -> Result<()> {
    let phone = Arc::new(Phone::connect(settings, |message| output::warn_of(&Event::Warning(message)))?);
    let builder = serving::builder(takes_all)?.shared_prompter(phone.clone());
    let greeting = format!("{}Relaying asks to {}\n", terms(settings, phone.audience()), settings.server);
    serving::until_terminated(builder, &greeting)?;
    phone.close();
    Ok(())
}
