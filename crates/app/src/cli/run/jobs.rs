//! How a keeper finds the policy of each run.

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use sayso_adapters_fs::policy::{GlobalPolicy, PolicyLoader, PolicyOptions, Preset};
use sayso_adapters_fs::sandbox::{self, Job, JobSource, RunRequest, SandboxError};
use sayso_adapters_fs::{Environment, FsProbe};
use sayso_domain::plan::Needs;
use sayso_domain::{Policy, ToolCall};
use serde::{Deserialize, Serialize};

use crate::builder::SessionBuilder;
use crate::cli::context::{Context, user_options};
use crate::confinement::{self, SessionGate};

/// What the flags of `run` say about the policy. A keeper serves runs with different flags and variables.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum PolicyChoice {
    /// A running session listens at this address.
    Session(String),
    Files(Files),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Files {
    cwd: PathBuf,
    root: PathBuf,
    global: Global,
    trusts_project: bool,
    session: Option<String>,
    agent: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Global {
    Discovered,
    File(PathBuf),
    Preset(String),
    Text { label: String, content: Vec<u8> },
}

impl PolicyChoice {
    pub(super) fn files(options: PolicyOptions, context: &Context) -> Result<Self> {
        let global = match options.global {
            GlobalPolicy::Discovered => Global::Discovered,
            GlobalPolicy::File(file) => Global::File(file),
            GlobalPolicy::Preset(preset) => Global::Preset(preset.to_string()),
            GlobalPolicy::Text { label, content } => Global::Text { label, content },
            _ => bail!("this policy cannot be passed to the sandbox"),
        };
        let PolicyOptions { cwd, root, trusts_project, .. } = options;
        let (session, agent) = (context.session.clone(), context.agent.clone());
        Ok(Self::Files(Files { cwd, root, global, trusts_project, session, agent }))
    }
}

/// Makes each job from the policy that its request names.
pub(in crate::cli) struct Jobs;

impl JobSource for Jobs {
    fn job(&self, request: &RunRequest) -> Result<Job, SandboxError> {
        match PolicyChoice::deserialize(&request.policy).map_err(|error| SandboxError::Job(error.into()))? {
            PolicyChoice::Session(address) => sandbox::job_from(&address, request),
            PolicyChoice::Files(files) => {
                files.job(request).map_err(|error| SandboxError::Job(format!("{error:#}").into()))
            }
        }
    }
}

impl Files {
    fn job(self, request: &RunRequest) -> Result<Job> {
        let environment: Environment = request.variables.clone().into_iter().collect();
        let mut options = user_options(&environment, self.cwd, self.root);
        options.trusts_project = self.trusts_project;
        options.global = match self.global {
            Global::Discovered => GlobalPolicy::Discovered,
            Global::File(file) => GlobalPolicy::File(file),
            Global::Preset(name) => Preset::named(&name).context("no such preset")?.into(),
            Global::Text { label, content } => GlobalPolicy::Text { label, content },
        };
        let folders = options.folders.clone().ok_or(SandboxError::NoHome)?;
        let loaded = PolicyLoader::new(options.clone()).load(self.agent.as_deref());
        // A caller that says what its program does with git has judged the call already.
        let is_judged = request.needs.iter().any(|(name, _)| name == "git");
        let implied = if is_judged { Needs::default() } else { needs_of(&request.program, &loaded.policy)? };
        let mut builder = SessionBuilder::with_options(options, Some(environment));
        (builder.id, builder.agent) = (self.session, self.agent);
        let gate = SessionGate::new(|| builder.build());
        Ok(confinement::job(loaded, request.needs_with(implied)?, request.variables.clone(), &folders, gate)?)
    }
}

fn needs_of(program: &[String], policy: &Policy) -> Result<Needs> {
    let command = shlex::try_join(program.iter().map(String::as_str)).context("cannot read the command")?;
    Ok(Needs::of(&policy.decide(&ToolCall::shell(command), &FsProbe, &[]), policy, &FsProbe))
}
