//! `inbox`.

use std::pin::pin;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};
use clap::Args;
use futures::FutureExt;
use futures::future::select;
use sayso_adapters_ui::{InboxScreen, restore_terminal_on_termination};
use sayso_authority::ports::Prompter;
use sayso_authority::{Event, GENERAL_INBOX, PRIORITY_INBOX};
use sayso_domain::printable;

use super::context::{Context, folders};
use super::inbox_json::JsonInbox;
use super::output;
use crate::SessionBuilder;
use crate::builder::Home;

#[derive(Args)]
pub(super) struct Arguments {
    /// Take asks before a host's own prompt does
    #[arg(long, conflicts_with = "session")]
    all: bool,
    /// Write each ask as a line, and read {"id", "answer"} lines until standard input closes
    #[arg(long)]
    json: bool,
    /// With --json, also write a {"withdrawn": ID} line for each ask that ends unanswered
    #[arg(long, requires = "json")]
    withdrawals: bool,
    #[command(flatten)]
    context: Context,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let context = &arguments.context;
    let mut builder = context.builder()?.id(context.session.as_deref().unwrap_or(GENERAL_INBOX));
    builder.host.is_inbox = true;
    builder.host.also_serves.extend(arguments.all.then(|| PRIORITY_INBOX.to_owned()));
    // A child of pi-permission-system looks only in Pi's folder.
    builder.host.home =
        if folders()?.pi.exists() || context.session.is_some() { Home::Both } else { Home::State };
    if arguments.json {
        let inbox = Arc::new(JsonInbox::open(arguments.withdrawals)?);
        return serve(builder.observer(output::warn_of).shared_prompter(inbox.clone()), inbox.closed());
    }
    let title = context
        .session
        .as_ref()
        .map_or_else(|| "sayso inbox".to_owned(), |id| format!("sayso inbox for {}", printable(id)));
    restore_terminal_on_termination()?;
    let screen = Arc::new(InboxScreen::open(&title).context("the inbox needs a terminal, or --json")?);
    let warned = Arc::clone(&screen);
    let warn = move |event: &Event<'_>| {
        if let Event::Warning(message) = event {
            warned.warn(message);
        }
    };
    serve(builder.observer(warn).shared_prompter(screen.clone()), screen.closed())
}

fn serve(builder: SessionBuilder, closed: impl Future<Output = ()>) -> Result<ExitCode> {
    /// Enough for an answer that came with the end of the input to be saved and sent.
    const LAST_POLLS: usize = 8;
    let session = builder.build()?;
    let mut started = session.start();
    if let Some(failure) = started.failure {
        bail!(failure);
    }
    if let futures::future::Either::Right(((), serving)) =
        futures::executor::block_on(select(&mut started.serving, pin!(closed)))
    {
        (0..LAST_POLLS).find_map(|_| serving.now_or_never());
    }
    // The session goes on in other processes, so its grants stay.
    session.lifecycle_handler().suspend();
    Ok(ExitCode::SUCCESS)
}
