//! `run`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use clap::{Args, FromArgMatches};
use sayso_adapters_fs::FsProbe;
use sayso_adapters_fs::files::path_text;
use sayso_adapters_fs::policy::PolicyLoader;
use sayso_adapters_fs::sandbox::{self, CANNOT_CONFINE, Job, SandboxError};
use sayso_domain::plan::{GitUse, Needs};
use sayso_domain::{Policy, ToolCall, printable};

use super::context::{Context, folders};
use super::output;
use crate::confinement::{self, SessionGate};

#[derive(Args)]
pub(super) struct Arguments {
    /// The program and its arguments, after `--`
    #[arg(value_name = "PROGRAM", required_unless_present = "try_only", trailing_var_arg = true)]
    program: Vec<OsString>,
    /// Whether the program runs git: none, reads or writes [default: what its command line shows]
    #[arg(long, value_name = "USE", value_parser = git_use)]
    git: Option<GitUse>,
    /// The program is known only to look, so no stand-in need hold a free name
    #[arg(long, hide = true)]
    only_looks: bool,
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

pub(super) fn run(arguments: &Arguments) -> ExitCode {
    let ran = if arguments.try_only {
        try_here()
    } else {
        let job = || arguments.job().map_err(|error| SandboxError::Job(format!("{error:#}").into()));
        sandbox::run(&arguments.program, job)
            .map_err(|error| anyhow::anyhow!("cannot confine the program: {error}"))
    };
    ran.unwrap_or_else(|error| {
        output::note(&format!("sayso: {}\n", printable(&error.to_string())));
        ExitCode::from(CANNOT_CONFINE)
    })
}

fn try_here() -> Result<ExitCode> {
    output::print(&format!("{}\n", serde_json::to_string(&sandbox::try_here()?)?))?;
    Ok(ExitCode::SUCCESS)
}

impl Arguments {
    /// The arguments, if they are a valid `run`. Each confined command starts so, and skips the whole parser.
    pub(super) fn plain() -> Option<Self> {
        let mut words = std::env::args_os().skip(1).peekable();
        words.peek().filter(|word| *word == "run")?;
        let matches = Self::augment_args(clap::Command::new("run")).try_get_matches_from(words).ok()?;
        Self::from_arg_matches(&matches).ok()
    }

    fn job(&self) -> Result<Job> {
        if let Some(address) = &self.from {
            return Ok(sandbox::job_from(address, self.with_stated(Needs::default())?)?);
        }
        let context = &self.context;
        let cwd = context.cwd()?;
        let root = self.root.as_ref().map(fs_err::canonicalize).transpose()?;
        let options = context.policy_options_in(cwd.clone(), root)?;
        let loaded = PolicyLoader::new(options.clone()).load(context.agent.as_deref());
        let implied = match self.git {
            Some(_) => Needs::default(),
            None => self.needs_of_command_line(&loaded.policy)?,
        };
        let needs = self.with_stated(implied)?;
        let builder = context.builder_with(options);
        let gate = Arc::new(SessionGate::new(|| builder.build()));
        let session = context.session.as_deref();
        let mut job = confinement::job(&loaded, &needs, sandbox::variables(), &folders()?, session, gate)?;
        job.cwd = Some(cwd);
        Ok(job)
    }

    /// Adds what the flags say, and the program itself if it is given by its path.
    fn with_stated(&self, mut needs: Needs) -> Result<Needs> {
        needs.git = self.git.unwrap_or(needs.git);
        // Nothing has judged this command line, so its redirects may name anything.
        needs.only_looks = self.only_looks;
        let absolute = |path: &Path| std::path::absolute(path).map(|path| path_text(&path));
        let by_path = self.program.first().map(Path::new).filter(|program| program.components().count() > 1);
        for path in self.read.iter().map(PathBuf::as_path).chain(by_path) {
            needs.read.push(absolute(path)?);
        }
        for path in &self.write {
            needs.write.push(absolute(path)?);
        }
        Ok(needs)
    }

    fn needs_of_command_line(&self, policy: &Policy) -> Result<Needs> {
        let words: Vec<_> = self.program.iter().map(|word| word.to_string_lossy()).collect();
        let command = shlex::try_join(words.iter().map(AsRef::as_ref)).context("cannot read the command")?;
        let decision = policy.decide(&ToolCall::shell(command), &FsProbe, &[]);
        Ok(Needs::of(&decision, policy, &FsProbe))
    }
}
