//! Reads a tool call as the accesses that it would make.

mod bad_call;
mod commands;
mod declared;
mod files;
mod mcp;
pub(crate) mod search;
mod search_tools;
mod shell;
mod spellings;
mod web;

use serde_json::Value;

pub(crate) use declared::is_known_tool;
pub(crate) use mcp::{MCP_DISCOVERY, tool_names as mcp_names};
pub(crate) use web::url_pattern;

use self::bad_call::BadCall;
use self::commands::KnownPrograms;
use crate::files::{Resolver, Usage};
use crate::model::access::{Access, Direction, NamedAccess, Reach, Target};
use crate::model::call::ToolCall;
use crate::model::destination::Destination;
use crate::model::settings::Settings;
use crate::model::surface;
use crate::read::search::Search;
use crate::text::{file_url_path, path_text};

/// What every reader of one call shares.
struct Reader<'a> {
    settings: &'a Settings,
    resolver: &'a Resolver<'a>,
    cwd: String,
    accesses: &'a mut Vec<Access>,
    searches: Vec<Search>,
}

/// Adds the accesses of `call`. Under `deepPaths`, returns the recursive searches that it makes.
pub(crate) fn read_call(
    call: &ToolCall,
    settings: &Settings,
    resolver: &Resolver<'_>,
    accesses: &mut Vec<Access>,
) -> Vec<Search> {
    let workspace = resolver.workspace;
    let cwd = call.cwd.as_ref().map_or_else(
        || workspace.cwd.clone(),
        |cwd| path_text::join(workspace.platform, &workspace.cwd, cwd),
    );
    let mut reader = Reader { settings, resolver, cwd, accesses, searches: Vec::new() };
    if let Err(bad) = reader.read(call) {
        reader.push(Target::Refused { why: bad.to_string() });
    }
    reader.searches
}

impl Reader<'_> {
    fn read(&mut self, call: &ToolCall) -> Result<(), BadCall> {
        let tool = call.tool.as_str();
        call.host_name.iter().filter(|name| *name != tool).for_each(|name| self.optional_tool(name));
        if let Some(shell_tool) = self.settings.shell_tools.get(tool).filter(|_| tool != surface::BASH) {
            self.optional_tool(tool);
            let first = self.accesses.len();
            self.shell(call, &shell_tool.command_argument, shell_tool.workdir_argument.as_deref())?;
            self.name_commands(tool, first);
            return Ok(());
        }
        self.possible_files(call);
        match tool {
            "" => Err(BadCall::NoTool),
            surface::BASH => self.shell(call, "command", None),
            surface::MCP => {
                self.named(surface::MCP, mcp::proxy_names(&call.input, self.settings));
                self.files(
                    call,
                    call.input.pointer("/arguments/path").and_then(Value::as_str),
                    UNKNOWN_USE,
                    None,
                );
                Ok(())
            }
            _ if tool.starts_with("mcp__") || call.mcp_name.is_some() => {
                self.named(surface::MCP, mcp::tool_names(tool, call.mcp_name.as_ref(), self.settings));
                self.optional_tool(tool);
                self.files(call, call.text("path"), UNKNOWN_USE, None);
                self.declared_files(call, None)
            }
            surface::SKILL => {
                self.named(tool, vec![optional_text(call, "name")?.unwrap_or("*").to_owned()]);
                Ok(())
            }
            surface::TASK => {
                let kind = SUBAGENT_TYPE_ARGUMENTS.iter().find_map(|argument| call.text(argument));
                self.named(tool, vec![kind.unwrap_or("*").to_owned()]);
                self.files(call, call.text("path"), UNKNOWN_USE, None);
                Ok(())
            }
            surface::WEBFETCH => self.fetch(call),
            surface::NETWORK if let Some(destination) = Destination::of_call(call) => {
                self.push(destination.connection());
                Ok(())
            }
            "read" => self.file_tool(call, Some(required_text(call, "path")?), Direction::Read, Reach::Entry),
            "write" => {
                self.file_tool(call, Some(required_text(call, "path")?), Direction::Write, Reach::Entry)
            }
            "edit" => self.file_tool(call, Some(required_text(call, "path")?), Direction::Both, Reach::Entry),
            "ls" => self.search_tool(call, Reach::Entry),
            "grep" | "find" => self.search_tool(call, Reach::Tree),
            _ if self.settings.tool_paths.contains_key(tool) => self.declared_tool(call),
            _ => self.file_tool(call, call.text("path"), Direction::Both, Reach::Tree),
        }
    }

    fn shell(
        &mut self,
        call: &ToolCall,
        command_argument: &str,
        workdir_argument: Option<&str>,
    ) -> Result<(), BadCall> {
        let command = required_text(call, command_argument)?;
        let workdir = workdir_argument.map(|argument| optional_text(call, argument)).transpose()?.flatten();
        if let Some(workdir) = workdir {
            let workspace = self.resolver.workspace;
            let workdir = crate::text::pattern::expand_home(workdir, &workspace.home)
                .unwrap_or_else(|| workdir.to_owned());
            self.cwd = path_text::join(workspace.platform, &self.cwd, &workdir);
        }
        if self.cwd != self.resolver.workspace.cwd {
            self.path(&self.cwd.clone(), Usage::new(Direction::Read, Reach::Entry), None);
        }
        let command = shell::ShellCommand { text: command, cwd: &self.cwd, in_bash: call.in_bash };
        self.searches =
            shell::read_command(&command, &KnownPrograms, self.settings, self.resolver, self.accesses);
        Ok(())
    }

    fn fetch(&mut self, call: &ToolCall) -> Result<(), BadCall> {
        let url = optional_text(call, "url")?;
        self.named(surface::WEBFETCH, url.map_or_else(|| vec!["*".to_owned()], web::url_names));
        let file = url.and_then(file_url_path);
        self.files(call, file.as_deref(), Usage::new(Direction::Read, Reach::Entry), None);
        Ok(())
    }

    fn named(&mut self, surface: &str, names: Vec<String>) {
        self.push(Target::Named(NamedAccess::new(surface, names)));
    }

    /// A tool that is judged on another surface still meets a rule written for it.
    fn optional_tool(&mut self, tool: &str) {
        self.push(Target::Named(NamedAccess { optional: true, ..NamedAccess::bare(tool) }));
    }

    /// The commands from the access `first` on also meet the patterns written under the shell `tool`.
    fn name_commands(&mut self, tool: &str, first: usize) {
        let named = |access: &Access| {
            let Target::Command(command) = &access.target else { return None };
            let named = NamedAccess { optional: true, ..NamedAccess::new(tool, vec![command.text()]) };
            Some(Access::new(Target::Named(named), access.span))
        };
        let named: Vec<Access> = self.accesses.iter().skip(first).filter_map(named).collect();
        self.accesses.extend(named);
    }

    fn push(&mut self, target: Target) {
        self.accesses.push(Access::new(target, None));
    }
}

/// Where hosts say which kind of subagent to start.
const SUBAGENT_TYPE_ARGUMENTS: [&str; 4] = ["subagent_type", "agent_type", "agent_name", "agent"];

const UNKNOWN_USE: Usage = Usage::new(Direction::Both, Reach::Tree);

fn optional_text<'a>(call: &'a ToolCall, argument: &str) -> Result<Option<&'a str>, BadCall> {
    match (&call.input, call.input.get(argument)) {
        (Value::Object(_) | Value::Null, None | Some(Value::Null)) => Ok(None),
        (_, Some(Value::String(text))) => Ok(Some(text)),
        (_, Some(_)) => Err(BadCall::NotText { tool: call.tool.clone(), argument: argument.to_owned() }),
        (_, None) => Err(BadCall::NotAnObject { tool: call.tool.clone() }),
    }
}

fn required_text<'a>(call: &'a ToolCall, argument: &str) -> Result<&'a str, BadCall> {
    optional_text(call, argument)?
        .ok_or_else(|| BadCall::Missing { tool: call.tool.clone(), argument: argument.to_owned() })
}
