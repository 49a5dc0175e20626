//! Starts the part that this process has in the sandbox.

use std::path::Path;
use std::process::ExitCode;

use super::roles::{Role, say};
use super::{CANNOT_CONFINE, JobSource, SandboxError, git, keeper, linux};

/// If this process was started as a part of the sandbox: plays that part. A binary's `main` must call it first.
pub fn play_role(source: &'static dyn JobSource) -> Option<ExitCode> {
    let started_as = std::env::args_os().next()?;
    let name = Path::new(&started_as).file_name()?.to_str()?;
    let played: Result<(), SandboxError> = match Role::named(name) {
        Some(Role::Keeper) => keeper::serve(source),
        Some(Role::Heir) => keeper::inherit(source),
        Some(Role::Founder) => linux::found(),
        Some(Role::Init) => linux::be_init(),
        Some(Role::Mender) => linux::mend(),
        None => return git::stand_in_for(name),
    };
    Some(played.map_or_else(
        |error| {
            say(&error.to_string());
            ExitCode::from(CANNOT_CONFINE)
        },
        |()| ExitCode::SUCCESS,
    ))
}
