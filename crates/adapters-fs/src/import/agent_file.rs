//! The frontmatter of other agents' Markdown files.

use std::io;
use std::path::Path;

use sayso_domain::{Origin, Rule, Severity};

use super::settings::{invalid, read_text};
use crate::policy::{Format, PolicyFile};

/// The agent that `file` describes, if it is an agent file.
pub(super) fn agent_name(file: &Path) -> Option<&str> {
    let is_markdown = file.extension()?.eq_ignore_ascii_case("md");
    if is_markdown { file.file_stem()?.to_str() } else { None }
}

pub(super) struct AgentFile<'a> {
    path: &'a Path,
    text: String,
}

impl<'a> AgentFile<'a> {
    pub(super) fn read(path: &'a Path) -> io::Result<Self> {
        Ok(Self { path, text: read_text(path)? })
    }

    /// The rules under `permission`, as written.
    pub(super) fn permission(&self) -> io::Result<Vec<Rule>> {
        let label = self.path.display().to_string();
        let file = PolicyFile::parse(&label, self.text.as_bytes(), Format::Frontmatter, Origin::Agent);
        match file.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error) {
            Some(error) => Err(invalid(self.path, error)),
            None => Ok(file.scope.rules.into_iter().collect()),
        }
    }

    /// The items of a top-level field, whether they stand on its line or below it. `None` if it is absent.
    pub(super) fn list(&self, field: &str) -> Option<Vec<&str>> {
        let lines =
            self.text.split(['\n', '\r']).map(|line| line.split(" #").next().unwrap_or(line).trim_end());
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        let mut lines = lines.skip_while(|line| *line != "---").skip(1).take_while(|line| *line != "---");
        let inline = lines.find_map(|line| line.strip_prefix(field)?.trim_start().strip_prefix(':'))?;
        let below = lines.take_while(|line| line.starts_with(char::is_whitespace) || line.starts_with('-'));
        let items = std::iter::once(inline).chain(below).flat_map(|line| line.split(','));
        let is_mark = |char: char| char.is_whitespace() || "-[]{}\"'".contains(char);
        Some(items.map(|item| item.trim_matches(is_mark)).filter(|item| !item.is_empty()).collect())
    }
}
