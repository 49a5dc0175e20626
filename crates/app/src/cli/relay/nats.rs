//! `relay nats`.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail};
use async_trait::async_trait;
use clap::Args;
use sayso_authority::transport::Transport;
use sayso_authority::{Ask, Authorizer, Event, GENERAL_INBOX, Ruling};

use super::serving;
use crate::cli::nats::Connection;
use crate::cli::output;
use sayso_adapters_ui::remote::nats::{Nats, Settings};

#[derive(Args)]
pub(super) struct Arguments {
    /// The server, such as tls://nats.example.com, or several with commas between them
    #[arg(value_name = "URL")]
    servers: String,
    #[command(flatten)]
    connection: Connection,
    /// What this machine is called, in subjects and in the inbox [default: the account's user]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
    /// Run even if this machine's account could answer its own asks
    #[arg(long)]
    accept_open_server: bool,
    /// Send guarded and locked asks too
    #[arg(long)]
    include_guarded: bool,
    /// Take asks before a host's own prompt does
    #[arg(long)]
    all: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut settings = arguments.connection.settings(&arguments.servers, "nats-relay")?;
    settings.name.clone_from(&arguments.name);
    settings.include_guarded = arguments.include_guarded;
    let nats = Arc::new(Nats::connect(&settings, |message| output::warn_of(&Event::Warning(message)))?);
    if nats.can_answer() && !arguments.accept_open_server {
        bail!(
            "this account can answer asks, so an agent that got hold of it could approve its own. \
             Use an account that can only ask, or run with --accept-open-server"
        );
    }
    let builder = serving::builder(arguments.all)?.authorizer(RemoteInbox(Arc::clone(&nats)));
    let greeting = format!("{}Relaying asks to {}\n", terms(&settings, &nats), arguments.servers);
    serving::until_terminated(builder, &greeting)?;
    nats.close();
    Ok(ExitCode::SUCCESS)
}

/// Who can approve, and what they are sent.
fn terms(settings: &Settings, nats: &Nats) -> String {
    let mut terms = String::from(if nats.can_answer() {
        "Whoever can connect as this machine does can approve, and that includes its agents.\n"
    } else {
        "Only other accounts of the server can approve.\n"
    });
    if !settings.requires_tls() {
        terms.push_str("Without tls://, so can anyone who can change the traffic on the way.\n");
    }
    terms.push_str(if settings.include_guarded {
        "Guarded and locked asks are sent too.\n"
    } else {
        "Guarded and locked asks stay on this machine.\n"
    });
    terms
}

/// Whoever runs `sayso inbox --nats`.
struct RemoteInbox(Arc<Nats>);

#[async_trait]
impl Authorizer for RemoteInbox {
    async fn authorize(&self, ask: &Ask) -> Ruling {
        let sent = self.0.send(GENERAL_INBOX, ask).await;
        sent.unwrap_or_else(|error| Ruling::Unavailable(error.to_string()))
    }
}
