//! `inbox`.

mod kept;
mod lines;
#[cfg(feature = "nats")]
mod remote;

use std::pin::pin;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};
use clap::Args;
use futures::FutureExt;
use futures::future::{Either, join, select};
use sayso_adapters_ui::{InboxScreen, restore_terminal_on_termination};
use sayso_authority::ports::Prompter;
use sayso_authority::{Event, GENERAL_INBOX, Role};
use sayso_domain::printable;

use self::lines::JsonInbox;
use super::context::{Context, folders};
use super::output;
use crate::builder::Home;
use crate::builder::SessionBuilder;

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
    /// With --json, also write the asks that were refused earlier and can still be approved
    #[arg(long, requires = "json", conflicts_with = "session")]
    kept: bool,
    #[cfg(feature = "nats")]
    #[command(flatten)]
    remote: remote::Arguments,
    #[command(flatten)]
    context: Context,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    #[cfg(feature = "nats")]
    if let Some(servers) = &arguments.remote.nats {
        return remote::run(servers, arguments);
    }
    let context = &arguments.context;
    let folders = folders()?;
    let mut builder = context.builder()?.id(context.session.as_deref().unwrap_or(GENERAL_INBOX));
    builder.host.role = if arguments.all { Role::PriorityInbox } else { Role::Inbox };
    // A child of pi-permission-system looks only in Pi's folder.
    builder.host.home =
        if folders.pi.exists() || context.session.is_some() { Home::Both } else { Home::State };
    if arguments.json {
        let inbox = Arc::new(JsonInbox::open(arguments.withdrawals)?);
        let warn = |message: &str| output::warn_of(&Event::Warning(message));
        let review = kept::review(&folders, warn, |kept| inbox.review(kept).boxed_local());
        let builder = builder.observer(output::warn_of).shared_prompter(inbox.clone());
        return serve(builder, arguments.kept.then_some(review), inbox.closed());
    }
    let title = context
        .session
        .as_ref()
        .map_or_else(|| "sayso inbox".to_owned(), |id| format!("sayso inbox for {}", printable(id)));
    let screen = open_screen(&title)?;
    let warned = Arc::clone(&screen);
    let warn = move |event: &Event<'_>| {
        if let Event::Warning(message) = event {
            warned.warn(message);
        }
    };
    let loaded = context.loader()?.load(context.agent.as_deref());
    let review = kept::review(
        &folders,
        |message| screen.warn(message),
        |kept| screen.review(&kept.shown(), kept.times, &loaded.preferences).boxed_local(),
    );
    let builder = builder.observer(warn).shared_prompter(screen.clone());
    serve(builder, context.session.is_none().then_some(review), screen.closed())
}

fn open_screen(title: &str) -> Result<Arc<InboxScreen>> {
    restore_terminal_on_termination()?;
    Ok(Arc::new(InboxScreen::open(title).context("the inbox needs a terminal, or --json")?))
}

fn serve(
    builder: SessionBuilder,
    review: Option<impl Future<Output = ()>>,
    closed: impl Future<Output = ()>,
) -> Result<ExitCode> {
    let session = builder.build()?;
    let started = session.start();
    if let Some(failure) = started.failure {
        bail!(failure);
    }
    let stopping = async {
        let review = pin!(futures::future::OptionFuture::from(review));
        match select(pin!(closed), review).await {
            // An answer may have come together with the end of the input.
            Either::Left(((), review)) => {
                review.now_or_never();
            }
            Either::Right((_, closed)) => closed.await,
        }
        // The session goes on in other processes, so its grants stay.
        session.lifecycle_handler().suspend();
    };
    futures::executor::block_on(join(started.serving, stopping));
    Ok(ExitCode::SUCCESS)
}
