//! The answer to each event.

use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use futures::executor::block_on;
use sayso_adapters_fs::{Environment, Folders};
use sayso_authority::{HostFlow, Outcome, Resolution, Session, WorkingFiles};
use sayso_domain::{Action, Decision, ToolCall, printable};
use serde_json::Value;

use super::confiner::Confiner;
use super::start::{first_snapshot_starter, missing_policy};
use crate::builder::{BuildError, SessionBuilder};
use crate::confinement::wrapping;
use crate::hosts::User;
use crate::hosts::hook::{BadCall, Event, Payload, Protocol};
use crate::setup::real_path;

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
    builder.host.shows_asks = host.prompts();
    builder.host.start_first_snapshot = Some(first_snapshot_starter(&builder));
    let (warn, warnings) = mpsc::channel();
    let builder = builder.observer(move |event: &sayso_authority::Event<'_>| {
        if let sayso_authority::Event::Warning(message) = event {
            warn.send(printable(message).into_owned()).ok();
        }
    });
    let confiner = host.wrapping().map(|wrapping| Confiner::new(wrapping, payload, &builder));
    // The process ends after this reply, so taking the policy apart again would only delay the host.
    let session = ManuallyDrop::new(builder.build()?);
    let working_files = || folders.as_ref().map(|it| working_files(host, payload, it)).unwrap_or_default();
    let flow = HostFlow {
        mode: host.mode(payload),
        bookkeeping: host.bookkeeping(),
        working_files: &working_files,
        step_of: payload.parent_tool_use_id.as_deref(),
    };
    Ok(match host.event(payload) {
        Event::SessionStart => {
            let failure = folders
                .as_ref()
                .and_then(|folders| host.start(payload, folders).err())
                .map(|error| error.to_string());
            let notices: Vec<String> = session
                .lifecycle_handler()
                .reload()
                .iter()
                .map(ToString::to_string)
                .chain(no_policy)
                .chain(failure)
                .collect();
            session.lifecycle_handler().prepare_snapshots();
            let notice = || host.notice(&format!("sayso: {}", printable(&notices.join("; "))));
            let mut reply = (!notices.is_empty()).then(notice);
            if let Some(briefing) = confiner.and_then(|confiner| confiner.briefing(&session)) {
                reply.get_or_insert_default()["hookSpecificOutput"] = briefing;
            }
            reply
        }
        Event::SessionEnd => {
            block_on(session.lifecycle_handler().end());
            None
        }
        Event::BeforeTool => {
            let mut reply = before_tool(host, payload, cwd, &session, &flow, confiner.as_ref());
            for warning in warnings.try_iter() {
                host.tell_person(reply.get_or_insert_default(), &format!("sayso: {warning}"));
            }
            reply.filter(|reply| !reply.is_null())
        }
        Event::PermissionRequest => permission_request(host, payload, cwd, &session, &flow),
        Event::AfterTool => {
            let notice = after_tool(host, payload, cwd, &session).map(|notice| format!("sayso: {notice}"));
            let mut reply = None;
            if let Some(note) = confiner.and_then(|confiner| confiner.note(cwd, &session)) {
                host.tell_model(reply.get_or_insert_default(), payload, &note);
            }
            if let Some(notice) = notice {
                host.tell_person(reply.get_or_insert_default(), &notice);
                host.tell_model(reply.get_or_insert_default(), payload, &notice);
            }
            reply
        }
        Event::Other => None,
    })
}

fn calls(host: &dyn Protocol, payload: &Payload, cwd: &Path) -> Result<Vec<ToolCall>, BadCall> {
    let mut calls = host.calls(payload, cwd)?;
    for call in &mut calls {
        call.cwd.get_or_insert_with(|| sayso_adapters_fs::files::path_text(cwd));
        call.id.clone_from(&payload.tool_use_id);
        call.host_name.clone_from(&payload.tool_name);
    }
    Ok(calls)
}

fn working_files(host: &dyn Protocol, payload: &Payload, folders: &Folders) -> Vec<WorkingFiles> {
    let mut found = host.working_files(payload, User { folders, environment: &Environment::of_process() });
    for files in &mut found {
        files.folder = real_path(&files.folder);
    }
    found
}

/// A call that cannot be read was blocked when it began, so it has no end to tell.
fn after_tool(host: &dyn Protocol, payload: &Payload, cwd: &Path, session: &Session) -> Option<String> {
    let mut calls = calls(host, payload, cwd).ok()?;
    // The host tells of a confined command as it ran it, and the session knows it as the model wrote it.
    for call in &mut calls {
        if let Some(command) = call.text("command").and_then(wrapping::unwrap) {
            call.input["command"] = Value::from(command);
        }
    }
    session.call_ended_blocking(&calls, host.end(payload))
}

/// Answers from the rules and grants alone. Nobody is asked, and nothing is logged.
fn permission_request(
    host: &dyn Protocol,
    payload: &Payload,
    cwd: &Path,
    session: &Session,
    flow: &HostFlow<'_>,
) -> Option<Value> {
    // The first hook has judged this command, and the added line is not the model's.
    if host.wrapping().is_some()
        && payload.text("command").ok().flatten().and_then(wrapping::unwrap).is_some()
    {
        return None;
    }
    let decision = match calls(host, payload, cwd) {
        Ok(calls) => session.check_in_host(&calls, flow)?,
        Err(why) => Decision::refusal(why.to_string()),
    };
    let refusal = format!("sayso: Denied by policy: {}", printable(&decision.summary()));
    host.reply_to_request(payload, decision.action(), &refusal)
}

fn before_tool(
    host: &dyn Protocol,
    payload: &Payload,
    cwd: &Path,
    session: &Session,
    flow: &HostFlow<'_>,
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
    let unconfinable = confiner.and_then(|confiner| confiner.offer(&mut calls, session).err());
    let gating = block_on(session.gate_in_host(&calls, flow));
    let verdict = gating.outcome().map(|outcome| {
        let action = match outcome.resolution() {
            Resolution::ShownByHost => Action::Ask,
            resolution if resolution.allows() => Action::Allow,
            _ => Action::Deny,
        };
        (action, format!("sayso: {}{}", outcome.reason(), approval_hint(outcome)))
    });
    let verdict = verdict.as_ref().map(|(action, reason)| (*action, reason.as_str()));
    let confined = |confiner: &Confiner<'_>, needs, verdict| {
        let refusal = "sayso: Blocked: the command could not be put into the sandbox";
        confiner.reply(needs, verdict).or_else(|| host.reply(payload, Action::Deny, refusal))
    };
    let mut reply = match (confiner.zip(gating.decision().confinement()), verdict) {
        // A host with no prompt would run it anyway, and takes a changed command only with an allow.
        (Some((confiner, needs)), None) if !host.prompts() => {
            confined(confiner, needs, Some((Action::Allow, "sayso: it runs in the sandbox")))
        }
        (Some((confiner, needs)), None | Some((Action::Allow | Action::Ask, _))) => {
            confined(confiner, needs, verdict)
        }
        _ => verdict.and_then(|(action, reason)| host.reply(payload, action, reason)),
    };
    if let Some(why) = unconfinable.filter(|_| gating.decision().action() == Action::Ask) {
        let notice = format!(
            "sayso: the sandbox cannot start, so this is not confined: {}",
            printable(&why.to_string())
        );
        host.tell_person(reply.get_or_insert_default(), &notice);
    }
    reply
}

/// How a person can grant an ask that is still open. Hosts' own prompts offer no "always".
pub(crate) fn approval_hint(outcome: &Outcome) -> String {
    let is_open = matches!(
        outcome.resolution(),
        Resolution::ShownByHost | Resolution::Unavailable | Resolution::TimedOut
    );
    let ask = match outcome.ask() {
        Some(ask) if is_open && outcome.is_kept() => ask,
        _ => return String::new(),
    };
    // A host shows its prompt to a person or, with nobody there, gives the same words to the model.
    let lead = match outcome.resolution() {
        Resolution::ShownByHost => "The user can also approve it in their own terminal",
        _ => "To allow a retry, the user can run in their own terminal",
    };
    let once = format!(". {lead}: sayso approve {}", ask.id);
    let grants: Vec<String> =
        ask.grants.iter().take(5).map(|grant| format!("{:.200}", grant.to_string())).collect();
    if grants.is_empty() {
        once
    } else {
        let session = if ask.requester.session.starts_with(PASSING_SESSION) { "" } else { "session, " };
        format!("{once} (add --for {session}project or always to remember {})", printable(&grants.join(", ")))
    }
}
