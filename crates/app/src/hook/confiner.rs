//! Confines a host's shell commands, by changing their text.

use std::path::Path;

use sayso_adapters_fs::files::path_text;
use sayso_adapters_fs::policy::{GlobalPolicy, PolicyOptions};
use sayso_adapters_fs::{Environment, Folders};
use sayso_authority::Session;
use sayso_domain::plan::Needs;
use sayso_domain::{ToolCall, surface};
use serde_json::{Value, json};

use crate::builder::SessionBuilder;
use crate::confinement::{Launcher, explain_call, is_switched_on, try_here, wrapping};
use crate::hosts::User;
use crate::hosts::hook::{Payload, Wrapping};
use crate::wiring::stores;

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

    /// A session may be resumed where the sandbox does not work, so it tries again after each start.
    pub(crate) fn start_session(&self) {
        if let Some((folders, session)) = self.options.folders.as_ref().zip(self.session.as_ref()) {
            // A new session has no record.
            stores::trials(folders).forget(session).ok();
        }
    }

    /// Marks the call as one that will be confined, if the policy, the host and the kernel all allow that.
    pub(crate) fn offer(&self, calls: &mut [ToolCall], session: &Session) {
        let [call] = calls else { return };
        let Some(user) = self.user() else { return };
        call.is_confinable = call.tool == surface::BASH
            && is_switched_on(&session.service().policy().policy)
            && policy_flags(&self.options).is_some()
            && self.wrapping.can_wrap(self.payload, &self.options.root, user)
            && self.works_here(user.folders);
        if call.is_confinable && self.payload.argument("dangerouslyDisableSandbox") == true {
            call.input["unconfined"] = json!(true);
        }
    }

    fn works_here(&self, folders: &Folders) -> bool {
        let Some(session) = &self.session else { return try_here().is_ok() };
        let trials = stores::trials(folders);
        if trials.has(session) {
            return true;
        }
        let works = try_here().is_ok();
        if works {
            // Without the record, the next call only tries again.
            trials.record(session).ok();
        }
        works
    }

    /// The reply that has the call run confined. Without a `reason` to allow it, the host's own check stays.
    pub(crate) fn reply(&self, needs: &Needs, reason: Option<&str>) -> Value {
        let mut said = json!({ "hookEventName": self.payload.hook_event_name });
        let verdict = match self.wrapped(needs) {
            Some(command) => {
                said["updatedInput"] = self.payload.tool_input.clone();
                said["updatedInput"]["command"] = json!(command);
                reason.map(|reason| ("allow", reason))
            }
            None => Some(("deny", "sayso: Blocked: the command could not be put into the sandbox")),
        };
        if let Some((decision, reason)) = verdict {
            said["permissionDecision"] = json!(decision);
            said["permissionDecisionReason"] = json!(reason);
        }
        json!({ "hookSpecificOutput": said })
    }

    fn wrapped(&self, needs: &Needs) -> Option<String> {
        let user = self.user()?;
        let mut needs = needs.clone();
        self.wrapping.add_needs(&mut needs, user);
        let mut flags = policy_flags(&self.options)?;
        flags.extend(self.session.as_ref().map(|session| format!("--session={session}")));
        flags.extend(self.agent.as_ref().map(|agent| format!("--agent={agent}")));
        let launcher = Launcher::new(&std::env::current_exe().ok()?, flags, &needs);
        Some(self.wrapping.wrap(self.payload.text("command").ok()??, &launcher, user))
    }

    /// After a confined call: the reply that tells the model what the sandbox refused, if it refused anything.
    pub(crate) fn note(&self, cwd: &Path, session: &Session) -> Option<Value> {
        let command = wrapping::unwrap(self.payload.text("command").ok()??)?;
        let (output, has_failed) = self.wrapping.output(self.payload)?;
        let call = ToolCall::shell(command).in_folder(path_text(cwd));
        let policy = &session.service().policy().policy;
        let note = explain_call(call.clone(), &output, has_failed, policy, self.options.folders.as_ref())?;
        session.sandbox_refused(&call, &note);
        let event = &self.payload.hook_event_name;
        Some(json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": note } }))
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
