//! `check` and `explain`.

use std::process::ExitCode;
use std::slice;

use anyhow::{Context as _, Result};
use clap::Args;
use sayso_adapters_fs::FsProbe;
use sayso_adapters_ui::render_explanation;
use sayso_authority::HostFlow;
use sayso_domain::analysis::ignored_for_lack_of_trust;
use sayso_domain::{Action, Decision, ToolCall, printable};

use super::context::Context;
use super::{batch, output};
use crate::confinement::{is_switched_on, try_here};
use crate::json;

/// One call, as `check`, `explain` and `gate` take it.
#[derive(Args)]
pub(super) struct CallArguments {
    /// A shell command, quoted as one argument
    #[arg(value_name = "COMMAND", conflicts_with_all = ["tool", "input"])]
    command: Option<String>,
    /// The name of any other tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// The tool's arguments [default: {}]
    #[arg(long, value_name = "JSON", requires = "tool")]
    input: Option<String>,
}

impl CallArguments {
    pub(super) fn call(&self) -> Result<ToolCall> {
        match (&self.command, &self.tool) {
            (_, Some(tool)) => {
                let input = serde_json::from_str(self.input.as_deref().unwrap_or("{}"))
                    .context("--input is not valid JSON")?;
                Ok(ToolCall::new(tool, input))
            }
            (command, None) => Ok(ToolCall::shell(
                command.as_deref().context("give a quoted COMMAND, or --tool NAME --input JSON")?,
            )),
        }
    }
}

#[derive(Args)]
pub(super) struct ExplainArguments {
    #[command(flatten)]
    call: CallArguments,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// Decide as for a caller that confines commands, with the sandbox on
    #[arg(long)]
    confined: bool,
    /// Decide as for a caller that does not, even where the sandbox is on and works
    #[arg(long, conflicts_with = "confined")]
    unconfined: bool,
    #[command(flatten)]
    context: Context,
}

#[derive(Args)]
pub(super) struct CheckArguments {
    /// Decide each {"tool", "input"} line of standard input, and write one line for each
    #[arg(long, conflicts_with_all = ["command", "tool", "input"])]
    batch: bool,
    #[command(flatten)]
    shared: ExplainArguments,
}

pub(super) fn check(arguments: &CheckArguments) -> Result<ExitCode> {
    if arguments.batch {
        return batch::run(&arguments.shared.context, arguments.shared.json, arguments.shared.confined);
    }
    decide(&arguments.shared, Caller::Plain, |_, decision| {
        let verdict = output::palette(&std::io::stdout()).verdict(decision.action(), decision.action());
        format!("{verdict}: {}\n", printable(&decision.summary()))
    })
}

pub(super) fn explain(arguments: &ExplainArguments) -> Result<ExitCode> {
    decide(arguments, Caller::Hook, |command, decision| {
        render_explanation(command, decision, output::palette(&std::io::stdout()))
    })
}

/// Whose answer is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Caller {
    /// One that confines nothing, and has no permission flow of its own.
    Plain,
    /// A host's hook on this machine.
    Hook,
}

fn decide(
    arguments: &ExplainArguments,
    caller: Caller,
    render: impl Fn(Option<&str>, &Decision) -> String,
) -> Result<ExitCode> {
    let mut call = arguments.call.call()?;
    let session = arguments.context.builder()?.build()?;
    let loaded = session.service().policy();
    let confines_here = || caller == Caller::Hook && is_switched_on(&loaded.policy) && try_here().is_ok();
    if arguments.confined || (!arguments.unconfined && confines_here()) {
        call.confining = sayso_domain::Confining::Offered;
    }
    let is_left = caller == Caller::Hook
        && session.check_in_host(slice::from_ref(&call), &HostFlow::default()).is_none();
    let decision = session.service().check(&call);
    let ignored = ignored_for_lack_of_trust(&loaded.policy, &call, &decision, &FsProbe);
    let diagnostics = [loaded.diagnostics.clone(), ignored].concat();
    output::report(&diagnostics);
    if arguments.json {
        let mut value = json::decision(&decision);
        value["diagnostics"] = json::diagnostics(&diagnostics);
        if caller == Caller::Hook {
            value["leftToHost"] = is_left.into();
        }
        output::print(&format!("{value}\n"))?;
    } else {
        output::print(&render(loaded.policy.command_of(&call), &decision))?;
        if is_left {
            output::print(
                "A hook says nothing about this call, so the agent's own permissions decide it.\n",
            )?;
        }
    }
    Ok(ExitCode::from(match decision.action() {
        Action::Allow => 0,
        Action::Deny => 1,
        Action::Ask => 3,
    }))
}
