//! Claude Code's path patterns, which are those of gitignore: `*` stays within a name, and `**` does not.

use std::path::Path;

use sayso_domain::Action;

use crate::environment::Folders;
use crate::files::path_text;

/// What a leading `/` means in one settings file.
pub(super) struct Anchors {
    /// Empty for the project root, and otherwise ending in `/`.
    slash: String,
}

impl Anchors {
    pub(super) fn new(file: &Path, root: &Path, folders: Option<&Folders>) -> Self {
        let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
        let folder = file.parent().unwrap_or(&file);
        let is_users = folders.is_some_and(|folders| folders.claude == folder);
        let is_projects = !is_users && folder.ends_with(".claude");
        Self {
            slash: if is_projects || folder == root {
                String::new()
            } else {
                format!("{}/", path_text(folder))
            },
        }
    }

    /// Patterns that match no more than an allow does, and no less than an ask or a deny.
    pub(super) fn patterns(&self, specifier: &str, action: Action) -> Result<Vec<String>, &'static str> {
        if specifier.starts_with('!') {
            return Err("a negation cannot be expressed");
        }
        let starts = [("//", "/"), ("~/", "~/"), ("/", self.slash.as_str()), ("./", "")];
        let anchored =
            starts.into_iter().find_map(|(start, anchor)| Some((anchor, specifier.strip_prefix(start)?)));
        let (anchor, glob) = anchored.unwrap_or(("", specifier));
        let glob = match glob.strip_suffix('/') {
            _ if glob.is_empty() => "**".to_owned(),
            Some(folder) => format!("{folder}/**"),
            None => glob.to_owned(),
        };
        if action == Action::Allow {
            return narrow(anchor, &glob);
        }
        let mut patterns = wide(anchor, &glob, !specifier.starts_with(['/', '~']));
        // The file may be a copy of a project's, where `/` is the root.
        if specifier.starts_with('/')
            && !specifier.starts_with("//")
            && !anchor.is_empty()
            && !anchor.ends_with(".claude/")
        {
            patterns.extend(wide("", &glob, false));
        }
        Ok(patterns)
    }
}

fn narrow(anchor: &str, glob: &str) -> Result<Vec<String>, &'static str> {
    let is_plain =
        |text: &str| !text.contains(['*', '?', '[', '\\']) && !text.split('/').any(|name| name == "..");
    let is_ending =
        |name: &str| name.strip_prefix('*').is_some_and(|ending| is_plain(ending) && !ending.contains('/'));
    let (folder, rest) = match glob.split_once("**") {
        None if is_plain(glob) => return Ok(vec![format!("{anchor}{glob}")]),
        None if anchor.is_empty() && is_ending(glob) => ("", glob),
        Some((folder, rest)) if is_plain(folder) && (folder.is_empty() || folder.ends_with('/')) => {
            (folder, if rest.is_empty() { "*" } else { rest.strip_prefix('/').unwrap_or("?") })
        }
        _ => ("", "?"),
    };
    match rest {
        // Two stars are still every file, but are told from a rule on the whole tool and kept inside the project.
        "*" if anchor.is_empty() && folder.is_empty() => Ok(vec!["**".to_owned()]),
        _ if is_ending(rest) => Ok(vec![format!("{anchor}{folder}{rest}")]),
        _ if is_plain(rest) => {
            Ok(vec![format!("{anchor}{folder}{rest}"), format!("{anchor}{folder}*/{rest}")])
        }
        _ => Err("a wildcard here also matches `/`, which would allow more"),
    }
}

/// If the glob `is_relative`, a bare name in it stands for that name at any depth.
pub(super) fn wide(anchor: &str, glob: &str, is_relative: bool) -> Vec<String> {
    let mut plain = String::new();
    let mut chars = glob.chars();
    while let Some(char) = chars.next() {
        match char {
            '\\' => plain.extend(chars.next()),
            '[' if chars.as_str().contains(']') => plain.extend(chars.find(|&char| char == ']').map(|_| '?')),
            other => plain.push(other),
        }
    }
    let floats = plain.starts_with("**/") || (is_relative && !plain.trim_end_matches("/**").contains('/'));
    let body = plain.trim_start_matches("**/").replace("/**/", "/*").replace("**", "*");
    let mut patterns = vec![format!("{anchor}{body}")];
    if floats && !body.starts_with('*') {
        patterns.push(format!("{anchor}*/{body}"));
    }
    // A name may be a folder's, and then covers what that holds.
    let contents: Vec<String> =
        patterns.iter().filter(|it| !it.ends_with('*')).map(|it| format!("{it}/*")).collect();
    // `*/build/*` would also match every file of a project that lies below a folder called `build`.
    let below_root =
        |it: String| if it.starts_with('*') && it.ends_with('*') { format!("./{it}") } else { it };
    patterns.into_iter().chain(contents).map(below_root).collect()
}
