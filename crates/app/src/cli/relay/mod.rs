//! `relay`.

#[cfg(feature = "nats")]
mod nats;
#[cfg(feature = "ntfy")]
mod ntfy;
mod serving;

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
    #[cfg(feature = "ntfy")]
    Ntfy(ntfy::Arguments),
    /// Put this machine's asks to `sayso inbox --nats` on any machine, through a NATS server
    #[cfg(feature = "nats")]
    Nats(nats::Arguments),
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    match &arguments.server {
        #[cfg(feature = "ntfy")]
        Server::Ntfy(arguments) => ntfy::run(arguments),
        #[cfg(feature = "nats")]
        Server::Nats(arguments) => nats::run(arguments),
    }
}
