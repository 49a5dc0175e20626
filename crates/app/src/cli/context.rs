//! The flags that every subcommand shares: where a call is made, and under which policy.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context as _, Result, bail};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sayso_adapters_fs::files::path_text;
use sayso_adapters_fs::policy::{GlobalPolicy, PolicyLoader, PolicyOptions, Preset};
use sayso_adapters_fs::sandbox::{after_outside_call, before_outside_call};
use sayso_adapters_fs::{Environment, Folders, find_root};

use crate::builder::SessionBuilder;

pub(super) static ENVIRONMENT: LazyLock<Environment> = LazyLock::new(Environment::of_process);

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Context")]
pub(super) struct Context {
    /// The folder that the call is made in [default: this one]
    #[arg(long, value_name = "DIR", global = true)]
    pub cwd: Option<PathBuf>,
    /// The agent whose files apply
    #[arg(long, value_name = "NAME", global = true)]
    pub agent: Option<String>,
    /// The session whose grants apply
    #[arg(long, value_name = "ID", global = true)]
    pub session: Option<String>,
    /// Trust the project's policy files for this run
    #[arg(long, global = true)]
    pub trust_project: bool,
    /// Use this file in place of the global policy
    #[arg(long, value_name = "FILE", conflicts_with = "preset", global = true)]
    pub config: Option<PathBuf>,
    /// Use this preset in place of the global policy
    #[arg(long, value_name = "NAME", value_parser = preset_parser(), global = true)]
    pub preset: Option<Preset>,
}

fn preset_parser() -> impl TypedValueParser<Value = Preset> {
    PossibleValuesParser::new(Preset::ALL.iter().map(|preset| preset.name()))
        .try_map(|name| Preset::named(&name).ok_or("no such preset"))
}

/// The user's folders, for a subcommand that cannot work without them.
pub(super) fn folders() -> Result<Folders> {
    Folders::discover(&ENVIRONMENT)
        .context("HOME is not set to an absolute path, so sayso's files cannot be found")
}

/// Makes a `change` that a person has asked for in `folder`. No keeper takes it for a confined server's.
pub(super) fn with_persons_leave<T>(folder: &Path, change: impl FnOnce() -> T) -> T {
    let Ok(Folders { state, .. }) = folders() else { return change() };
    let call = format!("sayso {}", std::process::id());
    before_outside_call(&state, &call, vec![path_text(folder)]);
    let result = change();
    after_outside_call(&state, &call);
    result
}

impl Context {
    pub(super) fn cwd(&self) -> Result<PathBuf> {
        let cwd = self.cwd.as_deref().unwrap_or(Path::new("."));
        // A folder that does not exist here is fine: recorded calls come from other machines.
        std::fs::canonicalize(cwd)
            .or_else(|_| std::path::absolute(cwd))
            .context("cannot tell the working folder")
    }

    pub(super) fn policy_options(&self) -> Result<PolicyOptions> {
        let mut options = self.policy_options_in(self.cwd()?, None)?;
        // Project policies then stack down to `cwd`, wherever a session of `serve` moves that.
        options.working_folder = None;
        Ok(options)
    }

    /// `root` is the project root if a host names one.
    pub(super) fn policy_options_in(&self, cwd: PathBuf, root: Option<PathBuf>) -> Result<PolicyOptions> {
        let folders = Folders::discover(&ENVIRONMENT);
        let root =
            root.unwrap_or_else(|| find_root(&cwd, folders.as_ref().map(|folders| folders.home.as_path())));
        let mut options = user_options(&ENVIRONMENT, cwd, root);
        options.trusts_project = self.trust_project;
        options.global = match (&self.config, self.preset) {
            (Some(file), _) => policy_file(file)?,
            (None, Some(preset)) => preset.into(),
            (None, None) => GlobalPolicy::Discovered,
        };
        Ok(options)
    }

    /// A builder with the user's files, stores and environment.
    pub(super) fn builder(&self) -> Result<SessionBuilder> {
        Ok(self.builder_with(self.policy_options()?))
    }

    pub(super) fn builder_with(&self, options: PolicyOptions) -> SessionBuilder {
        let mut builder = SessionBuilder::with_options(options, Some(ENVIRONMENT.clone()));
        (builder.id, builder.agent) = (self.session.clone(), self.agent.clone());
        builder
    }

    pub(super) fn loader(&self) -> Result<PolicyLoader> {
        Ok(PolicyLoader::new(self.policy_options()?))
    }
}

/// The policy files of the user who has `environment`, with the hosts' files and this program guarded.
pub(super) fn user_options(environment: &Environment, cwd: PathBuf, root: PathBuf) -> PolicyOptions {
    let mut options = PolicyOptions::new(root, Folders::discover(environment));
    options.working_folder = Some(cwd.clone());
    options.cwd = cwd;
    options.environment = environment.clone();
    crate::hosts::guard_files(&mut options, environment);
    options.guarded.extend(std::env::current_exe());
    options
}

/// A policy named on the command line. A pipe is read once.
pub(super) fn policy_file(file: &Path) -> Result<GlobalPolicy> {
    match std::fs::metadata(file).with_context(|| format!("cannot read the policy {}", file.display()))? {
        metadata if metadata.is_dir() => bail!("the policy {} is a folder, not a file", file.display()),
        metadata if metadata.is_file() => Ok(GlobalPolicy::File(std::path::absolute(file)?)),
        _ => {
            let mut content = Vec::new();
            let limit = sayso_domain::limits::MAX_POLICY_BYTES as u64 + 1;
            std::io::Read::read_to_end(
                &mut std::io::Read::take(fs_err::File::open(file)?, limit),
                &mut content,
            )?;
            Ok(GlobalPolicy::Text { label: file.display().to_string(), content })
        }
    }
}
