//! Lines of the review log, ours and those of pi-permission-system.

use std::time::SystemTime;

use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};
use sayso_domain::{Action, Confining, ToolCall, surface};
use serde_json::{Value, json};

use super::{PastCall, Recent, Vocabulary, text};
use crate::bulk::condense;

const LEFT_TO_HOST: &str = "left_to_host";

/// One decision in the review log. An ask and its answer are two entries.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogEntry {
    /// When it was made.
    pub time: SystemTime,
    /// The same as `2026-01-31T09:30:00Z`.
    pub timestamp: String,
    /// What it came to, where `Ask` is the prompt itself.
    pub verdict: Action,
    /// How it came about, such as `policy_denied` or `approved_for_session`.
    pub resolution: String,
    /// The agent that made the call.
    pub agent: Option<String>,
    /// The session that it was made in.
    pub session: Option<String>,
    /// The tool.
    pub tool: String,
    /// The command, path or name that the call was about.
    pub subject: String,
    /// The surface that decided.
    pub surface: Option<String>,
    /// The pattern that decided.
    pub pattern: Option<String>,
    /// The user's reason for a refusal.
    pub reason: Option<String>,
    /// The call, as far as it was recorded.
    pub call: Option<PastCall>,
    /// The program that the agent ran in.
    pub host: Option<String>,
    /// The project root.
    pub project: Option<String>,
    /// What ties an ask to its answer.
    pub request: Option<String>,
    /// The effects of its commands.
    pub effects: Vec<String>,
    /// The files that it writes.
    pub writes: Vec<String>,
    /// The files that it opens in a way that may write.
    pub may_write: Vec<String>,
    /// The hosts that it names.
    pub hosts: Vec<String>,
    /// Whether it was allowed to run confined.
    pub confined: bool,
    /// The person who answered, if one did and has a name.
    pub person: Option<String>,
    /// If it is no decision: what went wrong once the call ran.
    pub mishap: Option<Mishap>,
}

/// What went wrong in a call that was allowed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mishap {
    /// Its host says that it failed.
    Failed,
    /// The sandbox refused it something.
    SandboxRefused,
}

/// A line that is torn, or that belongs to no review log.
#[derive(Debug, thiserror::Error)]
#[error("the line is not a review log's")]
pub(super) struct BadLine;

fn verdict(line: &Value) -> Option<(&str, Action)> {
    let event = line["event"].as_str()?.strip_prefix("permission_request.")?;
    match event {
        "waiting" | LEFT_TO_HOST => Some((event, Action::Ask)),
        "blocked" | "denied" => Some((event, Action::Deny)),
        "allowed" | "approved" | "session_approved" | "auto_approved" | "infrastructure_auto_allowed" => {
            Some((event, Action::Allow))
        }
        _ => None,
    }
}

impl LogEntry {
    /// Whether the call was left to a host's own permission flow, with no ask of ours.
    pub fn is_left_to_host(&self) -> bool {
        self.resolution == LEFT_TO_HOST
    }

    /// `Ok(None)` for a line that is neither a decision nor a mishap.
    pub(super) fn parse(line: &str) -> Result<Option<Self>, BadLine> {
        let line: Value = serde_json::from_str(&condense(line).map_err(|_| BadLine)?).map_err(|_| BadLine)?;
        if !line["event"].is_string() {
            return Err(BadLine);
        }
        let mishap = match line["event"].as_str() {
            Some("call.failed") => Some(Mishap::Failed),
            Some("call.sandbox_refused") => Some(Mishap::SandboxRefused),
            _ => None,
        };
        let Some((event, verdict)) = verdict(&line).or(mishap.map(|_| ("", Action::Allow))) else {
            return Ok(None);
        };
        let time: Timestamp = line["timestamp"].as_str().and_then(|text| text.parse().ok()).ok_or(BadLine)?;
        let subject = ["command", "path", "target", "skillName", "toolInputPreview"];
        Ok(Some(Self {
            time: time.try_into().map_err(|_| BadLine)?,
            timestamp: format!("{time:.0}"),
            verdict,
            resolution: text(&line, "resolution").unwrap_or_else(|| event.to_owned()),
            agent: text(&line, "agentName"),
            session: text(&line, "sessionId"),
            tool: tool(&line).unwrap_or_default(),
            subject: subject.into_iter().find_map(|field| text(&line, field)).unwrap_or_default(),
            surface: text(&line, "surface"),
            pattern: text(&line, "matchedPattern"),
            reason: text(&line, "denialReason"),
            call: recorded_call(&line),
            host: text(&line, "host"),
            project: text(&line, "projectRoot"),
            request: text(&line, "requestId"),
            effects: texts(&line, "effects"),
            writes: texts(&line, "writes"),
            may_write: texts(&line, "mayWrite"),
            hosts: texts(&line, "hosts"),
            mishap,
            confined: line["confined"] == true,
            person: (line["settlement"]["by"] == "person")
                .then(|| line["settlement"]["name"].as_str().map(str::to_owned))
                .flatten(),
        }))
    }
}

fn texts(line: &Value, field: &str) -> Vec<String> {
    let items = line[field].as_array().into_iter().flatten();
    items.filter_map(Value::as_str).map(str::to_owned).collect()
}

fn tool(line: &Value) -> Option<String> {
    let implied = [("command", surface::BASH), ("skillName", surface::SKILL)];
    let implied =
        || implied.into_iter().find(|(field, _)| line[field].is_string()).map(|(_, tool)| tool.to_owned());
    text(line, "toolName").or_else(implied)
}

fn recorded_call(line: &Value) -> Option<PastCall> {
    let whole = text(&line["call"], "tool").map(|tool| ToolCall::new(tool, line["call"]["input"].clone()));
    let mut call = whole.or_else(|| {
        let tool = tool(line)?;
        Some(
            match (text(line, "command"), text(line, "path"), text(line, "target"), text(line, "skillName")) {
                (Some(command), ..) => ToolCall::shell(command),
                (_, Some(path), ..) => ToolCall::new(tool, json!({ "path": path })),
                (.., Some(skill)) => ToolCall::skill(skill),
                (_, _, Some(url), _) if tool == surface::WEBFETCH => ToolCall::fetch(url),
                (_, _, Some(target), _) if tool == surface::MCP => {
                    ToolCall::new(tool, json!({ "tool": target }))
                }
                _ => ToolCall::new(tool, json!({})),
            },
        )
    })?;
    call.cwd = text(line, "cwd");
    if line["confined"] == true {
        call.confining = Confining::Offered;
    }
    let past = PastCall::new(call, Vocabulary::Native, text(line, "projectRoot"));
    Some(PastCall { session: text(line, "sessionId"), is_logged: true, ..past })
}

/// An ask is logged when it is put and when it is answered, and counts once.
pub(super) fn past_call(line: &Value, requests: &mut Recent) -> Option<PastCall> {
    let (event, _) = verdict(line)?;
    let past = recorded_call(line)?;
    let is_new = text(line, "requestId").is_none_or(|id| requests.insert((id, past.call.input.to_string())));
    let refused = event == "denied"
        && line["resolution"]
            .as_str()
            .is_none_or(|how| matches!(how, "denied" | "denied_with_reason" | "user_denied"));
    (is_new || refused).then_some(PastCall { is_new, refused, ..past })
}

/// A moment as `2026-01-31T09:30:00Z`.
pub fn format_time(time: SystemTime) -> String {
    format!("{:.0}", Timestamp::try_from(time).unwrap_or_default())
}

/// Reads a moment: a time before `now` such as `90m` or `7d`, a date, or an ISO time. Without an offset it is UTC.
pub fn parse_time(text: &str, now: SystemTime) -> Result<SystemTime, String> {
    let ago = || {
        let span = text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
        Timestamp::try_from(now).ok()?.checked_sub(SignedDuration::abs(span)).ok()
    };
    let civil = || jiff::tz::Offset::UTC.to_timestamp(text.parse().ok()?).ok();
    let time = text.parse::<Timestamp>().ok().or_else(civil).or_else(ago);
    time.and_then(|time| SystemTime::try_from(time).ok())
        .ok_or_else(|| "write a time ago such as 90m or 7d, or a date such as 2026-01-31".to_owned())
}
