//! What a Gemini tool's name stands for here.

use sayso_domain::Action;
use sayso_domain::surface::{BASH, MCP, SKILL, TASK, WEBFETCH};

use crate::import::draft::TOOL_SURFACES;

pub(super) const SHELL: &str = "run_shell_command";

/// Each tool under its present and earlier names, and its surface.
const TOOLS: [(&[&str], &str); 10] = [
    (&[SHELL, "ShellTool"], BASH),
    (&["read_file", "read_many_files", "ReadFileTool", "ReadManyFilesTool"], "read"),
    (&["write_file", "WriteFileTool"], "write"),
    (&["replace", "EditTool"], "edit"),
    (&["grep_search", "search_file_content", "GrepTool"], "grep"),
    (&["glob", "GlobTool"], "find"),
    (&["list_directory", "LSTool"], "ls"),
    (&["web_fetch", "WebFetchTool"], WEBFETCH),
    (&["google_web_search", "WebSearchTool"], "websearch"),
    (&["activate_skill"], SKILL),
];

pub(super) struct Covered {
    pub surface: String,
    pub pattern: String,
}

pub(super) fn covered(tool: &str, server: Option<&str>, action: Action) -> Vec<Covered> {
    let on =
        |surface: &str, pattern: &str| Covered { surface: surface.to_owned(), pattern: pattern.to_owned() };
    if let Some(server) = server {
        return vec![on(MCP, &if (server, tool) == ("*", "*") { "*".to_owned() } else { mcp(server, tool) })];
    }
    if let Some((_, surface)) = TOOLS.iter().find(|(names, _)| names.contains(&tool)) {
        return vec![on(surface, "*")];
    }
    match (tool, tool.strip_prefix("mcp_"), tool.split_once("__")) {
        ("*", ..) => TOOL_SURFACES.iter().map(|surface| on(surface, "*")).collect(),
        ("invoke_agent", ..) => vec![on(TASK, "*")],
        // `server_tool` is one of a call's names here too.
        (_, Some(name), _) => vec![on(MCP, name)],
        (_, _, Some((server, tool))) => vec![on(MCP, &mcp(server, tool))],
        // Gemini has no such wildcard, and here it would reach other surfaces.
        _ if action == Action::Allow && (tool.contains(['*', '?']) || TOOL_SURFACES.contains(&tool)) => {
            Vec::new()
        }
        // Any other name is a tool's own, or a subagent's.
        _ => vec![on(tool, "*"), on(TASK, tool)],
    }
}

fn mcp(server: &str, tool: &str) -> String {
    format!("mcp__{server}__{tool}")
}
