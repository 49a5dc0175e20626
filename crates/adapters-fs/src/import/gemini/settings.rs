//! The tool lists in Gemini CLI's `settings.json`, which it turns into rules.

use std::io;
use std::path::Path;

use serde_json::Value;

use super::tools::SHELL;
use super::{Decision, Names, Placed, WrittenRule};
use crate::import::settings::{invalid, read_object, texts};

/// Each list's section and key, with the decision and the priority that Gemini gives it.
const LISTS: [(&str, &str, Decision, u16); 4] = [
    ("mcp", "excluded", Decision::Deny, 900),
    ("tools", "exclude", Decision::Deny, 400),
    ("tools", "confirmationRequired", Decision::AskUser, 350),
    ("tools", "allowed", Decision::Allow, 300),
];

pub(super) fn rules(file: &Path) -> io::Result<Vec<Placed>> {
    let settings = read_object(file)?;
    let mut rules = Vec::new();
    for (section, key, decision, priority) in LISTS {
        let list = &settings[section][key];
        if matches!(list, Value::Null) {
            continue;
        }
        let not_a_list = || invalid(file, format_args!("`{section}.{key}` is not a list of strings"));
        for entry in texts(list).ok_or_else(not_a_list)? {
            let mut rule = WrittenRule { decision, priority, ..WrittenRule::default() };
            match entry.strip_suffix(')').and_then(|entry| entry.split_once('(')) {
                _ if section == "mcp" => rule.mcp_name = Some(entry.to_owned()),
                Some((SHELL | "ShellTool", prefix)) => {
                    rule.tool_name = Some(Names::One(SHELL.to_owned()));
                    rule.command_prefix = Some(Names::One(prefix.to_owned()));
                }
                Some((tool, argument)) => {
                    rule.tool_name = Some(Names::One(tool.to_owned()));
                    rule.args_pattern = Some(regex_syntax::escape(argument));
                }
                None => rule.tool_name = Some(Names::One(entry.to_owned())),
            }
            rules.push(Placed {
                rule,
                place: format!("{}: {section}.{key}", file.display()),
                is_admins: false,
            });
        }
    }
    Ok(rules)
}
