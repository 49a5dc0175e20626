//! The files that Gemini CLI may open for a path, which it rewrites after the hook has seen it.

use std::collections::VecDeque;
use std::path::Path;

use percent_encoding::percent_decode_str;
use sayso_adapters_fs::files::path_text;

/// Gemini looks in 50 folders that git does not ignore. This looks in enough to cover those.
const SEARCHED_FOLDERS: usize = 2000;

/// Gemini drops NUL bytes, strips an `@` unless a file has it, and decodes percent escapes up to twice.
pub(super) fn rewritings(path: &str, cwd: &Path) -> Vec<String> {
    let clean = path.replace('\0', "");
    let stripped = clean.strip_prefix('@').map(|rest| rest.trim_start_matches(['/', '\\']).to_owned());
    let first_name_exists = clean.split('/').next().is_some_and(|first| cwd.join(first).exists());
    let mut candidates: Vec<String> = stripped
        .iter()
        .cloned()
        .chain((stripped.is_none() || first_name_exists).then(|| clean.clone()))
        .collect();
    for _ in 0..2 {
        let decoded: Vec<String> = candidates
            .iter()
            .map(|candidate| percent_decode_str(candidate).decode_utf8_lossy().replace('\0', ""))
            .collect();
        candidates.extend(decoded);
    }
    for candidate in &mut candidates {
        if let Some(rest) = candidate.strip_prefix("file://") {
            *candidate = rest.strip_prefix("localhost").unwrap_or(rest).to_owned();
        } else if candidate.starts_with('@') {
            *candidate = format!("./{candidate}");
        }
    }
    let mut seen = std::collections::HashSet::new();
    candidates.retain(|candidate| seen.insert(candidate.clone()));
    candidates
}

/// When the file to edit is missing, Gemini edits one below the project whose path ends the same way.
pub(super) fn namesakes(path: &str, cwd: &Path) -> Vec<String> {
    let missing = |path: &String| Path::new(path).is_relative() && !cwd.join(path).exists();
    let endings: Vec<String> =
        rewritings(path, cwd).into_iter().filter(missing).map(|path| path.replace('\\', "/")).collect();
    let mut found = Vec::new();
    let mut folders = VecDeque::from_iter((!endings.is_empty()).then(|| cwd.to_owned()));
    for _ in 0..SEARCHED_FOLDERS {
        let Some(folder) = folders.pop_front() else { break };
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let text = path_text(&entry.path());
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.extend((name != ".git").then(|| entry.path()));
            } else if endings
                .iter()
                .any(|ending| text.ends_with(ending) && Path::new(ending).file_name() == Some(&name))
            {
                found.push(text);
            }
        }
    }
    found
}
