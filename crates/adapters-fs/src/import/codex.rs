//! Codex's `.rules` files. A rule matches the first words of a command, and the strictest match wins.

use std::io;
use std::path::PathBuf;

use sayso_domain::surface::{BASH, NETWORK, WEBFETCH};
use sayso_domain::{Action, Rule};

use super::budget::{Budget, PER_ITEM, TooLarge};
use super::commands;
use super::draft::Draft;
use super::settings::{invalid, read_text};
use super::starlark::{Call, Literal, statements};

const PREFIX_RULE: [&str; 5] = ["pattern", "decision", "match", "not_match", "justification"];
const NETWORK_RULE: [&str; 4] = ["host", "protocol", "decision", "justification"];
const FUNCTIONS: [&str; 3] = ["prefix_rule", "network_rule", "host_executable"];
const MOST_PATTERNS: usize = 1000;

pub(super) fn import(files: &[PathBuf]) -> io::Result<Draft> {
    let mut draft = Draft::default();
    let budget = Budget::default();
    for file in files {
        let source = read_text(file)?;
        let statements = statements(&source, &budget).map_err(|line| {
            invalid(file, format_args!("a string or a bracket from line {line} on is not closed"))
        })?;
        budget.spend(0).map_err(|why| invalid(file, why))?;
        // Settings in TOML can pass for Starlark, and whatever is not understood would hold back every allow.
        let is_settings = file.extension().is_some_and(|it| it == "toml") || !statements.is_empty();
        if is_settings && !FUNCTIONS.iter().any(|function| source.contains(function)) {
            return Err(invalid(
                file,
                "it holds no `prefix_rule`; Codex keeps those in the `.rules` files of ~/.codex/rules",
            ));
        }
        for statement in statements {
            let text = format!("{}:{}: {:.120}", file.display(), statement.line, statement.text);
            let read = match statement.call.as_ref().map(|call| (call.function.as_str(), call)) {
                Some(("prefix_rule", call)) => prefix_rule(call, &text, &mut draft, &budget),
                Some(("network_rule", call)) => network_rule(call, &text, &mut draft),
                Some(("host_executable", _)) => {
                    draft.omit(
                        text,
                        "an allow here never covers a program given with its folder, so it is left out",
                    );
                    Ok(())
                }
                _ => {
                    draft.give_up(
                        &text,
                        Action::Deny,
                        &[BASH],
                        "only literal rules are read, and this may forbid something",
                    );
                    Ok(())
                }
            };
            read.map_err(|why| invalid(file, format_args!("line {}: {why}", statement.line)))?;
        }
    }
    draft.strictest_last();
    Ok(draft)
}

fn argument<'c>(call: &'c Call, names: &[&str], wanted: &str) -> Option<&'c Literal> {
    let mut arguments = call.arguments.iter().enumerate();
    arguments
        .find(|(at, (keyword, _))| keyword.as_deref().or(names.get(*at).copied()) == Some(wanted))
        .map(|(_, it)| &it.1)
}

fn text(literal: &Literal) -> Option<&str> {
    if let Literal::Text(text) = literal { Some(text) } else { None }
}

fn alternatives(element: &Literal) -> Option<Vec<&str>> {
    match element {
        Literal::List(words) if !words.is_empty() => words.iter().map(text).collect(),
        word => text(word).map(|word| vec![word]),
    }
}

/// What makes a rule invalid, to Codex too.
#[derive(Debug, thiserror::Error)]
enum BadRule {
    #[error(r#"`decision` is "allow", "prompt" or "forbidden""#)]
    Decision,
    #[error("`pattern` is a list of strings, or of lists of strings, and none is empty")]
    Pattern,
    #[error("`host` is missing")]
    NoHost,
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

fn decision(literal: Option<&Literal>) -> Result<Action, BadRule> {
    match literal.map(text) {
        None | Some(Some("allow")) => Ok(Action::Allow),
        Some(Some("prompt")) => Ok(Action::Ask),
        Some(Some("forbidden" | "deny")) => Ok(Action::Deny),
        Some(_) => Err(BadRule::Decision),
    }
}

fn prefix_rule(call: &Call, written: &str, draft: &mut Draft, budget: &Budget) -> Result<(), BadRule> {
    let action = decision(argument(call, &PREFIX_RULE, "decision"))?;
    let Some(Literal::List(elements)) = argument(call, &PREFIX_RULE, "pattern") else {
        return Err(BadRule::Pattern);
    };

    let words: Vec<Vec<&str>> =
        elements.iter().map(alternatives).collect::<Option<_>>().ok_or(BadRule::Pattern)?;
    if words.is_empty() {
        return Err(BadRule::Pattern);
    }

    let mut keywords = call.arguments.iter().filter_map(|(keyword, _)| keyword.as_deref());
    if let Some(unknown) = keywords.find(|keyword| !PREFIX_RULE.contains(keyword)) {
        draft.give_up(written, action, &[BASH], &format!("the meaning of `{unknown}` is not known"));
        if action == Action::Allow {
            return Ok(());
        }
    }
    let count = words.iter().try_fold(1_usize, |count, choices| count.checked_mul(choices.len()));
    let Some(count) = count.filter(|count| *count <= MOST_PATTERNS) else {
        draft.give_up(written, action, &[BASH], "it has too many alternatives");
        return Ok(());
    };
    let reason = argument(call, &PREFIX_RULE, "justification").and_then(text).map(str::to_owned);
    for number in 0..count {
        // The number's digits choose the words, and the last word changes fastest.
        let mut stride = count;
        let choose = |choices: &Vec<_>| {
            stride /= choices.len();
            choices[number / stride % choices.len()]
        };
        let prefix: Vec<&str> = words.iter().map(choose).collect();
        budget.spend(
            PER_ITEM + prefix.iter().copied().chain(reason.as_deref()).map(|it| it.len() + 1).sum::<usize>(),
        )?;
        if let Some(script) = shell_script(&prefix) {
            let first_new = draft.rules.len();
            add_script(written, script, action, draft);
            draft.rules.iter_mut().skip(first_new).for_each(|rule| rule.reason.clone_from(&reason));
            continue;
        }
        let is_exact = prefix
            .iter()
            .all(|word| !word.is_empty() && !word.contains(['*', '?', ' ', '\n', '\t', '"', '\'', '\\']));
        if action == Action::Allow && !is_exact {
            draft.give_up(
                written,
                action,
                &[],
                "a word with a space, a quote or a wildcard would match more here",
            );
            continue;
        }
        let mut rule = Rule::new(BASH, format!("{} *", prefix.join(" ")), action);
        rule.reason.clone_from(&reason);
        draft.rules.push(rule);
    }
    Ok(())
}

/// The script in `["/bin/zsh", "-lc", SCRIPT]`, which is how Codex saves a command that it did not split.
fn shell_script<'a>(words: &[&'a str]) -> Option<&'a str> {
    let [shell, "-c" | "-lc", script] = words else { return None };
    matches!(shell.rsplit('/').next()?, "sh" | "bash" | "zsh").then_some(script)
}

fn add_script(written: &str, script: &str, action: Action, draft: &mut Draft) {
    if script.trim().is_empty() || (action == Action::Allow && script.contains(['*', '?', '$', '`'])) {
        return draft.give_up(written, action, &[], "a wildcard or an expansion would match more here");
    }
    commands::add(written, script, action, draft);
}

fn network_rule(call: &Call, written: &str, draft: &mut Draft) -> Result<(), BadRule> {
    let host = argument(call, &NETWORK_RULE, "host")
        .and_then(text)
        .filter(|host| !host.is_empty())
        .ok_or(BadRule::NoHost)?;
    let action = decision(argument(call, &NETWORK_RULE, "decision"))?;
    let host = host.to_lowercase();
    if action == Action::Allow {
        draft.omit(written, "`network` has no protocols, so the host is allowed for all of them");
    } else {
        draft.add(WEBFETCH, &host, action);
    }
    draft.add(NETWORK, &host, action);
    Ok(())
}
