//! The names by which rules can know an MCP call.

use serde_json::Value;

use crate::model::settings::Settings;

/// The operations that only look. No tool may pass for one of them by its name.
pub(crate) const MCP_DISCOVERY: [&str; 5] =
    ["mcp_status", "mcp_list", "mcp_search", "mcp_describe", "mcp_connect"];

/// The names of a call through Pi's `mcp` tool, whose first field that is set says what it does.
pub(super) fn proxy_names(input: &Value, settings: &Settings) -> Vec<String> {
    let field = |name| input.get(name).and_then(Value::as_str).map(str::trim).filter(|text| !text.is_empty());
    let server = field("server");
    let server_names =
        || server.into_iter().flat_map(|server| [format!("mcp_server_{server}"), server.to_owned()]);
    let (mut names, operation) = if let Some(tool) = field("tool") {
        (reference_names(tool, server, settings), "mcp_call")
    } else if let Some(server) = field("connect") {
        (vec![format!("mcp_connect_{server}"), server.to_owned()], "mcp_connect")
    } else if let Some(tool) = field("describe") {
        (reference_names(tool, server, settings), "mcp_describe")
    } else if let Some(query) = field("search") {
        (server_names().chain([query.to_owned()]).collect(), "mcp_search")
    } else {
        (server_names().collect(), if server.is_some() { "mcp_list" } else { "mcp_status" })
    };
    names.retain(|name| !MCP_DISCOVERY.contains(&name.as_str()));
    names.extend([operation, "mcp"].map(str::to_owned));
    names
}

fn reference_names(reference: &str, server: Option<&str>, settings: &Settings) -> Vec<String> {
    let qualified = reference.split_once(':').filter(|(server, tool)| !server.is_empty() && !tool.is_empty());
    let tool = qualified.map_or(reference, |(_, tool)| tool);
    let mut names = Vec::new();
    if let Some(server) = server.or(qualified.map(|(server, _)| server)) {
        names.extend(pair_names(server, tool));
        let short = tool.strip_prefix(server).and_then(|rest| rest.strip_prefix('_'));
        names.extend(short.into_iter().flat_map(|short| pair_names(server, short)));
    } else if let Some((server, short)) = prefixed_server(tool, "_", settings) {
        names.extend(pair_names(server, short));
        names.push(short.to_owned());
    } else {
        let suffixed = settings.mcp_servers.iter().filter(|server| tool.ends_with(&format!("_{server}")));
        names.extend(suffixed.flat_map(|server| pair_names(server, tool)));
    }
    names.extend([tool, reference].map(str::to_owned));
    names.dedup();
    names
}

/// The names of a tool called `mcp__server__tool`.
pub(crate) fn tool_names(
    full: &str,
    configured: Option<&(String, String)>,
    settings: &Settings,
) -> Vec<String> {
    let rest = full.strip_prefix("mcp__").unwrap_or(full);
    let pairs = configured
        .map(|(server, tool)| (server.as_str(), tool.as_str()))
        .into_iter()
        .chain(prefixed_server(rest, "__", settings))
        .chain(rest.split_once("__"));
    let mut names = Vec::new();
    for (server, tool) in pairs {
        // Some hosts turn hyphens into underscores, and one policy serves every host.
        let (plain_server, plain_tool) = (sanitised(server), sanitised(tool));
        let (dashed_server, dashed_tool) = (server.replace('_', "-"), tool.replace('_', "-"));
        for server in [server, &plain_server, &dashed_server] {
            for tool in [tool, &plain_tool, &dashed_tool] {
                names.extend(pair_names(server, tool));
                names.extend([tool.to_owned(), format!("mcp__{server}__{tool}")]);
            }
        }
    }
    names.extend([full, "mcp_call", "mcp"].map(str::to_owned));
    let mut seen = rustc_hash::FxHashSet::default();
    names.retain(|name| !MCP_DISCOVERY.contains(&name.as_str()) && seen.insert(name.clone()));
    names
}

fn pair_names(server: &str, tool: &str) -> [String; 4] {
    [
        format!("{server}:{tool}"),
        format!("{server}_{tool}"),
        server.to_owned(),
        format!("mcp__{server}__{tool}"),
    ]
}

/// The longest configured server that `name` starts with, and the rest of the name.
fn prefixed_server<'a>(name: &'a str, separator: &str, settings: &'a Settings) -> Option<(&'a str, &'a str)> {
    let split = |server: &'a String| {
        let rest = name.strip_prefix(server.as_str()).or_else(|| name.strip_prefix(&sanitised(server)))?;
        Some((server.as_str(), rest.strip_prefix(separator)?))
    };
    settings.mcp_servers.iter().filter_map(split).max_by_key(|(server, _)| server.len())
}

fn sanitised(name: &str) -> String {
    name.replace(|char: char| !char.is_ascii_alphanumeric(), "_")
}
