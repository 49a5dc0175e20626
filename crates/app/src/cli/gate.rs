//! `gate`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use sayso_adapters_fs::RandomIds;
use sayso_adapters_ui::{TerminalDialog, restore_terminal_on_termination};
use sayso_authority::Lifetime;
use sayso_authority::ports::IdSource;
use sayso_authority::wire::WireRuling;
use sayso_domain::Action;
use serde_json::json;

use super::check::CallArguments;
use super::context::Context;
use super::output;
use crate::hook::{PASSING_SESSION, approval_hint};
use crate::json;

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    call: CallArguments,
    /// Print the outcome and the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    context: Context,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (call, context) = (arguments.call.call()?, &arguments.context);
    let id = context.session.clone().unwrap_or_else(|| format!("{PASSING_SESSION}{}", RandomIds.next_id()));
    let mut builder = context.builder()?.id(id).observer(output::warn_of);
    if let Some(dialog) = TerminalDialog::open() {
        restore_terminal_on_termination()?;
        builder = builder.prompter(dialog);
    }
    let session = builder.build()?;
    output::report(&session.service().policy().diagnostics);
    let outcome = session.gate_blocking(&call);
    if context.session.is_none() {
        if outcome.lifetime() == Some(Lifetime::Session) {
            output::note(
                "sayso: nothing is remembered, since without --session the session ends with this call\n",
            );
        }
        futures::executor::block_on(session.lifecycle_handler().end());
    }

    let action = if outcome.is_allowed() { Action::Allow } else { Action::Deny };
    if arguments.json {
        let mut value = json::decision(outcome.decision());
        value["decision"] = json!(action.as_str());
        value["allowed"] = json!(outcome.is_allowed());
        value["resolution"] = json!(outcome.resolution().as_str());
        value["reason"] = json!(outcome.reason());
        value["ask"] = json!(outcome.ask().map(|ask| &ask.id));
        value["kept"] = json!(outcome.is_kept());
        value["for"] = json!(outcome.lifetime().map(Lifetime::as_str));
        value["settlement"] = json!(outcome.ruling().map(WireRuling::from));
        output::print(&format!("{value}\n"))?;
    } else {
        let verdict = output::palette(&std::io::stdout()).verdict(action, action);
        output::print(&format!("{verdict}: {}{}\n", outcome.reason(), approval_hint(&outcome)))?;
    }
    Ok(ExitCode::from(u8::from(!outcome.is_allowed())))
}
