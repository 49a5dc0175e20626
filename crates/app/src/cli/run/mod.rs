//! `run`.

mod jobs;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use clap::{Args, FromArgMatches};
pub(super) use jobs::Jobs;
use sayso_adapters_fs::files::path_text;
use sayso_adapters_fs::policy::PolicyOptions;
use sayso_adapters_fs::sandbox::{self, CANNOT_CONFINE, RunRequest, Scope};
use sayso_domain::plan::GitUse;
use sayso_domain::printable;

use self::jobs::PolicyChoice;
use super::context::{Context, folders};
use super::output;
use crate::confinement;

#[derive(Args)]
pub(super) struct Arguments {
    /// The program and its arguments, after `--`
    #[arg(value_name = "PROGRAM", required_unless_present = "try_only", trailing_var_arg = true)]
    program: Vec<OsString>,
    /// Whether the program runs git: none, reads or writes [default: what its command line shows]
    #[arg(long, value_name = "USE", value_parser = git_use)]
    git: Option<GitUse>,
    /// One more thing that its call was allowed
    #[arg(long, value_name = "NAME=VALUE", value_parser = need, hide = true)]
    need: Vec<(String, String)>,
    /// Open this file or folder too, for reading
    #[arg(long, value_name = "PATH")]
    read: Vec<PathBuf>,
    /// Open this file or folder too, for reading and writing
    #[arg(long, value_name = "PATH")]
    write: Vec<PathBuf>,
    /// The project root [default: found from the working folder]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Take the plan from the running session that listens here, and put hosts to it
    #[arg(long, value_name = "ADDRESS", hide = true)]
    from: Option<String>,
    /// Run nothing: find out whether confinement works here, and print what the kernel offers as JSON
    #[arg(long = "try", conflicts_with = "program")]
    try_only: bool,
    #[command(flatten)]
    context: Context,
}

fn git_use(word: &str) -> Result<GitUse> {
    GitUse::from_word(word).context("write none, reads or writes")
}

fn need(word: &str) -> Result<(String, String)> {
    let (name, value) = word.split_once('=').context("write NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

pub(super) fn run(arguments: &Arguments) -> ExitCode {
    let ran = match arguments.try_only {
        true => arguments.try_here(),
        false => arguments.run().map_err(|error| anyhow::anyhow!("cannot confine the program: {error:#}")),
    };
    ran.unwrap_or_else(|error| {
        output::note(&format!("sayso: {}\n", printable(&error.to_string())));
        ExitCode::from(CANNOT_CONFINE)
    })
}

impl Arguments {
    /// The arguments, if they are a valid `run`. Each confined command starts so, and skips the whole parser.
    pub(super) fn plain() -> Option<Self> {
        let mut words = std::env::args_os().skip(1).peekable();
        words.peek().filter(|word| *word == "run")?;
        let matches = Self::augment_args(clap::Command::new("run")).try_get_matches_from(words).ok()?;
        Self::from_arg_matches(&matches).ok()
    }

    fn options_and_scope(&self) -> Result<(PolicyOptions, Scope)> {
        let root = self.root.as_ref().map(fs_err::canonicalize).transpose()?;
        let options = self.context.policy_options_in(self.context.cwd()?, root)?;
        let scope = confinement::scope(&folders()?, self.context.session.as_deref(), &options.root);
        Ok((options, scope))
    }

    /// With a session, its keeper is started too.
    fn try_here(&self) -> Result<ExitCode> {
        let scope = self.context.session.as_ref().map(|_| self.options_and_scope()).transpose()?;
        let enforcement = sandbox::try_here(scope.as_ref().map(|(_, scope)| scope)).map_err(plain)?;
        output::print(&format!("{}\n", serde_json::to_string(&enforcement)?))?;
        Ok(ExitCode::SUCCESS)
    }

    fn run(&self) -> Result<ExitCode> {
        let (options, scope) = self.options_and_scope()?;
        if let Some(cwd) = &self.context.cwd {
            std::env::set_current_dir(cwd).with_context(|| format!("cannot enter {}", cwd.display()))?;
        }
        let policy = match &self.from {
            Some(address) => PolicyChoice::Session(address.clone()),
            None => PolicyChoice::files(options, &self.context)?,
        };
        let request = RunRequest {
            policy: serde_json::to_value(policy)?,
            needs: self.stated_needs()?,
            program: self.program.iter().map(|word| word.to_string_lossy().into_owned()).collect(),
            variables: sandbox::variables(),
        };
        sandbox::run(&scope, request, &self.program).map_err(plain)
    }

    /// What the flags say, and the program itself if it is given by its path.
    fn stated_needs(&self) -> Result<Vec<(String, String)>> {
        let mut needs = self.need.clone();
        needs.extend(self.git.map(|git| ("git".to_owned(), git.as_str().to_owned())));
        let by_path = self.program.first().map(Path::new).filter(|program| program.components().count() > 1);
        let reads = self.read.iter().map(PathBuf::as_path).chain(by_path).map(|path| ("read", path));
        for (name, path) in reads.chain(self.write.iter().map(|path| ("write", path.as_path()))) {
            needs.push((name.to_owned(), path_text(&std::path::absolute(path)?)));
        }
        Ok(needs)
    }
}

/// Its text names its cause already.
fn plain(error: sandbox::SandboxError) -> anyhow::Error {
    anyhow::anyhow!("{error}")
}
