//! Calling a person to the terminal.

use sayso_authority::Ask;

use super::content::folder_name;
use super::text::clip;

/// The sequences for `channels`. They carry labels and never the command, as other programs keep them.
pub(crate) fn notification<'a>(ask: &Ask, channels: impl IntoIterator<Item = &'a str>) -> String {
    let label = |text: &str| clip(text, 40).replace(';', ",");
    let agent = label(ask.requester.agent.as_deref().unwrap_or("An agent"));
    let body =
        format!("{agent} asks to use {} in {}", label(&ask.tool), label(folder_name(&ask.requester.root)));
    let sequence = |channel| match channel {
        "bell" => "\x07".to_owned(),
        "osc9" => format!("\x1b]9;sayso: {body}\x07"),
        "osc777" => format!("\x1b]777;notify;sayso;{body}\x07"),
        _ => String::new(),
    };
    channels.into_iter().map(sequence).collect()
}
