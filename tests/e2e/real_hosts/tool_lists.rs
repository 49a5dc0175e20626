//! Every tool that a pinned host declares, or offers to its model, is one that sayso has placed.

use std::collections::BTreeSet;

use serde_json::Value;

use super::harness::{Stage, isolated, run};
use super::{claude, codex};
use crate::hooks::tools::{CLAUDE, CODEX, GEMINI, Placed};

#[track_caller]
fn assert_placed(placed: &Placed, tools: &BTreeSet<String>) {
    let known: Vec<&str> =
        placed.bookkeeping.split_whitespace().chain(placed.judged.split_whitespace()).collect();
    let unplaced: Vec<&String> = tools.iter().filter(|tool| !known.contains(&tool.as_str())).collect();
    assert!(tools.len() > 4 && unplaced.is_empty(), "{unplaced:?} of {tools:?}");
}

/// The names of the tools in the first request of a script.
fn offered(stage: &Stage, script: &str) -> BTreeSet<String> {
    let name = |tool: &Value| tool["name"].as_str().or(tool["type"].as_str()).unwrap().to_owned();
    let requests = stage.model.requests(script);
    requests.iter().filter_map(|request| request["tools"].as_array()).flatten().map(name).collect()
}

/// The tool whose input has this type in `sdk-tools.d.ts`.
fn claude_tool(interface: &str) -> String {
    match interface {
        "ListMcpResources" | "ReadMcpResource" | "ReadMcpResourceDir" => format!("{interface}Tool"),
        _ => interface.trim_start_matches("File").to_owned(),
    }
}

#[test]
#[ignore = "needs the real hosts"]
fn claude_codes_tools_and_their_path_arguments_are_placed() {
    isolated(|stage| {
        let types =
            std::fs::read_to_string(stage.package("@anthropic-ai/claude-code/sdk-tools.d.ts")).unwrap();
        let mut tools = BTreeSet::new();
        for declaration in types.split("\nexport interface ") {
            let (name, body) = declaration.split_once(' ').unwrap();
            let Some(tool) = name.strip_suffix("Input").filter(|name| *name != "Mcp").map(claude_tool) else {
                continue;
            };
            let own_fields = body.lines().filter_map(|line| line.strip_prefix("  ")?.split_once(['?', ':']));
            for (argument, _) in own_fields.filter(|(argument, _)| !argument.contains(' ')) {
                let names_file =
                    ["path", "file", "dir"].iter().any(|word| argument.to_lowercase().contains(word));
                let is_placed =
                    CLAUDE.files.iter().any(|(known, name, _)| *known == tool && *name == argument);
                assert_eq!(names_file, is_placed, "`{argument}` of {tool}");
            }
            tools.insert(tool);
        }
        assert_placed(&CLAUDE, &tools);

        run(claude::claude(stage).arg(stage.model.script("tools", [])));
        let mut tools = offered(stage, "tools");
        // It stands for the tools that `ToolSearch` loads, and cannot be called.
        tools.remove("DeferredToolPlaceholder");
        assert_placed(&CLAUDE, &tools);
    });
}

#[test]
#[ignore = "runs a real host"]
fn codexs_tools_are_placed() {
    isolated(|stage| {
        codex::configure(stage);
        run(&mut codex::exec(stage, &stage.model.script("tools", [])));
        let mut tools = offered(stage, "tools");
        // The hook sees the first as `Bash`, and never sees the second.
        assert!(tools.remove("exec_command") && tools.remove("write_stdin"));
        assert_placed(&CODEX, &tools);
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn gemini_clis_tools_are_placed() {
    isolated(|stage| {
        let mut tools = BTreeSet::new();
        for file in std::fs::read_dir(stage.package("@google/gemini-cli/bundle")).unwrap() {
            let source = std::fs::read_to_string(file.unwrap().path()).unwrap_or_default();
            for marker in ["_TOOL_NAME = \"", "static Name = \""] {
                let names = source.split(marker).skip(1).filter_map(|rest| rest.split_once('"'));
                tools.extend(names.map(|(name, _)| name.to_owned()));
            }
        }
        // A telemetry attribute.
        tools.remove("gen_ai.tool.name");
        assert_placed(&GEMINI, &tools);
    });
}
