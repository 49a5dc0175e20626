//! A tool call, as an agent made it.

use serde_json::{Value, json};

/// A tool's name and arguments, in Pi's vocabulary. Other hosts' tools are mapped onto it.
///
/// ```
/// use sayso_domain::ToolCall;
///
/// assert_eq!(ToolCall::shell("ls"), ToolCall::new("bash", serde_json::json!({ "command": "ls" })));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolCall {
    /// The tool's name.
    pub tool: String,
    /// Its arguments.
    pub input: Value,
    /// The agent's own id for the call. No rule looks at it.
    pub id: Option<String>,
    /// The folder that it runs in, if that is not the workspace's.
    pub cwd: Option<String>,
    /// Further files that the call may open. All of them are judged.
    pub paths: Vec<String>,
    /// For an MCP tool, its server and its own name as configured, which `tool` may have lost.
    pub mcp_name: Option<(String, String)>,
    /// The host's own name for the tool. An ask or a deny written for it counts too.
    pub host_name: Option<String>,
    /// Whether its MCP server says that the tool only reads. A prompt shows that, and no rule trusts it.
    pub has_read_only_hint: bool,
    /// Whether its command is sure to be run by bash. If not, it must be safe under zsh too.
    pub in_bash: bool,
    /// What the caller can do about confining its command.
    pub confining: Confining,
}

/// What a caller can do about confining a command.
///
/// With any but `No`, a session decides the call by [`Policy::decide_confined`](crate::Policy::decide_confined).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Confining {
    /// Nothing.
    #[default]
    No,
    /// It confines the command if the decision has a [`confinement`](crate::Decision::confinement).
    Offered,
    /// It could, but the agent asks for a run outside the sandbox.
    AsksToLeave,
    /// It should, but the sandbox cannot start.
    Unavailable,
}

impl ToolCall {
    /// A call of any tool.
    pub fn new(tool: impl Into<String>, input: Value) -> Self {
        Self {
            tool: tool.into(),
            input,
            id: None,
            cwd: None,
            paths: Vec::new(),
            mcp_name: None,
            host_name: None,
            has_read_only_hint: false,
            in_bash: false,
            confining: Confining::No,
        }
    }

    /// A bash command.
    pub fn shell(command: impl Into<String>) -> Self {
        Self::new("bash", json!({ "command": command.into() }))
    }

    /// Reading a file.
    pub fn read(path: impl Into<String>) -> Self {
        let path = path.into();
        Self::new("read", json!({ "path": path })).with_path(path)
    }

    /// Writing `content` to a file.
    pub fn write(path: impl Into<String>, content: impl Into<String>) -> Self {
        let path = path.into();
        Self::new("write", json!({ "path": path, "content": content.into() })).with_path(path)
    }

    /// A call of `tool` on an MCP server.
    pub fn mcp(server: impl Into<String>, tool: impl Into<String>, arguments: Value) -> Self {
        let (server, tool) = (server.into(), tool.into());
        Self {
            mcp_name: Some((server.clone(), tool.clone())),
            ..Self::new(format!("mcp__{server}__{tool}"), arguments)
        }
    }

    /// Loading a skill.
    pub fn skill(name: impl Into<String>) -> Self {
        Self::new("skill", json!({ "name": name.into() }))
    }

    /// Fetching a web page.
    pub fn fetch(url: impl Into<String>) -> Self {
        Self::new("webfetch", json!({ "url": url.into() }))
    }

    /// Sets the agent's own id for the call, which its ask and its events then carry.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// Sets the folder that the call runs in.
    #[must_use]
    pub fn in_folder(self, cwd: impl Into<String>) -> Self {
        Self { cwd: Some(cwd.into()), ..self }
    }

    /// Passes on an MCP tool's `readOnlyHint`, for a prompt to show.
    #[must_use]
    pub fn with_read_only_hint(self, has_read_only_hint: bool) -> Self {
        Self { has_read_only_hint, ..self }
    }

    /// Says that bash runs the command, so that what zsh would make of it does not count.
    #[must_use]
    pub fn run_by_bash(self) -> Self {
        Self { in_bash: true, ..self }
    }

    /// Adds a file that the call may open.
    #[must_use]
    pub fn with_path(mut self, path: impl Into<String>) -> Self {
        self.paths.push(path.into());
        self
    }

    /// An argument, if it is a string.
    pub fn text(&self, argument: &str) -> Option<&str> {
        self.input.get(argument)?.as_str()
    }
}
