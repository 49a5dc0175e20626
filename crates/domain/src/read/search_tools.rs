//! The files that the `grep` tool opens. Every host runs ripgrep for it, hidden files included.

use super::Reader;
use super::search::{Case, Filter, IgnoreFile, IgnoreRule, Omission, Search, of_type};
use super::shell::expand_braces;
use crate::model::call::ToolCall;
use crate::text::path_text;

const LONGEST_GLOB: usize = 1024;

impl Reader<'_> {
    /// Notes the search that `call` makes from each of `starts`.
    pub(super) fn note_search(&mut self, call: &ToolCall, starts: &[String]) {
        let mut filter = Filter::everything(Omission::GlobArgument);
        let searches_ignored = call.input.get("no_ignore").is_some_and(|flag| *flag != false);
        if !searches_ignored {
            filter.ignore_files = IgnoreFile::OF_RIPGREP;
        }
        filter.overrides = call.text("glob").map(overrides).unwrap_or_default();
        // A glob outranks the type, and only a host's own tool has that argument.
        let has_type = filter.overrides.is_empty() && call.host_name.is_some();
        if has_type && let Some(name) = call.text("type") {
            filter.selection = of_type(name).taken_except(Vec::new());
        }
        // The tool hands ripgrep an absolute path.
        let absolute = |start: &String| path_text::join(self.resolver.platform(), &self.cwd, start);
        let starts = starts.iter().map(absolute).collect();
        let tool = Some(call.tool.clone());
        self.searches.push(Search {
            starts,
            cwd: self.cwd.clone(),
            filter,
            then: None,
            git: None,
            span: None,
            tool,
        });
    }
}

/// Hosts differ in whether the argument may be a list, and in the folder that a glob starts from.
fn overrides(argument: &str) -> Vec<IgnoreRule> {
    if argument.len() > LONGEST_GLOB {
        return Vec::from_iter(IgnoreRule::parse("*", Case::Exact));
    }
    let alternatives = expand_braces(argument, &mut 0);
    let is_list = alternatives.iter().any(|glob| glob.contains([' ', ',']));
    let parts = alternatives.iter().flat_map(|list| list.split([' ', ',']));
    let mut globs: Vec<&str> = Vec::new();
    for glob in parts {
        match glob.strip_prefix('!') {
            Some(_) if is_list => {}
            Some(_) => globs.push(glob),
            None if is_list && argument.starts_with('!') => globs.push("*"),
            None => globs.extend(glob.rsplit('/').next()),
        }
    }
    let mut rules: Vec<IgnoreRule> = Vec::new();
    for glob in globs {
        rules.extend(IgnoreRule::parse(glob, Case::Exact));
    }
    rules
}
