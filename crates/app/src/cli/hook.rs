//! `hook`. Every failure ends in exit status 2 with a message, the one form that blocks the call in all hosts.

use std::ffi::OsString;
use std::io::Read;
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;

use anyhow::{Context as _, Result, anyhow, ensure};
use clap::Args;
use sayso_adapters_fs::condense;
use sayso_adapters_fs::files::open_text;
use sayso_adapters_fs::policy::GlobalPolicy;
use sayso_domain::limits::MAX_PAYLOAD_BYTES;

use super::context::{Context, ENVIRONMENT};
use super::host::Hooked;
use super::output;
use crate::hook::answer;
use crate::hosts::HOSTS;
use crate::hosts::hook::Event;
use crate::setup::ensure_own_folders;

#[derive(Args)]
pub(super) struct Arguments {
    /// The host that sends the payload
    #[arg(value_parser = Hooked::parser())]
    host: Hooked,
    #[command(flatten)]
    context: Context,
}

impl Arguments {
    /// The arguments if they are just `hook HOST`. That runs before every tool call, so it skips building the parser.
    pub(super) fn plain() -> Option<Self> {
        let [_, subcommand, host] = <[OsString; 3]>::try_from(Vec::from_iter(std::env::args_os())).ok()?;
        let host = Hooked::named(host.to_str()?)?;
        (subcommand == "hook").then(|| Self { host, context: Context::default() })
    }
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    // A host whose own timeout ends first would run the call. The signal ends this process, and the
    // command that `init` writes turns that into a block.
    #[cfg(unix)]
    nix::unistd::alarm::set(arguments.host.protocol.deadline().as_secs().try_into()?);
    let replied = std::panic::catch_unwind(AssertUnwindSafe(|| reply(arguments)))
        .unwrap_or_else(|_| Err(anyhow!("an internal error")));
    // Without its cause attached, a broken pipe cannot pass for success.
    replied.map_err(|error| anyhow!("the call is blocked: {error:#}"))
}

fn reply(arguments: &Arguments) -> Result<ExitCode> {
    let mut bytes = Vec::with_capacity(4 << 10);
    open_text(std::io::stdin().lock())
        .take(MAX_PAYLOAD_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .context("cannot read the payload")?;
    ensure!(
        bytes.len() <= MAX_PAYLOAD_BYTES,
        "the payload is over the limit of {} MiB",
        MAX_PAYLOAD_BYTES >> 20
    );
    let host = arguments.host.protocol;
    let text = std::str::from_utf8(&bytes).context("the payload is not valid")?;
    let payload = host.payload(condense(text)?.as_bytes()).context("the payload is not valid")?;
    let name = arguments.host.name;
    let borrowed = HOSTS
        .iter()
        .find_map(|other| Some((other.name(), other.borrowed_hook(name, &payload, &ENVIRONMENT)?)));
    let (name, host) = borrowed.unwrap_or((name, host));
    let is_tool_event = matches!(host.event(&payload), Event::BeforeTool | Event::PermissionRequest);
    ensure!(!is_tool_event || payload.tool_name.is_some(), "the payload names no tool");

    let context = &arguments.context;
    let cwd = Context { cwd: payload.cwd.clone().or(context.cwd.clone()), ..Context::default() }.cwd()?;
    let root = match host.root(&payload, &ENVIRONMENT) {
        Some(root) if root != cwd => Some(Context { cwd: Some(root), ..Context::default() }.cwd()?),
        same => same,
    };
    let mut options = context.policy_options_in(cwd.clone(), root)?;
    if matches!(options.global, GlobalPolicy::Discovered) {
        ensure_own_folders(&ENVIRONMENT, &options.root)?;
    }
    // A call that runs elsewhere enters that folder, which is judged like any other.
    options.cwd.clone_from(&options.root);
    let mut builder = context.builder_with(options);
    builder.host.name = Some(name.to_owned());
    if let Some(reply) = answer(host, &payload, &cwd, builder)? {
        output::print(&format!("{reply}\n"))?;
    }
    Ok(ExitCode::SUCCESS)
}
