//! The reports of the commands that work on a policy.

mod advice;
mod changes;
mod log;
mod outcomes;
mod summary;

pub use advice::{render_advice, render_suggestion};
pub use changes::{render_edit, render_loosenings};
pub use log::{render_chart, render_log_line};
pub use outcomes::{render_omission, render_test_failure};
use sayso_domain::{ToolCall, printable};
pub use summary::Section;

/// `1 rule`, `2 rules`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `512 B`, `1.5 MB`.
pub fn byte_size(bytes: u64) -> String {
    let units = [(1_000_000_000, "GB"), (1_000_000, "MB"), (1000, "kB")];
    let unit = units.into_iter().find(|(size, _)| bytes >= *size);
    unit.map_or(format!("{bytes} B"), |(size, name)| format!("{:.1} {name}", bytes as f64 / size as f64))
}

/// `text` on one line, cut short if it is long.
fn shortened(text: &str) -> String {
    const LONGEST: usize = 100;
    let ellipsis = if text.chars().nth(LONGEST).is_some() { "…" } else { "" };
    format!("{}{ellipsis}", printable(&format!("{text:.LONGEST$}")))
}

/// A command as it is, and any other call as its tool and arguments.
fn call_text(call: &ToolCall) -> String {
    match call.text("command") {
        Some(command) if call.tool == sayso_domain::surface::BASH => shortened(command),
        _ => shortened(&format!("{} {}", call.tool, call.input)),
    }
}
