//! `relay`.

mod ntfy;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Subcommand};

#[derive(Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    server: Server,
}

#[derive(Subcommand)]
enum Server {
    /// Put this machine's asks to a phone, through an ntfy server
    Ntfy(ntfy::Arguments),
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    match &arguments.server {
        Server::Ntfy(arguments) => ntfy::run(arguments),
    }
}
