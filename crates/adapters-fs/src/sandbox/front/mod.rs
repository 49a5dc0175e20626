//! The process that the caller sees. It stands for the program: signals go in, and the exit status comes out.

mod child;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ExitCode, ExitStatus};

use nix::sys::signal::Signal;
use serde::de::DeserializeOwned;

use self::child::relayed_signals;
use super::channel::Channel;
use super::error::During;
use super::keeper::{self, Ending, Orders, Request};
use super::linux::{self, Group};
use super::roles::say;
use super::{Enforcement, RunRequest, SandboxError, Scope};

const NOT_FOUND: u8 = 127;
const NOT_RUNNABLE: u8 = 126;

/// Runs `program` confined, and returns its exit status. It never runs the program in any other way.
///
/// This process must have one thread, and is itself confined afterwards.
pub fn run(scope: &Scope, request: RunRequest, program: &[OsString]) -> Result<ExitCode, SandboxError> {
    let cwd = std::env::current_dir().during("tell the working folder")?;
    let group = Group::for_this_process();
    let (keeper, entrance) = keeper::ask_starting::<()>(scope, &Request::Run(request))?;
    // Each step here overlaps with one of the keeper's.
    let joined = linux::Joined::through(entrance.descriptors)?;
    let Orders { layout } = hear(&keeper)?;
    let cell = joined.build(&layout)?;
    keeper.send(&(), &cell.descriptors()).during("hand the run to the keeper")?;
    drop(cell);
    std::env::set_current_dir(&cwd).during(format_args!("enter {} in the sandbox", cwd.display()))?;
    linux::restrict(&layout, group)?;
    hear::<()>(&keeper)?;

    let Some(name) = program.first() else { return Ok(ExitCode::SUCCESS) };
    let status = match child::start(program, &layout, group) {
        Ok(pid) => child::follow(pid, group).during("follow the confined program")?,
        Err(error) => {
            say(&format!("cannot run {} in the sandbox: {error}", Path::new(name).display()));
            let code = if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { NOT_RUNNABLE };
            ExitStatus::from_raw(i32::from(code) << 8)
        }
    };
    Ok(finish(&keeper, status))
}

fn hear<T: DeserializeOwned>(keeper: &Channel) -> Result<T, SandboxError> {
    let heard = keeper.receive::<Result<T, String>>().during("hear from the keeper")?;
    let heard = heard.ok_or_else(|| SandboxError::Job("the sandbox's keeper has ended".into()))?;
    heard.message.map_err(|why| SandboxError::Job(why.into()))
}

/// What the kernel enforces here. With a `scope`, its keeper is asked, and stays for the runs to come.
pub fn try_here(scope: Option<&Scope>) -> Result<Enforcement, SandboxError> {
    match scope {
        Some(scope) => Ok(keeper::ask_starting(scope, &Request::Greet)?.1.message),
        None => Ok(linux::Namespaces::found()?.1),
    }
}

/// Waits for the keeper's check of the protected files, and passes on what it says.
fn finish(keeper: &Channel, status: ExitStatus) -> ExitCode {
    let ending = keeper.send(&(), &[]).and_then(|()| keeper.receive::<Ending>()).ok().flatten();
    let ending = ending.map_or_else(
        || Ending {
            notes: vec!["the sandbox's keeper has ended, and all that it confined".to_owned()],
            fails: true,
        },
        |received| received.message,
    );
    ending.notes.iter().for_each(|note| say(note));
    match (status.code(), status.signal()) {
        (Some(0), _) if ending.fails => ExitCode::FAILURE,
        (_, Some(signal)) => die_of(signal),
        (code, None) => {
            code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from)
        }
    }
}

/// Ends by the same signal where that leaves no core dump, and else with the status that a shell would give.
fn die_of(number: i32) -> ExitCode {
    use Signal::{SIGALRM, SIGHUP, SIGINT, SIGKILL, SIGTERM, SIGUSR1, SIGUSR2};
    if let Ok(signal @ (SIGALRM | SIGHUP | SIGINT | SIGKILL | SIGTERM | SIGUSR1 | SIGUSR2)) =
        number.try_into()
    {
        // If the signal is ignored here, the status below says the same.
        let _ = nix::sys::signal::raise(signal).and_then(|()| relayed_signals().thread_unblock());
    }
    ExitCode::from(u8::try_from(128 + number).unwrap_or(u8::MAX))
}
