//! The deny rules on Copilot CLI's command line, which it skips once a hook's ask is approved.

use super::tools::own_name;
use crate::hosts::hook::{Payload, ancestors};

const FLAGS: [&str; 2] = ["--deny-tool", "--deny-url"];

/// A flag of the Copilot that runs this hook which may refuse the call. A doubt counts as a match.
pub(super) fn covering(payload: &Payload) -> Option<String> {
    ancestors::command_lines().find_map(|line| {
        let (flag, rule) = rules(&line).into_iter().find(|(flag, rule)| may_cover(flag, rule, payload))?;
        Some(format!("{flag} {rule}"))
    })
}

/// Each flag takes `=VALUE` or several words, and a value is a list with commas.
fn rules(command_line: &[String]) -> Vec<(&str, &str)> {
    let mut rules = Vec::new();
    let mut open_flag = None;
    for word in command_line.iter().map(String::as_str) {
        let mut values = word;
        if word.starts_with('-') {
            let (name, attached) = word.split_once('=').unwrap_or((word, ""));
            open_flag = FLAGS.into_iter().find(|flag| *flag == name);
            values = attached;
        }
        if let Some(flag) = open_flag {
            let listed = values.split(',').map(str::trim).filter(|rule| !rule.is_empty());
            rules.extend(listed.map(|rule| (flag, rule)));
        }
    }
    rules
}

/// A rule is `KIND` or `KIND(ARGUMENT)`. It may cover a call of its kind that holds the argument's words.
fn may_cover(flag: &str, rule: &str, payload: &Payload) -> bool {
    let (kind, argument) =
        if flag == "--deny-url" { ("url", rule) } else { rule.split_once('(').unwrap_or((rule, "")) };
    let tool = own_name(payload);
    let is_of_kind = match kind {
        "shell" => matches!(tool, "bash" | "powershell"),
        "url" => matches!(tool, "bash" | "powershell" | "web_fetch"),
        "write" => matches!(tool, "create" | "edit" | "apply_patch" | "bash" | "powershell"),
        "read" => matches!(tool, "view" | "grep" | "glob"),
        server => tool.starts_with(server),
    };
    let subject = match tool {
        "bash" | "powershell" => payload.argument("command").to_string(),
        _ => format!("{tool} {}", payload.tool_input),
    };
    // A command is refused as a write only for a redirection, and as a fetch only for a URL.
    let sign = match (kind, tool) {
        ("write", "bash" | "powershell") => ">",
        ("url", _) => "://",
        _ => "",
    };
    let subject = subject.to_lowercase();
    let mut words = argument.split(|letter: char| !letter.is_alphanumeric());
    is_of_kind && subject.contains(sign) && words.all(|word| subject.contains(&word.to_lowercase()))
}
