//! File tools, and the arguments of other tools that name files.

use serde_json::Value;

use super::spellings::IfMissing;
use super::{BadCall, Reader, optional_text};
use crate::files::{Entry, Usage, expand_glob, is_stream, locate};
use crate::model::access::{Certainty, Direction, NamedAccess, Reach, Target, UNKNOWN};
use crate::model::call::ToolCall;
use crate::model::limits::{MAX_EXPANSION, MAX_WORK, OVER_MAX_EXPANSION};
use crate::programs::filters::{is_aimed, names_in_glob};
use crate::read::shell::expand_braces;
use crate::text::glob::GlobOptions;
use crate::text::path_text;
use crate::text::pattern::expand_home;

const LONGEST_GLOB: usize = 1024;
const FILE_ARGUMENTS: [&str; 7] =
    ["file_path", "filePath", "file", "filename", "paths", "source", "destination"];

impl Reader<'_> {
    pub(super) fn search_tool(&mut self, call: &ToolCall, reach: Reach) -> Result<(), BadCall> {
        let path = optional_text(call, "path")?.filter(|path| !path.is_empty());
        let elsewhere = self.cwd != self.resolver.workspace.root;
        self.file_tool(call, path.or(elsewhere.then_some(".")), Direction::Read, reach)
    }

    pub(super) fn file_tool(
        &mut self,
        call: &ToolCall,
        path: Option<&str>,
        direction: Direction,
        reach: Reach,
    ) -> Result<(), BadCall> {
        if path.into_iter().chain(call.paths.iter().map(String::as_str)).any(|path| path.contains(UNKNOWN)) {
            return Err(BadCall::NulInPath);
        }
        let before = self.accesses.len();
        self.files(call, path, Usage::new(direction, reach), Some(&call.tool));
        if !self
            .accesses
            .iter()
            .skip(before)
            .any(|access| matches!(&access.target, Target::Path(path) if path.tool.is_some()))
        {
            self.push(Target::Named(NamedAccess::bare(&call.tool)));
        }
        Ok(())
    }

    /// Judges every file that `path`, or one of the call's further paths, could open.
    pub(super) fn files(&mut self, call: &ToolCall, path: Option<&str>, usage: Usage, tool: Option<&str>) {
        let home = &self.resolver.workspace.home;
        let if_missing = if call.tool == "read" { IfMissing::TriesLookalikes } else { IfMissing::Fails };
        let mut candidates = path.map(|path| self.spellings(path, if_missing)).unwrap_or_default();
        for further in &call.paths {
            candidates.push(expand_home(further, home).unwrap_or_else(|| further.clone()));
        }
        candidates.sort();
        candidates.dedup();
        for candidate in &candidates {
            self.path(candidate, usage, tool);
        }
        if call.tool == "grep" && self.settings.deep_paths == Some(true) {
            candidates.extend(path.is_none().then(|| self.cwd.clone()));
            self.note_search(call, &candidates);
        }
        // Some tools trim what they are given.
        if let Some(trimmed) =
            path.map(|path| path.trim().trim_matches(['"', '\''])).filter(|it| Some(*it) != path)
        {
            for candidate in self.spellings(trimmed, IfMissing::Fails) {
                self.path(&candidate, Usage { certainty: Certainty::IfNamed, ..usage }, tool);
            }
        }
    }

    /// Arguments that usually name files, though nothing says so.
    /// Only the guard and the rules that name them count.
    pub(super) fn possible_files(&mut self, call: &ToolCall) {
        let (arguments, direction): (&[&str], _) = match call.tool.as_str() {
            "grep" | "read" => (&["glob"], Direction::Read),
            "find" => return self.folder_of_pattern(call),
            tool if tool.starts_with("mcp") => (&FILE_ARGUMENTS, Direction::Both),
            _ if !super::is_known_tool(call, self.settings) => (&FILE_ARGUMENTS, Direction::Both),
            _ => return,
        };
        let input = call.input.get("arguments").filter(|_| call.tool == "mcp").unwrap_or(&call.input);
        let values = arguments.iter().filter_map(|argument| input.get(argument));
        let values =
            values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        let usage = Usage { certainty: Certainty::IfNamed, ..Usage::new(direction, Reach::Entry) };
        for text in
            values.filter_map(Value::as_str).filter(|text| !text.starts_with('!') && !text.contains('\n'))
        {
            let paths = if call.tool == "grep" {
                self.chosen_by(text, call)
            } else {
                self.named_by(text, &call.tool)
            };
            for path in paths {
                self.spellings(&path, IfMissing::Fails)
                    .iter()
                    .for_each(|candidate| self.path(candidate, usage, None));
            }
        }
    }

    /// A pattern such as `private/*.md` lists the folder that it spells out.
    fn folder_of_pattern(&mut self, call: &ToolCall) {
        let pattern = call.text("pattern").unwrap_or_default();
        let start = pattern.split(['*', '?', '[', '{', UNKNOWN]).next().unwrap_or_default();
        let Some((folder, _)) = start.rsplit_once('/').filter(|(folder, _)| !folder.is_empty()) else {
            return;
        };
        let folder = expand_home(folder, &self.resolver.workspace.home).unwrap_or_else(|| folder.to_owned());
        let base =
            call.text("path").filter(|path| !path.is_empty() && !path.contains(UNKNOWN)).unwrap_or(".");
        let usage = Usage { certainty: Certainty::IfNamed, ..Usage::new(Direction::Read, Reach::Tree) };
        self.path(&path_text::join(self.resolver.platform(), base, &folder), usage, None);
    }

    /// The files that the filter of a search spells out or aims at.
    fn chosen_by(&mut self, filter: &str, call: &ToolCall) -> Vec<String> {
        let folder = call.input.get("path").and_then(Value::as_str).filter(|path| !path.is_empty());
        let folder = folder.unwrap_or(".");
        let mut chosen = Vec::new();
        for list in self.named_by(filter, &call.tool) {
            // Claude Code takes several globs in one argument.
            for glob in list.split([' ', ',']).take(MAX_EXPANSION) {
                let names = names_in_glob(glob);
                let mut work = self.resolver.glob_work.get();
                if let Some(aimed) = names.first().filter(|name| is_aimed(name) && name.len() <= LONGEST_GLOB)
                {
                    let start = path_text::join(self.resolver.platform(), &self.cwd, folder);
                    let options = GlobOptions { matches_hidden: true, ..GlobOptions::default() };
                    let matches = expand_glob(self.resolver, &start, aimed, options, &mut work);
                    chosen.extend(matches.iter().flatten().map(|name| path_text::child(folder, name)));
                    self.resolver.glob_work.set(work);
                }
                chosen.extend(names.iter().map(|name| path_text::child(folder, name)));
            }
            if chosen.len() > MAX_EXPANSION {
                self.push(Target::Unreadable { text: filter.to_owned(), why: OVER_MAX_EXPANSION.to_owned() });
                break;
            }
            chosen.extend((!list.starts_with('!')).then_some(list));
        }
        chosen
    }

    /// A search only filters by its glob, so all of its matches count for a read alone.
    fn named_by(&mut self, argument: &str, tool: &str) -> Vec<String> {
        let mut names = vec![argument.to_owned()];
        if tool.starts_with("mcp")
            || argument.len() > LONGEST_GLOB
            || !argument.contains(['{', '*', '?', '['])
        {
            return names;
        }
        let mut work = self.resolver.glob_work.get();
        if work <= MAX_WORK && self.accesses.len() <= MAX_EXPANSION {
            names = expand_braces(argument, &mut work);
            let globs = names.iter().filter(|_| tool == "read");
            let matches = globs.filter_map(|glob| {
                expand_glob(self.resolver, &self.cwd, glob, GlobOptions::default(), &mut work)
            });
            let matches: Vec<String> = matches.flatten().take(MAX_EXPANSION).collect();
            names.extend(matches);
            self.resolver.glob_work.set(work);
        } else {
            let why = OVER_MAX_EXPANSION.to_owned();
            self.push(Target::Unreadable { text: argument.to_owned(), why });
        }
        names
    }

    pub(super) fn path(&mut self, path: &str, usage: Usage, tool: Option<&str>) {
        if is_stream(path) {
            return;
        }
        let (mut access, entry) = locate(self.resolver, self.settings, &self.cwd, path, usage);
        access.tool = tool.map(str::to_owned);
        self.push(Target::Path(access));
        if entry == Entry::Unknown {
            self.push(Target::Unreadable {
                text: path.to_owned(),
                why: "a path that cannot be resolved".to_owned(),
            });
        }
    }
}
