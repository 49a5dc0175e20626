//! The settings that change how a call is read or decided.

use std::collections::BTreeMap;

use super::access::Direction;
use super::effect::EffectSet;
use crate::model::sandbox_settings::SandboxSettings;
use crate::model::undo_settings::UndoSettings;

/// One scope's settings. What is unset is inherited from the scopes before it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// `yoloMode`: every ask is allowed.
    pub yolo: Option<bool>,
    /// `strictPaths`: every computed path counts as outside the project.
    pub strict_paths: Option<bool>,
    /// `deepPaths`: a recursive search or copy meets the refused files that it would visit.
    pub deep_paths: Option<bool>,
    /// `redirectsAsWrites`: the file that a redirect writes is judged on the surface `write` too.
    pub redirects_as_writes: Option<bool>,
    /// `commandWrappers`: patterns whose final `*` is the wrapped command.
    pub command_wrappers: Option<Vec<String>>,
    /// `piInfrastructureReadPaths`: more folders or patterns that are free to read.
    pub infrastructure_paths: Option<Vec<String>>,
    /// `shellTools`: other tools that run a shell command, by name.
    pub shell_tools: BTreeMap<String, ShellTool>,
    /// `commandEffects`: what programs do to their operands, by name.
    pub command_effects: BTreeMap<String, CommandEffects>,
    /// For each tool of the embedding program, the arguments that hold paths, and what is done to those.
    pub tool_paths: BTreeMap<String, BTreeMap<String, Direction>>,
    /// The configured MCP servers, by which a tool's name is split.
    pub mcp_servers: Vec<String>,
    /// `sandbox`: whether and how calls are confined.
    pub sandbox: SandboxSettings,
    /// `undo`: whether and for how long the changes of calls are kept.
    pub undo: UndoSettings,
}

impl Settings {
    /// Whether what calls change is recorded. Unless `undo` says otherwise, it is wherever the sandbox is on.
    pub fn keeps_changes(&self) -> bool {
        self.undo.enabled.unwrap_or(self.sandbox.is_enabled())
    }

    pub(crate) fn overlay(&mut self, later: &Self) {
        self.yolo = later.yolo.or(self.yolo);
        self.strict_paths = later.strict_paths.or(self.strict_paths);
        self.deep_paths = later.deep_paths.or(self.deep_paths);
        self.redirects_as_writes = later.redirects_as_writes.or(self.redirects_as_writes);
        self.command_wrappers = later.command_wrappers.clone().or(self.command_wrappers.take());
        self.infrastructure_paths = later.infrastructure_paths.clone().or(self.infrastructure_paths.take());
        self.shell_tools.extend(later.shell_tools.clone());
        self.command_effects.extend(later.command_effects.clone());
        self.tool_paths.extend(later.tool_paths.clone());
        self.mcp_servers.extend(later.mcp_servers.iter().cloned());
        self.sandbox.overlay(&later.sandbox);
        self.undo.overlay(&later.undo);
    }
}

/// Where a shell tool keeps its command.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShellTool {
    /// The argument that holds the command.
    pub command_argument: String,
    /// The argument that holds the starting folder.
    pub workdir_argument: Option<String>,
}

impl ShellTool {
    /// A shell tool with the given argument names.
    pub fn new(command_argument: impl Into<String>, workdir_argument: Option<String>) -> Self {
        Self { command_argument: command_argument.into(), workdir_argument }
    }
}

/// What a program, or one of its subcommands, is declared to do to its operands.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CommandEffects {
    /// The effect, if this level declares one.
    pub effect: Option<Effect>,
    /// The effects that rules on the surface `effect` meet, if this level declares any.
    pub kinds: EffectSet,
    /// Options that cancel the declaration.
    pub unless_option: Vec<String>,
    /// Declarations for the exact next word.
    pub subcommands: BTreeMap<String, CommandEffects>,
}

/// A declared effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// The operands are not files.
    NoFiles,
    /// The operands are files, used in this direction.
    Files(Direction),
}
