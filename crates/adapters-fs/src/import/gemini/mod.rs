//! Gemini CLI's policy files. The rule with the highest tier and priority wins, and of equals the first.

mod arguments;
mod settings;
mod tools;

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use sayso_domain::Action;
use sayso_domain::surface::{BASH, MCP};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::budget::{Budget, PER_ITEM};
use super::commands;
use super::draft::{Draft, Drafts, READERS};
use super::settings::{invalid, read_text};

pub(super) const ADMIN_FOLDER: &str = "/etc/gemini-cli/policies";

#[derive(Deserialize)]
struct PolicyFile {
    #[serde(default)]
    rule: Vec<toml::Spanned<WrittenRule>>,
    #[serde(flatten)]
    others: toml::Table,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WrittenRule {
    tool_name: Option<Names>,
    decision: Decision,
    priority: u16,
    mcp_name: Option<String>,
    subagent: Option<String>,
    args_pattern: Option<String>,
    command_prefix: Option<Names>,
    command_regex: Option<String>,
    modes: Option<Vec<String>>,
    interactive: Option<bool>,
    tool_annotations: Option<IgnoredAny>,
    #[serde(default, alias = "allow_redirection")]
    allow_redirection: bool,
    #[serde(alias = "deny_message")]
    deny_message: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Decision {
    Allow,
    #[default]
    AskUser,
    Deny,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "write a string or a list of strings")]
enum Names {
    One(String),
    Many(Vec<String>),
}

impl Names {
    fn all(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Many(names) => names,
        }
    }
}

impl WrittenRule {
    /// About how much text it becomes: each of its tools has each of its prefixes.
    fn bytes(&self) -> usize {
        let [tools, prefixes] =
            [&self.tool_name, &self.command_prefix].map(|it| it.as_ref().map_or(&[][..], Names::all));
        let length = |names: &[String]| names.iter().map(String::len).sum::<usize>();
        let shared = [&self.deny_message, &self.args_pattern, &self.command_regex, &self.mcp_name];
        let each = PER_ITEM + shared.into_iter().flatten().map(String::len).sum::<usize>();
        let (tool_count, prefix_count) = (tools.len().max(1), prefixes.len().max(1));
        let of_one_tool = each.saturating_mul(prefix_count).saturating_add(length(prefixes));
        of_one_tool.saturating_mul(tool_count).saturating_add(length(tools).saturating_mul(prefix_count))
    }
}

/// A rule, and where it stands.
struct Placed {
    rule: WrittenRule,
    place: String,
    is_admins: bool,
}

pub(super) fn import(files: &[PathBuf]) -> io::Result<Drafts> {
    let mut drafts = Drafts::default();
    drafts.common.free_tools = READERS;
    let mut rules = Vec::new();
    for file in files {
        if file.extension().is_some_and(|it| it == "json") {
            rules.extend(settings::rules(file)?);
        } else {
            rules.extend(policy_rules(file, &mut drafts.common)?);
        }
    }
    rules.reverse();
    rules.sort_by_key(|placed| (placed.is_admins, placed.rule.priority));
    let mut first_of_agent = HashMap::new();
    for (at, placed) in rules.iter().enumerate() {
        if let Some(name) = &placed.rule.subagent {
            first_of_agent.entry(name).or_insert(at);
            drafts.agents.entry(name.clone()).or_default();
        }
    }
    let budget = Budget::default();
    let add_all = |rules: &[Placed], agent: Option<&String>, draft: &mut Draft| {
        rules.iter().try_for_each(|placed| {
            let applies = placed.rule.subagent.is_none() || placed.rule.subagent.as_ref() == agent;
            let spent = budget.spend(if applies { placed.rule.bytes() } else { 1 });
            spent.map_err(|why| invalid(Path::new(&placed.place), why))?;
            if applies {
                add(placed, draft);
            }
            io::Result::Ok(())
        })
    };
    add_all(&rules, None, &mut drafts.common)?;
    let common: HashSet<_> = drafts.common.omissions.iter().map(|it| (&it.rule, &it.why)).collect();
    for (name, own) in &mut drafts.agents {
        // A common rule that outranks one of the agent's own is repeated after it.
        add_all(&rules[first_of_agent[name]..], Some(name), own)?;
        own.omissions.retain(|it| !common.contains(&(&it.rule, &it.why)));
    }
    Ok(drafts)
}

fn policy_rules(file: &Path, draft: &mut Draft) -> io::Result<Vec<Placed>> {
    let text = read_text(file)?;
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line_at = |offset: usize| line_ends.partition_point(|end| *end < offset) + 1;
    let parsed: PolicyFile = toml::from_str(&text).map_err(|error| {
        let line = line_at(error.span().map_or(0, |span| span.start));
        invalid(file, format_args!("line {line}: {}", error.message()))
    })?;
    for key in parsed.others.keys() {
        draft
            .omit(format!("{}: {key}", file.display()), "only `[[rule]]` tables are read, so it is left out");
    }
    let placed = |rule: toml::Spanned<WrittenRule>| {
        let line = line_at(rule.span().start);
        let rule = rule.into_inner();
        if rule.tool_name.is_none() && rule.mcp_name.is_none() {
            return Err(invalid(file, format_args!("line {line}: missing field `toolName`")));
        }
        Ok(Placed {
            rule,
            place: format!("{}:{line}", file.display()),
            is_admins: file.starts_with(ADMIN_FOLDER),
        })
    };
    parsed.rule.into_iter().map(placed).collect()
}

fn add(Placed { rule, place, .. }: &Placed, draft: &mut Draft) {
    let in_usual_mode =
        rule.modes.as_ref().is_none_or(|it| it.is_empty() || it.iter().any(|it| it == "default"));
    if !in_usual_mode || rule.interactive == Some(false) {
        return draft.omit(place, "it does not apply in the default, interactive mode, so it is left out");
    }
    let action = match rule.decision {
        Decision::Allow => Action::Allow,
        Decision::AskUser => Action::Ask,
        Decision::Deny => Action::Deny,
    };
    let any_tool = ["*".to_owned()];
    for tool in rule.tool_name.as_ref().map_or(&any_tool[..], Names::all) {
        let first_new = draft.rules.len();
        add_for_tool(rule, &format!("{place}: {tool}"), tool, action, draft);
        for added in draft.rules.iter_mut().skip(first_new) {
            added.reason.clone_from(&rule.deny_message);
            draft.redirects_as_writes |=
                added.surface == BASH && action == Action::Allow && !rule.allow_redirection;
        }
    }
}

fn add_for_tool(rule: &WrittenRule, written: &str, tool: &str, action: Action, draft: &mut Draft) {
    let covered = tools::covered(tool, rule.mcp_name.as_deref(), action);
    let surfaces: Vec<&str> = covered.iter().map(|it| it.surface.as_str()).collect();
    let is_every_tool = tool == "*" && rule.mcp_name.is_none();
    if rule.tool_annotations.is_some() {
        let surfaces = if is_every_tool { &[MCP] } else { &surfaces[..] };
        return draft.give_up(written, action, surfaces, "rules here do not match a tool's annotations");
    }
    if let Some(prefixes) = &rule.command_prefix {
        for prefix in prefixes.all() {
            if action == Action::Allow && (prefix.contains(['*', '?']) || prefix.trim().is_empty()) {
                draft.give_up(written, action, &[], &format!("\"{prefix}\" would match more here"));
            } else {
                commands::add(written, &format!("{} *", prefix.trim()), action, draft);
            }
        }
    } else if let Some(regex) = &rule.command_regex {
        arguments::add_command(written, regex, action, draft);
    } else if let Some(regex) = &rule.args_pattern {
        arguments::add_any(written, regex, &surfaces, action, draft);
    } else if is_every_tool {
        draft.start_over(action);
    } else {
        covered.iter().for_each(|it| draft.add(&it.surface, &it.pattern, action));
    }
}
