//! `inbox --nats`: answers the asks of other machines.

use std::future::Pending;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::Args;
use sayso_authority::memory::MemoryGrants;
use sayso_authority::ports::Prompter;
use sayso_authority::{Event, GENERAL_INBOX, Role};

use super::lines::JsonInbox;
use crate::cli::context::Context;
use crate::cli::nats::Connection;
use crate::cli::output;
use sayso_adapters_ui::remote::nats::{Nats, Settings};

#[derive(Args)]
#[group(id = "remote")]
#[command(next_help_heading = "Other machines")]
pub(super) struct Arguments {
    /// Answer the asks that relays send through this NATS server, in place of this machine's
    #[arg(id = "servers", long = "nats", value_name = "URL", conflicts_with_all = ["all", "kept", "session"])]
    pub nats: Option<String>,
    #[command(flatten)]
    connection: Connection,
}

pub(super) fn run(servers: &str, arguments: &super::Arguments) -> Result<ExitCode> {
    let mut settings = arguments.remote.connection.settings(servers, "nats-inbox")?;
    settings.note_senders = true;
    if arguments.json {
        let inbox = Arc::new(JsonInbox::open(arguments.withdrawals)?);
        let warn = |message: &str| output::warn_of(&Event::Warning(message));
        return serve(&settings, &arguments.context, inbox.clone(), warn, inbox.closed());
    }
    let screen = super::open_screen("sayso inbox on NATS")?;
    let warned = Arc::clone(&screen);
    serve(&settings, &arguments.context, screen.clone(), move |message| warned.warn(message), screen.closed())
}

fn serve(
    settings: &Settings,
    context: &Context,
    prompter: Arc<dyn Prompter>,
    warn: impl Fn(&str) + Clone + Send + Sync + 'static,
    closed: impl Future<Output = ()>,
) -> Result<ExitCode> {
    // The general inbox applies no rules, so this machine's policy settles nothing.
    let mut builder = context.builder()?.id(GENERAL_INBOX).shared_prompter(prompter);
    builder.host.role = Role::Inbox;
    let nats = Arc::new(Nats::connect(settings, warn.clone())?);
    if !nats.can_answer() {
        nats.close();
        bail!("the NATS server does not let this account answer asks");
    }
    // A grant is for the machine that asked, which saves it.
    let builder = builder.transport(nats.clone()).grant_store(Arc::new(MemoryGrants::default()));
    let builder = builder.observer(move |event| {
        if let Event::Warning(message) = event {
            warn(message);
        }
    });
    let served = super::serve(builder, None::<Pending<()>>, closed);
    nats.close();
    served
}
