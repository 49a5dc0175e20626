//! An ask as a notification.

use std::time::Duration;

use sayso_authority::{Ask, Lifetime, Preview};
use sayso_domain::printable;
use serde_json::{Value, json};
use similar::TextDiff;

use super::audience::Audience;
use super::tickets::{Button, Choice};
use crate::prompt::describe_ask;
use crate::prompt::{clip, folder_name};

/// A server turns a message of more than 4,096 bytes into an attachment, and a phone shows far less.
const LONGEST_MESSAGE: usize = 2000;
/// On an open topic the server sends the notification itself through Firebase, and cuts it to fit this.
const LONGEST_PUSH: usize = 4000;
/// The names of that push's fields, its ids and its topic, with room for later fields.
const PUSH_ENVELOPE: usize = 950;
/// The push repeats this much of the message, for iOS to show.
const PUSH_EXCERPT: usize = 100;
/// 128 bits, in hexadecimal.
const TICKET_LENGTH: usize = 32;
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
    /// Only an ask that reaches the phone whole can be approved there.
    pub(super) fn of(ask: &Ask, audience: Audience, answers_url: &str) -> Self {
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
        let choices = match can_remember {
            true => vec![Choice::Once, Choice::Session, Choice::Deny],
            false => vec![Choice::Once, Choice::Deny],
        };
        let mut notice = Self { title: title(&ask), message: lines.join("\n"), choices };
        let fits = |notice: &Self| {
            notice.message.len() <= LONGEST_MESSAGE
                && (audience == Audience::Readers || notice.push_size(answers_url) <= LONGEST_PUSH)
        };
        if !fits(&notice) {
            // The warning comes first, so it stays however much more the server cuts.
            notice.message.truncate(notice.message.floor_char_boundary(LONGEST_MESSAGE));
            notice.message = format!("{TOO_LONG}{}…", notice.message);
            notice.choices = vec![Choice::Deny];
        }
        notice
    }

    /// The most bytes that it takes as a push, which holds all of it once for Android and once for iOS.
    fn push_size(&self, answers_url: &str) -> usize {
        // The server's JSON writes each of these as six bytes.
        let size = |text: &str| json!(text).to_string().len() + 5 * text.matches(['&', '<', '>']).count();
        let button = |&choice| Button { choice, ticket: "0".repeat(TICKET_LENGTH) };
        let buttons: Vec<Button> = self.choices.iter().map(button).collect();
        let actions = self.to_json("", &buttons, answers_url)["actions"].to_string();
        let excerpt = format!("{:.PUSH_EXCERPT$}", self.message);
        PUSH_ENVELOPE + 3 * size(&self.title) + 2 * (size(&self.message) + size(&actions)) + size(&excerpt)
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
