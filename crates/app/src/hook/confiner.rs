//! Confines a host's shell commands, by changing their text.

use std::path::Path;

use sayso_adapters_fs::Environment;
use sayso_adapters_fs::files::path_text;
use sayso_adapters_fs::policy::{GlobalPolicy, PolicyOptions};
use sayso_adapters_fs::sandbox::{self, SandboxError};
use sayso_authority::Session;
use sayso_domain::plan::Needs;
use sayso_domain::{Action, Confining, ToolCall, surface};
use serde_json::{Value, json};

use crate::builder::SessionBuilder;
use crate::confinement::{Launcher, explain_call, is_switched_on, plan, scope, wrapping};
use crate::hosts::User;
use crate::hosts::hook::{Payload, Wrapping};

/// The sandbox, as the hook for one payload has it.
pub(crate) struct Confiner<'a> {
    wrapping: &'a dyn Wrapping,
    payload: &'a Payload,
    options: PolicyOptions,
    environment: Environment,
    session: Option<String>,
    agent: Option<String>,
}

impl<'a> Confiner<'a> {
    pub(crate) fn new(wrapping: &'a dyn Wrapping, payload: &'a Payload, builder: &SessionBuilder) -> Self {
        Self {
            wrapping,
            payload,
            options: builder.options.clone(),
            environment: builder.environment.clone().unwrap_or_default(),
            session: builder.id.clone(),
            agent: builder.agent.clone(),
        }
    }

    fn user(&self) -> Option<User<'_>> {
        Some(User { folders: self.options.folders.as_ref()?, environment: &self.environment })
    }

    /// Marks the call as one that will be confined, if the policy, the host and the kernel all allow that.
    ///
    /// It fails if only the kernel does not.
    pub(crate) fn offer(&self, calls: &mut [ToolCall], session: &Session) -> Result<(), SandboxError> {
        let ([call], Some(user)) = (calls, self.user()) else { return Ok(()) };
        let is_wanted = call.tool == surface::BASH
            && is_switched_on(&session.service().policy().policy)
            && policy_flags(&self.options).is_some()
            && self.wrapping.can_wrap(self.payload, &self.options.root, user);
        if !is_wanted {
            return Ok(());
        }
        call.confining = Confining::Unavailable;
        let binary = std::env::current_exe().map_err(|error| SandboxError::Job(error.into()))?;
        sandbox::make_ready(&binary, &scope(user.folders, self.session.as_deref(), &self.options.root))?;
        let asks_to_leave = self.payload.argument("dangerouslyDisableSandbox") == true;
        call.confining = if asks_to_leave { Confining::AsksToLeave } else { Confining::Offered };
        Ok(())
    }

    /// The reply that has the call run confined. Without a `verdict` and its reason, the host's own check stays.
    pub(crate) fn reply(&self, needs: &Needs, verdict: Option<(Action, &str)>) -> Option<Value> {
        let mut input = self.payload.tool_input.clone();
        input["command"] = json!(self.wrapped(needs)?);
        Some(self.wrapping.reply(self.payload, input, verdict))
    }

    fn wrapped(&self, needs: &Needs) -> Option<String> {
        let user = self.user()?;
        let mut needs = needs.clone();
        self.wrapping.add_needs(&mut needs, self.payload, user);
        let mut flags = policy_flags(&self.options)?;
        flags.extend(self.session.as_ref().map(|session| format!("--session={session}")));
        flags.extend(self.agent.as_ref().map(|agent| format!("--agent={agent}")));
        let launcher = Launcher::new(&std::env::current_exe().ok()?, flags, &needs);
        Some(self.wrapping.wrap(self.payload.text("command").ok()??, &launcher, user))
    }

    /// When a session starts: the reply's part that tells the model what its commands will find different.
    pub(crate) fn briefing(&self, session: &Session) -> Option<Value> {
        let (policy, user) = (&session.service().policy().policy, self.user()?);
        if !is_switched_on(policy) || !self.wrapping.can_wrap(self.payload, &self.options.root, user) {
            return None;
        }
        let briefing = plan(policy, &Needs::default(), Some(user.folders)).briefing(policy)?;
        let binary = std::env::current_exe().ok()?;
        sandbox::make_ready(&binary, &scope(user.folders, self.session.as_deref(), &self.options.root))
            .ok()?;
        Some(json!({ "hookEventName": self.payload.hook_event_name, "additionalContext": briefing }))
    }

    /// After a confined call: what the sandbox refused, in words for the model, if it refused anything.
    pub(crate) fn note(&self, cwd: &Path, session: &Session) -> Option<String> {
        let command = wrapping::unwrap(self.payload.text("command").ok()??)?;
        let (output, has_failed) = self.wrapping.output(self.payload)?;
        let call = ToolCall::shell(command).in_folder(path_text(cwd));
        explain_call(call, &output, has_failed, session, self.options.folders.as_ref())
    }
}

/// The flags by which `sayso run` finds the policy that this hook has. One from a pipe cannot be found again.
fn policy_flags(options: &PolicyOptions) -> Option<Vec<String>> {
    let mut flags = vec![format!("--root={}", options.root.to_str()?)];
    flags.extend(options.trusts_project.then(|| "--trust-project".to_owned()));
    match &options.global {
        GlobalPolicy::Discovered => {}
        GlobalPolicy::File(file) => flags.push(format!("--config={}", file.to_str()?)),
        GlobalPolicy::Preset(preset) => flags.push(format!("--preset={preset}")),
        _ => return None,
    }
    Some(flags)
}
