//! `gate`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use sayso_adapters_fs::{FileGrants, RandomIds};
use sayso_adapters_ui::{TerminalDialog, restore_terminal_on_termination};
use sayso_authority::ports::{GrantStore, IdSource};
use sayso_authority::{Owner, Resolution, Session};
use sayso_domain::Action;
use serde_json::json;

use super::check::CallArguments;
use super::context::{Context, folders};
use super::{json, output};
use crate::hosts::hook::{PASSING_SESSION, approval_hint};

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
        if outcome.resolution() == Resolution::ApprovedWithGrant && has_grants(&session) {
            output::note(
                "sayso: nothing is remembered, since without --session the session ends with this call\n",
            );
        }
        session.shutdown();
    }

    let action = if outcome.is_allowed() { Action::Allow } else { Action::Deny };
    if arguments.json {
        let mut value = json::decision(outcome.decision());
        value["decision"] = json!(action.as_str());
        value["allowed"] = json!(outcome.is_allowed());
        value["resolution"] = json!(outcome.resolution().as_str());
        value["reason"] = json!(outcome.reason());
        value["ask"] = json!(outcome.ask().map(|ask| &ask.id));
        output::print(&format!("{value}\n"))?;
    } else {
        let verdict = output::palette(&std::io::stdout()).verdict(action, action);
        output::print(&format!("{verdict}: {}{}\n", outcome.reason(), approval_hint(&outcome)))?;
    }
    Ok(ExitCode::from(u8::from(!outcome.is_allowed())))
}

fn has_grants(session: &Session) -> bool {
    let owner = [Owner::Session(session.id().to_owned())];
    folders()
        .is_ok_and(|folders| FileGrants::new(&folders.state).grants(&owner).is_ok_and(|all| !all.is_empty()))
}
