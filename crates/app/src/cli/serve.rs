//! `serve`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use super::context::Context;

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    context: Context,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    crate::serve::run(arguments.context.builder()?)?;
    Ok(ExitCode::SUCCESS)
}
