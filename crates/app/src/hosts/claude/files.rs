//! The files that Claude Code treats apart from the rest.

use std::path::{Path, PathBuf};

use sayso_adapters_fs::Lines;
use sayso_adapters_fs::files::open_regular;
use sayso_authority::WorkingFiles;
use serde_json::Value;

use crate::hosts::User;
use crate::hosts::hook::Payload;

/// Settings of other tools, which those tools run, and which no leading dot gives away.
const PROTECTED_NAMES: &[&str] = &[
    "bunfig.toml",
    "gradle-wrapper.properties",
    "lefthook-local.yaml",
    "lefthook-local.yml",
    "lefthook.yaml",
    "lefthook.yml",
    "maven-wrapper.properties",
    "pyrightconfig.json",
];

/// Whether Claude Code may ask about a change to this file even while it accepts edits.
///
/// Its list grows with each release, and is nearly all hidden files. So every hidden file counts.
pub(super) fn may_be_protected(relative: &str) -> bool {
    let in_worktree = relative.strip_prefix(".claude/worktrees/").unwrap_or(relative);
    let is_protected = |name: &str| name.starts_with('.') || PROTECTED_NAMES.contains(&name);
    in_worktree.to_lowercase().split('/').any(is_protected)
}

pub(super) fn working_files(payload: &Payload, user: User) -> Vec<WorkingFiles> {
    let own = &user.folders.claude;
    let temporary = user.environment.get("CLAUDE_CODE_TMPDIR").map_or(Path::new("/tmp"), Path::new);
    let mut files = vec![
        WorkingFiles::read(own, &["CLAUDE.md", "plugins", "projects/*/tool-results", "skills", "tasks"]),
        WorkingFiles::written(own, &["agent-memory", "plans", "projects/*/memory"]),
        WorkingFiles::read(temporary, &["claude-*"]),
        WorkingFiles::written(temporary, &["claude-*/scratchpad"]),
    ];
    let added = payload.transcript_path.as_deref().and_then(added_folders);
    files.extend(added.iter().flatten().map(|folder| WorkingFiles::added(folder)));
    files
}

/// The folders of `--add-dir`, `/add-dir` and `additionalDirectories`, which only the transcript tells.
pub(super) fn added_folders(transcript: &Path) -> Option<Vec<PathBuf>> {
    let mut lines = Lines::new(open_regular(transcript).ok()?);
    let mut latest = None;
    while let Some(line) = lines.next_line().ok()? {
        let Some(line) = line.ok().filter(|line| line.contains("additionalWorkingDirectories")) else {
            continue;
        };
        let entry: Value = serde_json::from_str(&line).unwrap_or_default();
        if let Some(folders) = entry.pointer("/attachment/snapshot/additionalWorkingDirectories") {
            latest = serde_json::from_value(folders.clone()).ok();
        }
    }
    latest
}
