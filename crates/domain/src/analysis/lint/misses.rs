//! Asks and denies that miss what they were written for.

use super::{Lint, LintKind, alone};
use crate::analysis::examples::quoted;
use crate::analysis::{FILE_TOOLS, FILLER, counts_on, instance, is_option};
use crate::files::{Entry, NoFiles, PathProbe};
use crate::model::call::ToolCall;
use crate::model::rule::{Action, Rule};
use crate::model::surface;
use crate::policy::Policy;
use crate::rules::scope::readings::{innermost_choice, meant_patterns};
use crate::text::path_text;
use crate::text::pattern::{expand_home, has_wildcard};

/// Programs that people refuse without arguments on purpose: they print secrets, or run their input.
const TELLING_ALONE: [&str; 12] =
    ["env", "printenv", "set", "export", "declare", "history", "sh", "bash", "zsh", "dash", "fish", "cd"];

/// Signs of a regular expression, or of a glob richer than ours.
const FOREIGN_SYNTAX: [&str; 9] = [r"\.", r"\s", r"\b", r"\w", r"\d", r"\*", "(?", ".+", "@("];

/// What is wrong with a pattern, and what to do about it.
struct Fault {
    why: String,
    fix: String,
}

impl Fault {
    fn new(why: impl Into<String>, fix: impl Into<String>) -> Option<Self> {
        Some(Self { why: why.into(), fix: fix.into() })
    }
}

/// A pattern that matches nothing of what it seems to.
pub(super) fn dead_pattern(rule: &Rule, policy: &Policy, probe: &dyn PathProbe) -> Option<Lint> {
    let meant = meant_patterns(rule);
    let fault = if rule.action == Action::Allow {
        // Only a refusal is read as it was meant. A colon may well be a part of a task's name.
        let meant = meant.first().filter(|_| !is_plausible_as_written(rule))?;
        Fault::new("an allow is read only as it is written", format!("write \"{meant}\""))
    } else {
        let pattern = meant.first().unwrap_or(&rule.pattern);
        foreign_syntax(pattern, &rule.surface).or_else(|| match rule.surface.as_str() {
            surface::BASH => dead_command(rule, pattern, policy),
            name if is_about_files(name) => dead_path(pattern, policy, probe),
            _ => None,
        })
    }?;
    let message = format!("{rule} does not match what it seems to: {}", fault.why);
    Some(Lint::new(LintKind::DeadPattern, rule, message, fault.fix))
}

fn is_plausible_as_written(allow: &Rule) -> bool {
    let is_tidy = allow.pattern.is_ascii() && allow.pattern.trim() == allow.pattern;
    let after_option = allow.pattern.rsplit(' ').next().is_some_and(is_option);
    is_tidy && (allow.pattern.contains("/**/") || (allow.pattern.ends_with(":*") && !after_option))
}

pub(super) fn is_about_files(name: &str) -> bool {
    surface::is_path_family(name) || FILE_TOOLS.contains(&name)
}

fn foreign_syntax(pattern: &str, name: &str) -> Option<Fault> {
    let has_backslashes = cfg!(windows) && name != surface::BASH;
    let is_regex = pattern.starts_with('^')
        || (pattern.ends_with('$') && pattern.len() > 1)
        || (!has_backslashes && FOREIGN_SYNTAX.iter().any(|sign| pattern.contains(sign)));
    let is_wrapped = pattern.ends_with(')')
        && pattern.split_once('(').is_some_and(|(tool, _)| {
            tool.starts_with(char::is_uppercase) && tool.chars().all(char::is_alphabetic)
        });
    if is_regex {
        Fault::new("it is not a regular expression, and has no escapes", "use only `*` and `?`")
    } else if is_wrapped {
        Fault::new("it holds a tool's name, as Claude Code's rules do", "keep what is inside the brackets")
    } else if pattern.starts_with('!') {
        Fault::new("`!` does not negate", "write the exception as a later rule")
    } else if pattern.contains(['\u{201c}', '\u{201d}', '\u{2013}', '\u{2014}']) && name == surface::BASH {
        Fault::new("it holds a curly quote or a long dash", "type them again as plain `\"` and `-`")
    } else if innermost_choice(pattern).is_some() {
        Fault::new("its braces hold too many alternatives", "split it into several rules")
    } else {
        None
    }
}

/// Operators and quotes are the shell's, so a pattern that has them may not match even its own text.
fn dead_command(rule: &Rule, pattern: &str, policy: &Policy) -> Option<Fault> {
    if !pattern.contains(['&', '|', ';', '<', '>', '(', '"', '\'', '`']) {
        return None;
    }
    let by_itself = alone(rule, policy);
    let is_matched = |command: &String| {
        let decision = by_itself.decide(&ToolCall::shell(command), &NoFiles, &[]);
        decision.findings().iter().filter_map(|finding| finding.rule()).any(|winner| !winner.is_catch_all())
    };
    let plain = instance(pattern);
    // Between two stars it may be meant for the text of an argument.
    let as_argument = format!("{FILLER} {}", quoted(&plain));
    let is_fragment = pattern.starts_with('*') && !pattern.contains(['&', '|', ';', '>']);
    if is_matched(&plain) || (is_fragment && is_matched(&as_argument)) {
        None
    } else if pattern.contains(['<', '>']) {
        Fault::new(
            "a redirect is no part of a command's text",
            "name the file under `path_write` or `path_read`",
        )
    } else if pattern.contains(['&', '|', ';']) {
        Fault::new("each command is matched by itself", "write one rule for each command")
    } else {
        Fault::new("it does not match even a command written like it", "leave out the quotes and brackets")
    }
}

fn dead_path(pattern: &str, policy: &Policy, probe: &dyn PathProbe) -> Option<Fault> {
    let workspace = policy.workspace();
    let class = pattern.split_once('[').and_then(|(_, rest)| rest.split_once(']')).map(|(inside, _)| inside);
    // A long word in brackets is a folder of a web framework's routes.
    let is_class = class.is_some_and(|inside| {
        inside.starts_with(['!', '^'])
            || inside.contains('-')
            || (inside.len() <= 4 && !inside.contains("id"))
    });
    let is_home = expand_home(pattern, "~").is_some();
    if is_class {
        return Fault::new("brackets stand for themselves", "use `?`, or list the names as in {a,b}");
    }
    if pattern.starts_with(['$', '%']) && !is_home {
        return Fault::new(
            "no variable but `$HOME` is expanded",
            "write the path out, or relative to the project",
        );
    }
    if pattern.starts_with(['"', '\'']) {
        return Fault::new("its quotes stand for themselves", "leave them out");
    }
    let first =
        pattern.strip_prefix('/')?.split('/').next().filter(|it| !it.is_empty() && !has_wildcard(it))?;
    let means_project = probe.entry(&format!("/{first}")) == Entry::Missing
        && probe.entry(&path_text::child(&workspace.root, first)) != Entry::Missing;
    if means_project {
        return Fault::new(
            "a leading slash is the root of the file system",
            "leave it out for the project's",
        );
    }
    None
}

/// Whether it is a deny such as `bun`, which names a command and no arguments.
pub(super) fn is_bare_deny(rule: &Rule) -> bool {
    let words = || rule.pattern.split_whitespace();
    let is_name = |word: &str| word.chars().all(|char| char.is_ascii_alphanumeric() || "-_".contains(char));
    rule.action == Action::Deny
        && words().all(is_name)
        && words().filter(|word| !is_option(word)).count() <= 3
        && !TELLING_ALONE.contains(&rule.pattern.trim())
}

/// A bare deny that the same command passes with any argument.
pub(super) fn bare_command(rule: &Rule, policy: &Policy) -> Option<Lint> {
    let pattern = rule.pattern.split_whitespace().collect::<Vec<_>>().join(" ");
    let example = format!("{pattern} {FILLER}");
    let decision = policy.decide(&ToolCall::shell(&example), &NoFiles, &[]);
    let mut rules = decision.findings().iter().filter_map(|finding| finding.rule());
    let is_provided_for = rules.any(|other| other.pattern.starts_with(&format!("{pattern} ")));
    if decision.action() == Action::Deny || is_provided_for {
        return None;
    }
    let message = format!("{rule} matches only that exact command, so `{example}` is not denied");
    let fix = format!("write \"{pattern} *\"; if you mean it, put a rule for \"{pattern} *\" before it");
    Some(Lint::new(LintKind::BareCommand, rule, message, fix))
}

/// A deny on a file tool, where an allowed command does the same to the same file.
pub(super) fn passed_by_commands(policy: &Policy, probe: &dyn PathProbe) -> Vec<Lint> {
    const MOST_TRIED: usize = 50;
    let rules = policy.rules();
    let allows = rules.iter().filter(|rule| rule.action == Action::Allow && counts_on(rule, surface::BASH));
    let allowed: Vec<String> = allows.take(MOST_TRIED).map(|rule| instance(&rule.pattern)).collect();
    let is_allowed =
        |command: &str| policy.decide(&ToolCall::shell(command), probe, &[]).action() == Action::Allow;

    let mut lints = Vec::new();
    let mut carrier = None;
    for (tools, wider) in [(&["write", "edit"][..], surface::PATH_WRITE), (&["read"], surface::PATH_READ)] {
        let denies =
            rules.iter().filter(|rule| rule.action == Action::Deny && tools.contains(&&*rule.surface));
        let passed = denies.take(MOST_TRIED).find_map(|deny| {
            let pattern = expand_home(&deny.pattern, &policy.workspace().home);
            let file = instance(pattern.as_ref().unwrap_or(&deny.pattern));
            let by_tool = ToolCall::new(&deny.surface, serde_json::json!({ "path": file }));
            let carrier = carrier.get_or_insert_with(|| {
                [format!("echo {FILLER}")].into_iter().chain(allowed.clone()).find(|it| is_allowed(it))
            });
            let command = match wider {
                surface::PATH_WRITE => format!("{} > {}", carrier.as_ref()?, quoted(&file)),
                _ => format!("cat {}", quoted(&file)),
            };
            let is_passed =
                policy.decide(&by_tool, probe, &[]).action() == Action::Deny && is_allowed(&command);
            is_passed.then_some((deny, command))
        });
        if let Some((deny, command)) = passed {
            let message = format!("{deny} holds only for that tool, so `{command}` is allowed");
            let fix = format!("put the deny under `{wider}`, which holds for commands too");
            lints.push(Lint::new(LintKind::ToolOnly, deny, message, fix));
        }
    }
    lints
}
