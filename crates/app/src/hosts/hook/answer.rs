//! The answer to each event.

use std::mem::ManuallyDrop;
use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;
use futures::executor::block_on;
use sayso_adapters_fs::Folders;
use sayso_authority::{Ask, Authorizer, Outcome, Resolution, Ruling, Session};
use sayso_domain::{Action, Decision, Policy, Rule, ToolCall, printable};
use serde_json::Value;

use super::payload::{BadCall, Payload};
use super::protocol::{Event, Protocol};
use super::start::missing_policy;
use super::steps;
use crate::{BuildError, SessionBuilder};

/// An ask times out, with its reason, this long before the hook's own deadline.
const TIME_TO_REPLY: Duration = Duration::from_secs(10);

/// Starts the id of a session that lasts for one call.
pub(crate) const PASSING_SESSION: &str = "sayso-gate-";

struct HostPrompt;

#[async_trait]
impl Authorizer for HostPrompt {
    async fn authorize(&self, _ask: &Ask) -> Ruling {
        Ruling::LeftToHost
    }
}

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
    let agent = builder.agent.clone();
    let is_starting = host.event(payload) == Event::SessionStart;
    let no_policy = is_starting.then(|| missing_policy(&builder.options, agent.as_deref())).flatten();
    builder.host.longest_wait = host.deadline().saturating_sub(TIME_TO_REPLY);
    // The process ends after this reply, so taking the policy apart again would only delay the host.
    let session =
        ManuallyDrop::new(if host.prompts() { builder.authorizer(HostPrompt) } else { builder }.build()?);
    Ok(match host.event(payload) {
        Event::SessionStart => {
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
            session.shutdown();
            None
        }
        Event::BeforeTool => before_tool(host, payload, cwd, &session, folders.as_ref()),
        Event::PermissionRequest => permission_request(host, payload, cwd, &session, agent),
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

/// Whether a host with a permission flow of its own decides the call in sayso's place.
pub(crate) fn is_left_to_host(is_bookkeeping: bool, policy: &Policy, decision: &Decision) -> bool {
    let has_no_say = decision.action() != Action::Deny && (decision.asks_by_default() || decision.defers());
    (is_bookkeeping && only_fallback_speaks(decision)) || (has_no_say && policy.is_valid())
}

/// Whether no rule was written for the tool.
fn only_fallback_speaks(decision: &Decision) -> bool {
    decision.findings().iter().all(|finding| finding.rule().is_some_and(Rule::is_fallback))
}

/// Answers from the rules and grants alone. Nobody is asked, and nothing is logged.
fn permission_request(
    host: &dyn Protocol,
    payload: &Payload,
    cwd: &Path,
    session: &Session,
    agent: Option<String>,
) -> Option<Value> {
    let decision = calls(host, payload, cwd).map_or_else(
        |why| Decision::refusal(why.to_string()),
        |calls| session.service().check_as(agent, &calls),
    );
    let is_bookkeeping = host.bookkeeping().contains(&payload.tool());
    if is_left_to_host(is_bookkeeping, &session.service().policy().policy, &decision) {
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
) -> Option<Value> {
    let calls = match calls(host, payload, cwd) {
        Ok(calls) => calls,
        Err(why) => {
            return host.reply(
                payload,
                Action::Deny,
                &format!("sayso: Blocked: {}", printable(&why.to_string())),
            );
        }
    };
    let bookkeeping = host.bookkeeping().contains(&payload.tool());
    let abstains = |policy: &Policy, decision: &Decision| {
        is_left_to_host(bookkeeping, policy, decision)
            || folders.is_some_and(|folders| steps::take_answer(payload, decision, folders))
    };
    let outcome = block_on(session.gate_handler().tool_calls_unless(&calls, &abstains))?;
    if let Some(folders) = folders {
        steps::pass_on_answer(payload, &calls, &outcome, folders);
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
    let Some(ask) = outcome.ask().filter(|_| is_open) else { return String::new() };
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
