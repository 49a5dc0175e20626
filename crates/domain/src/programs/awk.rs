//! The marks of an awk program that does more than print. The program is not parsed.

use super::ScriptAction;

pub(super) fn actions(script: &str) -> Vec<ScriptAction<'_>> {
    let printed =
        script.split("print").skip(1).map(|rest| rest.split([';', '}', '\n']).next().unwrap_or(rest));
    let redirects: Vec<&str> =
        printed.filter_map(|statement| statement.rsplit_once('>')).map(|(_, target)| target.trim()).collect();
    // In `> prefix "name" suffix`, both may be empty.
    let files = redirects.iter().filter_map(|target| {
        let (before, rest) = target.split_once('"')?;
        let (file, after) = rest.split_once('"')?;
        (!after.contains('"') && (before.is_empty() || !file.starts_with('/'))).then_some(file)
    });
    let pipes = script.contains("| \"")
        || script.contains("|\"")
        || (script.contains('|') && script.contains("getline"));
    let does_more = !redirects.is_empty()
        || pipes
        || script.contains("system")
        || script.contains("@load")
        || script.contains("@include");
    let commands = script.split("system(\"").skip(1).filter_map(|rest| Some(rest.split_once("\")")?.0));
    let commands = commands.filter(|command| !command.contains(['"', '\\'])).map(ScriptAction::MayRun);
    let is_literal =
        |target: &&str| target.starts_with('"') && target.ends_with('"') && target.matches('"').count() == 2;
    let has_computed_file = !redirects.iter().all(is_literal);
    files
        .map(ScriptAction::Writes)
        .chain(commands)
        .chain(does_more.then_some(ScriptAction::Unknown))
        .chain(has_computed_file.then_some(ScriptAction::WritesComputed))
        .collect()
}
