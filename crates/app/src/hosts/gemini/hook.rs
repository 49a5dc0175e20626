//! Gemini CLI's tools and replies.

use std::path::{Path, PathBuf};

use sayso_adapters_fs::Environment;
use sayso_authority::WorkingFiles;
use sayso_domain::{Action, ToolCall};
use serde_json::{Value, json};

use super::paths::{namesakes, rewritings};
use super::replies::decision;
use super::setup::{included_folders, mcp_servers};
use crate::hosts::User;
use crate::hosts::hook::calls::{file_call, glob_search, replacement, resource_read};
use crate::hosts::hook::{BadCall, Payload, Protocol, Wrapping};

pub(super) struct Hook;

impl Protocol for Hook {
    fn root(&self, _payload: &Payload, environment: &Environment) -> Option<PathBuf> {
        environment.get("GEMINI_PROJECT_DIR").map(PathBuf::from)
    }

    fn calls(&self, payload: &Payload, cwd: &Path) -> Result<Vec<ToolCall>, BadCall> {
        let on_path = |tool: &str, path: &str, input: Value| {
            let mut candidates = rewritings(path, cwd).into_iter();
            let call = file_call(tool, &candidates.next().unwrap_or_default(), input);
            candidates.fold(call, ToolCall::with_path)
        };
        let folder = payload.text("dir_path")?.filter(|folder| !folder.is_empty());
        let call = match payload.tool() {
            "run_shell_command" => {
                let folders = folder.map(|folder| rewritings(folder, cwd)).unwrap_or_default();
                let calls: Vec<ToolCall> =
                    folders.into_iter().map(|folder| payload.shell().in_folder(folder)).collect();
                return Ok(if calls.is_empty() { vec![payload.shell()] } else { calls });
            }
            "read_file" => on_path("read", payload.required_text("file_path")?, json!({})),
            "write_file" => on_path(
                "write",
                payload.required_text("file_path")?,
                json!({ "content": payload.argument("content") }),
            ),
            "replace" => {
                let path = payload.required_text("file_path")?;
                namesakes(path, cwd)
                    .into_iter()
                    .fold(on_path("edit", path, replacement(&payload.tool_input)), ToolCall::with_path)
            }
            "grep_search" | "search_file_content" => {
                let glob = payload.argument("include_pattern");
                let input = json!({ "pattern": payload.argument("pattern"), "glob": glob });
                on_path("grep", folder.unwrap_or("."), input)
            }
            "list_directory" => on_path("ls", folder.unwrap_or("."), json!({})),
            "glob" => {
                let folders = rewritings(folder.unwrap_or("."), cwd);
                let pattern = payload.required_text("pattern")?;
                return Ok(folders.iter().flat_map(|folder| glob_search(Some(folder), pattern)).collect());
            }
            "read_many_files" => {
                let lists = [payload.argument("include"), payload.argument("paths")];
                let globs = lists.iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str);
                let calls: Vec<ToolCall> = globs
                    .flat_map(|glob| {
                        [on_path("read", glob, json!({ "glob": glob })), on_path("grep", glob, json!({}))]
                    })
                    .collect();
                return payload.at_least_one(calls);
            }
            "web_fetch" => return Ok(fetches(payload)),
            "google_web_search" => payload.renamed("websearch"),
            "activate_skill" => ToolCall::skill(payload.required_text("name")?),
            "invoke_agent" => payload.subagent("agent_name", "generalist"),
            "read_mcp_resource" => return Ok(resource_reads(payload.required_text("uri")?, cwd)),
            name => {
                let field = |name: &str| payload.field("mcp_context")[name].as_str();
                match field("server_name")
                    .zip(field("tool_name"))
                    .or_else(|| name.strip_prefix("mcp_")?.split_once('_'))
                {
                    Some((server, tool)) => ToolCall::mcp(server, tool, payload.tool_input.clone()),
                    None => payload.as_is(),
                }
            }
        };
        Ok(vec![call])
    }

    fn bookkeeping(&self) -> &'static [&'static str] {
        &[
            "ask_user",
            "complete_task",
            "enter_plan_mode",
            "exit_plan_mode",
            "get_internal_docs",
            "list_background_processes",
            "list_mcp_resources",
            "read_background_output",
            "tracker_add_dependency",
            "tracker_create_task",
            "tracker_get_task",
            "tracker_list_tasks",
            "tracker_update_task",
            "tracker_visualize",
            "update_topic",
            "write_todos",
        ]
    }

    fn working_files(&self, payload: &Payload, user: User) -> Vec<WorkingFiles> {
        let own = &user.folders.gemini;
        let mut files = vec![
            WorkingFiles::read(own, &["extensions", "skills", "tmp/*/tool-outputs"]),
            WorkingFiles::written(own, &["tmp/*/memory", "tmp/*/plans"]),
        ];
        if let Some(root) = self.root(payload, user.environment).or_else(|| payload.cwd.clone()) {
            files.extend(included_folders(user.folders, &root).iter().map(|it| WorkingFiles::added(it)));
        }
        files
    }

    fn wrapping(&self) -> Option<&'static dyn Wrapping> {
        Some(&super::wrapping::Wrap)
    }

    fn prompts(&self) -> bool {
        true
    }

    fn reply(&self, _payload: &Payload, action: Action, reason: &str) -> Option<Value> {
        Some(decision(action, reason))
    }
}

/// A resource is named `SERVER:URI`, or by its URI alone, which any server may have.
fn resource_reads(name: &str, cwd: &Path) -> Vec<ToolCall> {
    let (server, uri) = name.split_once(':').unwrap_or((name, name));
    let mut calls = resource_read(server, if server.eq_ignore_ascii_case("file") { name } else { uri });
    let servers = mcp_servers(cwd);
    if !servers.iter().any(|known| known == server) {
        calls.extend(servers.iter().flat_map(|known| resource_read(known, name)));
    }
    calls
}

/// The URLs stand anywhere in the prompt's text.
fn fetches(payload: &Payload) -> Vec<ToolCall> {
    let texts = ["url", "prompt"]
        .map(|name| payload.tool_input.get(name).and_then(Value::as_str).unwrap_or_default());
    let mut urls: Vec<&str> = Vec::new();
    for word in
        texts.iter().flat_map(|text| text.split(|char: char| char.is_whitespace() || char == '\u{feff}'))
    {
        // The word as Gemini takes it, and as a reader would, without the punctuation around it.
        let Some(scheme_end) = word.find("://") else { continue };
        let start = word[..scheme_end].trim_end_matches(|char: char| char.is_ascii_alphabetic()).len();
        urls.extend((start == 0).then_some(word));
        urls.push(word[start..].trim_end_matches(['.', ',', ';', ')', ']', '>', '"', '\'']));
    }
    urls.dedup();
    if urls.is_empty() {
        vec![payload.renamed("webfetch")]
    } else {
        urls.into_iter().map(ToolCall::fetch).collect()
    }
}
