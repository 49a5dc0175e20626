//! The answer to each event.

use std::mem::ManuallyDrop;
use std::path::Path;
use std::time::Duration;

use futures::executor::block_on;
use sayso_adapters_fs::{Environment, Folders};
use sayso_authority::{HostFlow, Outcome, Resolution, Session};
use sayso_domain::{Action, Decision, Policy, ToolCall, printable};
use serde_json::Value;

use super::mode::Mode;
use super::payload::{BadCall, Payload};
use super::protocol::{Event, Protocol};
use super::start::missing_policy;
use super::{steps, working_files};
use crate::confinement::Confiner;
use crate::hosts::User;
use crate::{BuildError, SessionBuilder};

/// An ask times out, with its reason, this long before the hook's own deadline.
const TIME_TO_REPLY: Duration = Duration::from_secs(10);

/// Starts the id of a session that lasts for one call.
pub(crate) const PASSING_SESSION: &str = "sayso-gate-";

/// The reply to `payload`, which was sent from the folder `cwd`.
pub(crate) fn answer(
    host: &dyn Protocol,
    payload: &Payload,
    cwd: &Path,
    mut builder: SessionBuilder,
) -> Result<Option<Value>, BuildError> {
    let folders = builder.options.folders.clone();
    builder.id = builder.id.or_else(|| payload.session_id.clone());
    builder.agent = payload.agent_type.clone().or(builder.agent);
    let is_starting = host.event(payload) == Event::SessionStart;
    let no_policy = is_starting.then(|| missing_policy(&builder.options, builder.agent.as_deref())).flatten();
    builder.host.longest_wait = host.deadline().saturating_sub(TIME_TO_REPLY);
    builder.host.flow = Some(flow(host, payload));
    let confiner = host.wrapping().map(|wrapping| Confiner::new(wrapping, payload, &builder));
    // The process ends after this reply, so taking the policy apart again would only delay the host.
    let session = ManuallyDrop::new(builder.build()?);
    Ok(match host.event(payload) {
        Event::SessionStart => {
            confiner.iter().for_each(Confiner::start_session);
            let failure = folders
                .and_then(|folders| host.start(payload, &folders).err())
                .map(|error| error.to_string());
            let notices: Vec<String> = session
                .lifecycle_handler()
                .reload()
                .iter()
                .map(ToString::to_string)
                .chain(no_policy)
                .chain(failure)
                .collect();
            (!notices.is_empty()).then(|| host.notice(&format!("sayso: {}", printable(&notices.join("; ")))))
        }
        Event::SessionEnd => {
            block_on(session.lifecycle_handler().end());
            None
        }
        Event::BeforeTool => before_tool(host, payload, cwd, &session, folders.as_ref(), confiner.as_ref()),
        Event::PermissionRequest => permission_request(host, payload, cwd, &session, folders.as_ref()),
        Event::AfterTool => confiner.and_then(|confiner| confiner.note(cwd, &session)),
        Event::Other => None,
    })
}

fn calls(host: &dyn Protocol, payload: &Payload, cwd: &Path) -> Result<Vec<ToolCall>, BadCall> {
    let mut calls = host.calls(payload, cwd)?;
    for call in &mut calls {
        call.cwd.get_or_insert_with(|| sayso_adapters_fs::files::path_text(cwd));
        call.host_name.clone_from(&payload.tool_name);
    }
    Ok(calls)
}

fn flow(host: &dyn Protocol, payload: &Payload) -> HostFlow {
    let mut flow = HostFlow::default();
    flow.prompts = host.prompts();
    flow.accepts_edits = matches!(host.mode(payload), Mode::AcceptsEdits { .. });
    if host.bookkeeping().contains(&payload.tool()) {
        flow.bookkeeping.push(payload.tool().to_owned());
    }
    flow
}

/// Whether the host's mode or its own files make it the better judge of a call that [`flow`] does not take.
fn host_knows_better(
    host: &dyn Protocol,
    payload: &Payload,
    folders: Option<&Folders>,
    policy: &Policy,
    decision: &Decision,
) -> bool {
    let find = || match folders {
        Some(folders) => {
            host.working_files(payload, User { folders, environment: &Environment::of_process() })
        }
        None => Vec::new(),
    };
    host.mode(payload).keeps_its_check(decision)
        || (policy.is_valid() && working_files::are_all_that_asks(decision, find))
}

/// Answers from the rules and grants alone. Nobody is asked, and nothing is logged.
fn permission_request(
    host: &dyn Protocol,
    payload: &Payload,
    cwd: &Path,
    session: &Session,
    folders: Option<&Folders>,
) -> Option<Value> {
    let decision = match calls(host, payload, cwd) {
        Ok(calls) => session.gate_handler().check_for_host(&calls)?,
        Err(why) => Decision::refusal(why.to_string()),
    };
    if host_knows_better(host, payload, folders, &session.service().policy().policy, &decision) {
        return None;
    }
    let refusal = format!("sayso: Denied by policy: {}", printable(&decision.summary()));
    host.reply_to_request(payload, decision.action(), &refusal)
}

fn before_tool(
    host: &dyn Protocol,
    payload: &Payload,
    cwd: &Path,
    session: &Session,
    folders: Option<&Folders>,
    confiner: Option<&Confiner<'_>>,
) -> Option<Value> {
    let mut calls = match calls(host, payload, cwd) {
        Ok(calls) => calls,
        Err(why) => {
            return host.reply(
                payload,
                Action::Deny,
                &format!("sayso: Blocked: {}", printable(&why.to_string())),
            );
        }
    };
    if let Some(confiner) = confiner {
        confiner.offer(&mut calls, session);
    }
    let abstains = |policy: &Policy, decision: &Decision| {
        // Silence would let it run outside the sandbox.
        if decision.confinement().is_some() {
            return false;
        }
        host_knows_better(host, payload, folders, policy, decision)
            || folders.is_some_and(|folders| steps::take_answer(payload, decision, folders))
    };
    let outcome = block_on(session.gate_handler().tool_calls_unless(&calls, &abstains))?;
    if let Some(folders) = folders {
        steps::pass_on_answer(payload, &calls, &outcome, folders);
    }
    if let Some((confiner, needs)) = confiner.zip(outcome.decision().confinement()) {
        let reason = format!("sayso: {}", outcome.reason());
        // A host with no prompt of its own has no check to keep.
        let is_said = !host.prompts() || !host.mode(payload).keeps_its_check(outcome.decision());
        return Some(confiner.reply(needs, is_said.then_some(&reason)));
    }
    let action = match outcome.resolution() {
        Resolution::LeftToHost => Action::Ask,
        resolution if resolution.allows() => Action::Allow,
        _ => Action::Deny,
    };
    host.reply(payload, action, &format!("sayso: {}{}", outcome.reason(), approval_hint(&outcome)))
}

/// How a person can grant an ask that is still open. Hosts' own prompts offer no "always".
pub(crate) fn approval_hint(outcome: &Outcome) -> String {
    let is_open = matches!(
        outcome.resolution(),
        Resolution::LeftToHost | Resolution::Unavailable | Resolution::TimedOut
    );
    let ask = match outcome.ask() {
        Some(ask) if is_open && outcome.is_kept() => ask,
        _ => return String::new(),
    };
    let once =
        format!(". To allow a retry, the user can run in their own terminal: sayso approve {}", ask.id);
    let grants: Vec<String> =
        ask.grants.iter().take(5).map(|grant| format!("{:.200}", grant.to_string())).collect();
    if grants.is_empty() {
        once
    } else {
        let session = if ask.requester.session.starts_with(PASSING_SESSION) { "" } else { "session, " };
        format!("{once} (add --for {session}project or always to remember {})", printable(&grants.join(", ")))
    }
}
