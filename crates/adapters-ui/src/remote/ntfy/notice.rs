//! An ask as a notification.

use std::time::Duration;

use sayso_authority::{Ask, Lifetime, Preview};
use sayso_domain::printable;
use serde_json::{Value, json};
use similar::TextDiff;

use super::tickets::{Button, Choice};
use crate::prompt::describe_ask;
use crate::prompt::{clip, folder_name};

/// Push services cut a notification at 4,000 bytes, which its title, buttons and escapes count towards.
const LONGEST_MESSAGE: usize = 2000;
const LONGEST_NAME: usize = 40;
const TOO_LONG: &str = "Too long to show whole, so it can only be refused here.\n";
/// After this a diff is still correct, but may not be the shortest.
const DIFF_EFFORT: Duration = Duration::from_millis(200);
/// ntfy's "high", which makes a phone show the notification at once.
const PRIORITY: u8 = 4;

pub(super) struct Notice {
    title: String,
    message: String,
    pub choices: Vec<Choice>,
}

impl Notice {
    pub(super) fn of(ask: &Ask) -> Self {
        let mut ask = ask.masked();
        let preview = ask.preview.take();
        let can_remember = ask.lifetimes().contains(&Lifetime::Session);

        let mut lines = vec![describe_ask(&ask)];
        if can_remember {
            lines.push("For the session, this would allow:".to_owned());
            lines.extend(ask.grants.iter().map(|grant| format!("  {}", printable(&grant.to_string()))));
        }
        let preview = preview.map(whole_preview).unwrap_or_default();
        lines.extend(preview.split_terminator('\n').map(|line| format!("│ {}", printable(line))));
        let mut message = lines.join("\n");

        let choices = if message.len() > LONGEST_MESSAGE {
            message.truncate(message.floor_char_boundary(LONGEST_MESSAGE));
            message = format!("{TOO_LONG}{message}…");
            vec![Choice::Deny]
        } else if can_remember {
            vec![Choice::Once, Choice::Session, Choice::Deny]
        } else {
            vec![Choice::Once, Choice::Deny]
        };
        Self { title: title(&ask), message, choices }
    }

    /// The notification in ntfy's JSON form. Each button posts its ticket to `answers_url`.
    pub(super) fn to_json(&self, sequence: &str, buttons: &[Button], answers_url: &str) -> Value {
        let action = |button: &Button| {
            json!({
                "action": "http",
                "label": label(button.choice),
                "url": answers_url,
                "body": button.ticket,
                "clear": true,
            })
        };
        json!({
            "sequence_id": sequence,
            "title": self.title,
            "message": self.message,
            "priority": PRIORITY,
            "actions": buttons.iter().map(action).collect::<Vec<_>>(),
        })
    }
}

fn label(choice: Choice) -> &'static str {
    match choice {
        Choice::Once => "Once",
        Choice::Session => "For the session",
        Choice::Deny => "Deny",
    }
}

fn title(ask: &Ask) -> String {
    let requester = &ask.requester;
    let who = requester.agent.as_deref().or(requester.host.as_deref()).unwrap_or("An agent");
    let [who, project, tool] =
        [who, folder_name(&requester.root), &ask.tool].map(|name| clip(name, LONGEST_NAME).to_string());
    printable(&format!("{who} in {project} asks to use {tool}")).into_owned()
}

fn whole_preview(preview: Preview) -> String {
    match preview {
        Preview::Change { before, after } => {
            let diff = TextDiff::configure().timeout(DIFF_EFFORT).diff_lines(&before, &after);
            diff.unified_diff().context_radius(1).missing_newline_hint(false).to_string()
        }
        Preview::Text(text) => text,
        other => format!("{other:?}"),
    }
}
