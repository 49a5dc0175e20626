//! The command line. Each subcommand is a module with its arguments and a `run`.

mod approve;
mod batch;
#[cfg(unix)]
mod changes;
mod check;
mod context;
mod doctor;
mod gate;
mod grants;
mod help;
mod hook;
mod host;
mod inbox;
mod init;
#[cfg(feature = "nats")]
mod nats;
mod output;
mod reference;
#[cfg(any(feature = "nats", feature = "ntfy"))]
mod relay;
mod run;
mod serve;
mod show;
mod stop;
mod trust;
mod workbench;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use sayso_domain::printable;

/// The exit status for bad usage, and for any failure that is not a verdict.
const FAILURE: u8 = 2;

/// Decides whether a coding agent's tool call may run: allow, ask or deny.
#[derive(Parser)]
#[command(name = "sayso", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Decide a call, without prompting, logging or running it (exit 0 allow, 1 deny, 3 ask)
    Check(check::CheckArguments),
    /// Decide a call, and draw each part with its rule, file and line
    Explain(check::ExplainArguments),
    /// Decide a call, get any ask answered, and log it (exit 0 allowed, 1 refused)
    Gate(gate::Arguments),
    /// Run a program confined to what the policy allows (exit with its status, or 125 if it cannot be confined)
    Run(run::Arguments),
    /// End or list the confined processes that are still running
    Stop(stop::Arguments),
    /// List what each call changed in this project, or show one change as a diff
    #[cfg(unix)]
    Changes(changes::list::Arguments),
    /// Put back what a call changed (exit 1 if something was left)
    #[cfg(unix)]
    Undo(changes::undo::Arguments),
    /// Answer the asks of running agents
    Inbox(inbox::Arguments),
    /// Pass this machine's asks on, to be answered elsewhere
    #[cfg(any(feature = "nats", feature = "ntfy"))]
    Relay(relay::Arguments),
    /// Grant a recent ask, so that a retry passes
    Approve(approve::Arguments),
    /// List or revoke remembered answers
    Grants(grants::Arguments),
    /// Answer one hook payload of a host
    Hook(hook::Arguments),
    /// Speak JSON-RPC on standard input and output, for the Pi extension and agents in other languages
    Serve(serve::Arguments),
    /// Write a first policy, and put sayso in front of a host
    Init(init::Arguments),
    /// Check the policy and each host's set-up (exit 1 if something needs fixing)
    Doctor(doctor::Arguments),
    /// List the rules that apply here
    Show(show::Arguments),
    /// Trust this project's policy files as they are now
    Trust(trust::Arguments),
    /// Rank the rules that would have saved the most prompts, and add them
    Suggest(workbench::suggest::Arguments),
    /// Say what an edit changes in effect (exit 1 if it loosens anything)
    Diff(workbench::diff::Arguments),
    /// Find rules that do not do what they seem to (exit 1 if there are any)
    Lint(workbench::lint::Arguments),
    /// Run a file of expected decisions (exit 1 if one fails)
    Test(workbench::test::Arguments),
    /// Show recent decisions, or chart the causes of prompts
    Log(workbench::log::Arguments),
    /// Print a policy made from another agent's rules
    Import(workbench::import::Arguments),
    /// Print the JSON schema of a policy file
    Schema,
    /// Print a shell's completion script
    Completions(reference::CompletionArguments),
    /// Write the man pages into a folder
    Man(reference::ManArguments),
}

/// Parses this process's arguments, and exits if they are wrong or ask for help.
fn parse() -> Command {
    let mut matches = help::grouped(Cli::command()).get_matches();
    Cli::from_arg_matches_mut(&mut matches).unwrap_or_else(|error| error.exit()).command
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    if let Some(status) = sayso_adapters_fs::sandbox::play_role(&run::Jobs) {
        return status;
    }
    let hook = hook::Arguments::plain().map(Command::Hook);
    let result = match hook.or_else(|| run::Arguments::plain().map(Command::Run)).unwrap_or_else(parse) {
        Command::Check(arguments) => check::check(&arguments),
        Command::Explain(arguments) => check::explain(&arguments),
        Command::Gate(arguments) => gate::run(&arguments),
        Command::Run(arguments) => Ok(run::run(&arguments)),
        #[cfg(unix)]
        Command::Changes(arguments) => changes::list::run(&arguments),
        #[cfg(unix)]
        Command::Undo(arguments) => changes::undo::run(&arguments),
        Command::Stop(arguments) => stop::run(&arguments),
        Command::Inbox(arguments) => inbox::run(&arguments),
        #[cfg(any(feature = "nats", feature = "ntfy"))]
        Command::Relay(arguments) => relay::run(&arguments),
        Command::Approve(arguments) => approve::run(&arguments),
        Command::Grants(arguments) => grants::run(&arguments),
        Command::Hook(arguments) => hook::run(&arguments),
        Command::Serve(arguments) => serve::run(&arguments),
        Command::Init(arguments) => init::run(&arguments),
        Command::Doctor(arguments) => doctor::run(&arguments),
        Command::Show(arguments) => show::run(&arguments),
        Command::Trust(arguments) => trust::run(&arguments),
        Command::Suggest(arguments) => workbench::suggest::run(&arguments),
        Command::Diff(arguments) => workbench::diff::run(&arguments),
        Command::Lint(arguments) => workbench::lint::run(&arguments),
        Command::Test(arguments) => workbench::test::run(&arguments),
        Command::Log(arguments) => workbench::log::run(&arguments),
        Command::Import(arguments) => workbench::import::run(&arguments),
        Command::Schema => reference::schema(),
        Command::Completions(arguments) => reference::completions(&arguments),
        Command::Man(arguments) => reference::man(&arguments),
    };
    result.unwrap_or_else(|error| {
        if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        // There is nowhere left to report a failure to write this.
        let _ = writeln!(std::io::stderr(), "sayso: {}", printable(&format!("{error:#}")));
        ExitCode::from(FAILURE)
    })
}
