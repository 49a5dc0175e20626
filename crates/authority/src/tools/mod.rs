//! What a program's own tools are, so that their calls become calls of the tools that sayso knows.

mod arguments;

use std::fmt;
use std::sync::Arc;

use sayso_domain::{Direction, ToolCall, surface};
use serde_json::{Value, json};

use self::arguments::Arguments;
pub(crate) use self::arguments::BadArguments;
use crate::ports::PortError;

type FindFiles = dyn Fn(&Value) -> Result<Vec<(String, Direction)>, PortError> + Send + Sync;

/// What one of a program's own tools is, and which of its arguments hold what.
///
/// Its calls are then judged, shown, confined and undone as those of sayso's tool of that kind. An argument
/// whose name starts with `/` is a JSON pointer. A call that lacks an argument, or has it in another type, is
/// blocked.
#[derive(Debug, Clone)]
pub struct ToolKind {
    kind: Kind,
    /// The argument that may hold the folder that the call runs in.
    folder: Option<String>,
}

#[derive(Debug, Clone)]
enum Kind {
    Shell { command: String },
    Read { path: String },
    Write { path: String, content: String },
    Edit { path: String, old: String, new: String },
    Search { folder: String, skips_ignored: bool },
    List { folder: String },
    Fetch { url: String },
    Mcp { server: String, tool: String },
    Files(Finder),
}

#[derive(Clone)]
struct Finder(Arc<FindFiles>);

impl fmt::Debug for Finder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Finder")
    }
}

impl ToolKind {
    fn of(kind: Kind) -> Self {
        Self { kind, folder: None }
    }

    /// It runs `command`: a string for a shell, or a list of a program and its arguments. Rules know it as `bash`.
    pub fn shell(command: impl Into<String>) -> Self {
        Self::of(Kind::Shell { command: command.into() })
    }

    /// It reads the file at `path`. Rules know it as `read`.
    pub fn read(path: impl Into<String>) -> Self {
        Self::of(Kind::Read { path: path.into() })
    }

    /// It makes `content` the whole of the file at `path`. Rules know it as `write`.
    pub fn write(path: impl Into<String>, content: impl Into<String>) -> Self {
        Self::of(Kind::Write { path: path.into(), content: content.into() })
    }

    /// It replaces the text `old` by `new` in the file at `path`. Rules know it as `edit`.
    pub fn edit(path: impl Into<String>, old: impl Into<String>, new: impl Into<String>) -> Self {
        Self::of(Kind::Edit { path: path.into(), old: old.into(), new: new.into() })
    }

    /// It searches the content of every file below `folder`, or the working folder. Rules know it as `grep`.
    pub fn search(folder: impl Into<String>) -> Self {
        Self::of(Kind::Search { folder: folder.into(), skips_ignored: false })
    }

    /// As [`search`](Self::search), for a tool that leaves out what `.gitignore` does, as ripgrep would.
    pub fn search_unignored(folder: impl Into<String>) -> Self {
        Self::of(Kind::Search { folder: folder.into(), skips_ignored: true })
    }

    /// It lists names below `folder`, or the working folder, and opens no file. Rules know it as `find`.
    pub fn list(folder: impl Into<String>) -> Self {
        Self::of(Kind::List { folder: folder.into() })
    }

    /// It fetches the page at `url`. Rules know it as `webfetch`.
    pub fn fetch(url: impl Into<String>) -> Self {
        Self::of(Kind::Fetch { url: url.into() })
    }

    /// It passes its arguments to `tool` on the MCP `server`. Rules know it as `server:tool`, under `mcp`.
    pub fn mcp(server: impl Into<String>, tool: impl Into<String>) -> Self {
        Self::of(Kind::Mcp { server: server.into(), tool: tool.into() })
    }

    /// It uses the files that `find` picks out of its arguments, as a patch does. An error blocks the call.
    ///
    /// Rules know each file as a `read`, a `write` or an `edit`, by its direction. Together they make one ask.
    pub fn files(
        find: impl Fn(&Value) -> Result<Vec<(String, Direction)>, PortError> + Send + Sync + 'static,
    ) -> Self {
        Self::of(Kind::Files(Finder(Arc::new(find))))
    }

    /// Names the argument that, in a call which has it, holds the folder that the call runs in.
    #[must_use]
    pub fn in_folder(self, folder: impl Into<String>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// The one tool that all of its calls become, if there is one.
    pub(crate) fn common_name(&self) -> Option<String> {
        Some(match &self.kind {
            Kind::Shell { .. } => surface::BASH.to_owned(),
            Kind::Read { .. } => "read".to_owned(),
            Kind::Write { .. } => "write".to_owned(),
            Kind::Edit { .. } => "edit".to_owned(),
            Kind::Search { .. } => "grep".to_owned(),
            Kind::List { .. } => "find".to_owned(),
            Kind::Fetch { .. } => surface::WEBFETCH.to_owned(),
            Kind::Mcp { server, tool } => ToolCall::mcp(server, tool, Value::Null).tool,
            Kind::Files(_) => return None,
        })
    }

    /// `own` as calls of sayso's tools, of which there is at least one. They keep its id, its folder and its name.
    pub(crate) fn translate(&self, own: &ToolCall) -> Result<Vec<ToolCall>, BadArguments> {
        let mut arguments = Arguments::of(own);
        let folder = self.folder.as_ref().map(|name| arguments.optional_text(name)).transpose()?.flatten();
        let cwd = match (&own.cwd, folder) {
            (Some(start), Some(folder)) => {
                Some(std::path::Path::new(start).join(folder).display().to_string())
            }
            (start, folder) => folder.or(start.clone()),
        };
        let mut calls = match &self.kind {
            Kind::Mcp { server, tool } => vec![ToolCall::mcp(server, tool, own.input.clone())],
            Kind::Files(finder) => finder.calls(own)?,
            _ => vec![self.single_call(arguments)?],
        };
        for call in &mut calls {
            call.id.clone_from(&own.id);
            call.cwd.clone_from(&cwd);
            call.paths.extend(own.paths.iter().cloned());
            call.host_name = Some(own.tool.clone());
            call.has_read_only_hint = own.has_read_only_hint;
            call.in_bash |= own.in_bash;
            call.confining = own.confining;
        }
        Ok(calls)
    }

    fn single_call(&self, mut arguments: Arguments<'_>) -> Result<ToolCall, BadArguments> {
        let input = match &self.kind {
            Kind::Shell { command } => json!({ "command": arguments.command(command)? }),
            Kind::Read { path } => json!({ "path": arguments.text(path)? }),
            Kind::Write { path, content } => {
                json!({ "path": arguments.text(path)?, "content": arguments.text(content)? })
            }
            Kind::Edit { path, old, new } => json!({
                "path": arguments.text(path)?,
                "oldText": arguments.text(old)?,
                "newText": arguments.text(new)?,
            }),
            Kind::Search { folder, skips_ignored } => {
                json!({ "path": arguments.optional_text(folder)?, "no_ignore": !skips_ignored })
            }
            Kind::List { folder } => json!({ "path": arguments.optional_text(folder)? }),
            Kind::Fetch { url } => json!({ "url": arguments.text(url)? }),
            Kind::Mcp { .. } | Kind::Files(_) => json!({}),
        };
        let mut call = ToolCall::new(self.common_name().unwrap_or_default(), input);
        // The path is judged as it stands too, and not only as Pi would tidy it.
        call.paths.extend(call.text("path").filter(|path| !path.is_empty()).map(str::to_owned));
        // An approval is tied to these as well. They are kept apart, so that none is taken for one of ours.
        if let Some(others) = arguments.others() {
            call.input["others"] = others;
        }
        Ok(call)
    }
}

impl Finder {
    fn calls(&self, own: &ToolCall) -> Result<Vec<ToolCall>, BadArguments> {
        let unknown = |cause| BadArguments::UnknownFiles { tool: own.tool.clone(), cause };
        let file_call = |(path, direction): (String, Direction)| {
            let tool = match direction {
                Direction::Read => "read",
                Direction::Write => "write",
                _ => "edit",
            };
            ToolCall::new(tool, json!({ "path": path })).with_path(path)
        };
        let mut calls: Vec<ToolCall> =
            (self.0)(&own.input).map_err(unknown)?.into_iter().map(file_call).collect();
        // A prompt shows the first call, so that is one that changes something, with all of the arguments.
        calls.sort_by_key(|call| call.tool == "read");
        let shown = calls.first_mut().ok_or_else(|| unknown(PortError::new("the call names none")))?;
        let values: Vec<&Value> =
            own.input.as_object().into_iter().flat_map(|fields| fields.values()).collect();
        shown.input["patch"] = match values.as_slice() {
            [text @ Value::String(_)] => (*text).clone(),
            _ => format!("{:#}", own.input).into(),
        };
        Ok(calls)
    }
}
