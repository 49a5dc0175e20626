//! The calls most likely to tell two policies apart, the plainest first.
//!
//! A call changes its verdict only if it meets an edited rule, and what it would get otherwise comes from
//! one other rule. So each edited pattern is tried alone and where it meets each other pattern, in the
//! spellings that the engine tells apart.

use serde_json::json;

use super::edit::Edit;
use crate::analysis::examples::quoted;
use crate::analysis::unify::unify;
use crate::analysis::variants::{blends, distinct, instances, mcp_forms, with_other_options};
use crate::analysis::{FILE_TOOLS, FILLER, counts_on, examples, instance, is_option};
use crate::files::PathProbe;
use crate::model::call::ToolCall;
use crate::model::rule::{Action, Rule};
use crate::model::surface;
use crate::text::path_text;
use crate::text::pattern::{expand_home, has_wildcard, literal_prefix};

/// Takes a call, and answers `None` to end the search.
type Sink<'s> = &'s mut dyn FnMut(ToolCall) -> Option<()>;

/// One for each way in which a command can use a file.
const FILE_COMMANDS: [&str; 7] = ["cat", "ls", "grep -r xyz", "touch", "mkdir", "rm", "cd"];
/// Patterns of paths meet in so many ways that only this many of them are tried with every tool and command.
const MOST_REGIONS_IN_FULL: usize = 300;
const OUTSIDE: &str = "/xyz/xyz";

/// The patterns of some surfaces.
struct Patterns {
    edited: Vec<String>,
    all: Vec<String>,
}

impl Patterns {
    fn new(edit: &Edit<'_>, wanted: impl Fn(&Rule) -> bool) -> Self {
        let home = &edit.new.workspace().home;
        let list = |edited_only: bool| {
            let rules = edit.rules.iter().filter(|rule| wanted(rule) && (!edited_only || edit.touches(rule)));
            let expanded =
                rules.map(|rule| expand_home(&rule.pattern, home).unwrap_or_else(|| rule.pattern.clone()));
            distinct(expanded.chain((!edited_only).then(|| "*".to_owned())))
        };
        let mut edited = list(true);
        if edit.is_general && !edited.iter().any(|pattern| pattern == "*") {
            edited.push("*".to_owned());
        }
        Self { edited, all: list(false) }
    }

    fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.edited.iter().flat_map(|edited| self.all.iter().map(move |other| (&**edited, &**other)))
    }

    /// Each edited pattern, and then where it meets each other one.
    fn regions(&self) -> impl Iterator<Item = String> {
        self.edited.iter().cloned().chain(self.pairs().flat_map(|(edited, other)| unify(edited, other)))
    }
}

struct Search<'a> {
    edit: &'a Edit<'a>,
    commands: Patterns,
    paths: Patterns,
    /// Commands that are not denied, which can carry a file or stand inside a wrapper.
    carriers: Vec<String>,
    /// Tools that take a path.
    tools: Vec<String>,
    /// `read`, `write`, and those of them whose rules have patterns.
    brief_tools: Vec<String>,
}

pub(super) fn each(edit: &Edit<'_>, probe: &dyn PathProbe, sink: Sink<'_>) -> Option<()> {
    let commands = Patterns::new(edit, |rule| counts_on(rule, surface::BASH));
    let paths = Patterns::new(edit, |rule| !rule.is_fallback() && !surface::is_textual(&rule.surface));
    let mut carriers = Vec::new();
    for policy in [edit.new, edit.old] {
        let plain = ["echo".to_owned()].into_iter().chain(commands.all.iter().flat_map(|it| instances(it)));
        let verdict = |command: &String| {
            policy.decide(&ToolCall::shell(format!("{command} {FILLER}")), probe, &[]).action()
        };
        let plain: Vec<String> = plain.take(500).collect();
        carriers.extend(plain.iter().min_by_key(|command| verdict(command)).cloned());
        carriers.extend(
            plain.into_iter().min_by_key(|it| policy.decide(&ToolCall::shell(it), probe, &[]).action()),
        );
    }
    let on_tools = edit
        .rules
        .iter()
        .filter(|rule| !surface::is_textual(&rule.surface) && !surface::is_path_family(&rule.surface));
    let tool_of = |rule: &Rule| instance(&rule.surface);
    let tools =
        FILE_TOOLS.into_iter().chain([FILLER]).map(str::to_owned).chain(on_tools.clone().map(tool_of));
    let with_patterns = on_tools.filter(|rule| !rule.is_catch_all()).map(tool_of);
    let search = Search {
        edit,
        commands,
        paths,
        carriers: distinct(carriers.into_iter()),
        tools: distinct(tools),
        brief_tools: distinct(["read", "write"].map(str::to_owned).into_iter().chain(with_patterns)),
    };

    search.plain_commands(sink)?;
    search.effects(sink)?;
    search.names(sink)?;
    search.files(sink)?;
    search.settings(sink)?;
    search.respelt_commands(sink)
}

impl Search<'_> {
    fn plain_commands(&self, sink: Sink<'_>) -> Option<()> {
        for region in self.commands.regions() {
            instances(&region).into_iter().try_for_each(|command| sink(ToolCall::shell(command)))?;
        }
        let unreadable = Patterns::new(self.edit, |rule| rule.surface == surface::UNREADABLE);
        for region in unreadable.regions() {
            for filler in ["$x", "\"$x\""] {
                sink(ToolCall::shell(region.replace('*', filler)))?;
            }
        }
        sink(ToolCall::shell("$x"))
    }

    /// Commands by their effects and hosts, and subagents by their types.
    fn effects(&self, sink: Sink<'_>) -> Option<()> {
        for surface in [surface::EFFECT, surface::NETWORK, surface::TASK] {
            let patterns = Patterns::new(self.edit, |rule| counts_on(rule, surface));
            for region in patterns.regions() {
                examples::calls(surface, &region).into_iter().try_for_each(&mut *sink)?;
            }
        }
        if !self.edit.rules.iter().any(|rule| rule.surface == surface::EFFECT) {
            return Some(());
        }
        // An edit under `bash` or `network` can lift an effect's rule, or leave a command to it.
        examples::calls(surface::EFFECT, "*").into_iter().try_for_each(&mut *sink)?;
        let named = self.commands.all.iter().take(500).flat_map(|pattern| instances(pattern));
        named.map(ToolCall::shell).try_for_each(sink)
    }

    /// The spellings by which an ask or a deny matches where an allow does not.
    fn respelt_commands(&self, sink: Sink<'_>) -> Option<()> {
        let program =
            |pattern: &str| path_text::file_name(pattern.split(' ').next().unwrap_or_default()).to_owned();
        let open_paths = self.edit.rules.iter().filter(|rule| {
            rule.action != Action::Deny && surface::is_path_family(&rule.surface) && !rule.is_catch_all()
        });
        let open_paths = distinct(open_paths.take(8).map(|rule| quoted(&instance(&rule.pattern))));
        for region in self.commands.regions() {
            // An option or a URL is a word that no path rule stops.
            let others = ["--xyz", "xyz://xyz", "$x", "\"$x\"", "../xyz"]
                .into_iter()
                .chain(open_paths.iter().map(String::as_str));
            others
                .map(|filler| region.replace('?', "q").replace('*', filler))
                .try_for_each(|it| sink(ToolCall::shell(it)))?;
            instances(&region).iter().try_for_each(|command| self.respell(command, sink))?;
        }
        for (edited, other) in self.commands.pairs().filter(|pair| pair.0 != "*" && pair.1 != "*") {
            let related = program(edited) == program(other)
                || [edited, other].iter().any(|it| has_wildcard(&program(it)));
            for (first, second) in [(edited, other), (other, edited)] {
                // One may be a wrapper of the other.
                if first.ends_with(" *")
                    && crate::programs::lookup(&program(first)).is_some_and(|it| it.program.is_wrapper())
                {
                    let wrapper = instance(first.trim_end_matches('*'));
                    for inner in instances(second) {
                        sink(ToolCall::shell(format!("{wrapper}{inner}")))?;
                        sink(ToolCall::shell(format!("{wrapper}5 {inner}")))?;
                    }
                }
                if related {
                    for command in blends(first, second) {
                        sink(ToolCall::shell(format!("/bin/{command}")))?;
                        with_other_options(&command)
                            .into_iter()
                            .try_for_each(|it| sink(ToolCall::shell(it)))?;
                        sink(ToolCall::shell(command))?;
                    }
                }
            }
        }
        Some(())
    }

    fn respell(&self, command: &str, sink: Sink<'_>) -> Option<()> {
        let (program, rest) = command.split_once(' ').unwrap_or((command, ""));
        let (options, operands): (Vec<&str>, Vec<&str>) = rest.split(' ').partition(|word| is_option(word));
        let mut spellings = vec![
            format!("/bin/{command}"),
            format!("{program} --xyz {rest}"),
            format!("{command} --xyz"),
            format!("{program} {} {}", operands.join(" "), options.join(" ")),
            format!("{program} $x"),
            format!("sudo {command}"),
            format!("timeout 5 {command}"),
        ];
        spellings.extend(with_other_options(command));
        // Beside another command, a builtin needs no rule.
        spellings.extend(self.carriers.iter().take(2).map(|carrier| format!("{carrier}; {command}")));
        spellings.into_iter().try_for_each(|spelling| sink(ToolCall::shell(spelling.trim_end())))
    }

    fn names(&self, sink: Sink<'_>) -> Option<()> {
        let texts = |surface: &str| {
            let patterns = Patterns::new(self.edit, |rule| counts_on(rule, surface));
            (distinct(patterns.regions().flat_map(|region| instances(&region))), patterns)
        };
        texts(surface::SKILL).0.into_iter().try_for_each(|name| sink(ToolCall::skill(name)))?;

        let (urls, patterns) = texts(surface::WEBFETCH);
        let whole = |pattern: &str| {
            if pattern.contains("://") { pattern.to_owned() } else { format!("https://{pattern}/*") }
        };
        let crossed = patterns.pairs().flat_map(|(edited, other)| unify(&whole(edited), &whole(other)));
        for url in urls.into_iter().chain(crossed.map(|region| instance(&region))) {
            sink(ToolCall::fetch(if url.contains("://") { url.clone() } else { format!("https://{url}/") }))?;
            sink(ToolCall::fetch(format!("http://{FILLER}/{url}")))?;
        }

        // A call has many names, and two rules may each know it by another.
        let (names, patterns) = texts(surface::MCP);
        let crossed = patterns.pairs().flat_map(|(edited, other)| {
            mcp_forms(edited)
                .into_iter()
                .flat_map(move |it| mcp_forms(other).into_iter().flat_map(move |by| unify(&it, &by)))
        });
        let own = patterns.edited.iter().flat_map(|edited| mcp_forms(edited));
        for name in own.chain(crossed).map(|region| instance(&region)) {
            let (server, tool) = name.split_once(':').unwrap_or((&name, FILLER));
            sink(ToolCall::new(format!("mcp__{server}__{tool}"), json!({})))?;
        }
        for name in &names {
            for field in ["tool", "server", "connect", "describe", "search"] {
                sink(ToolCall::new(surface::MCP, json!({ field: name })))?;
            }
        }
        sink(ToolCall::new(surface::MCP, json!({})))
    }

    fn files(&self, sink: Sink<'_>) -> Option<()> {
        self.tools.iter().try_for_each(|tool| sink(ToolCall::new(tool, json!({}))))?;
        let root = &self.edit.new.workspace().root;
        // A file is matched by its absolute and by its relative spelling.
        let anchored = |pattern: &str| match pattern.starts_with(['/', '*']) {
            true => pattern.to_owned(),
            false => path_text::child(root, pattern),
        };
        let with_folders = |patterns: &[String]| {
            let folders =
                patterns.iter().filter_map(|pattern| pattern.strip_suffix("/*")).filter(|it| !it.is_empty());
            distinct(patterns.iter().map(String::as_str).chain(folders).map(anchored))
        };
        let paths = Patterns { edited: with_folders(&self.paths.edited), all: with_folders(&self.paths.all) };
        let regions = distinct(paths.regions());
        // A tool's rule, a path rule and the outside boundary can each be needed to let a file through.
        let openings = self.edit.rules.iter().filter(|rule| {
            rule.action != Action::Deny && !rule.is_catch_all() && !surface::is_textual(&rule.surface)
        });
        let home = &self.edit.new.workspace().home;
        let openings = openings
            .map(|rule| anchored(&expand_home(&rule.pattern, home).unwrap_or_else(|| rule.pattern.clone())));
        let openings = distinct(openings.take(8));
        let deeper = regions
            .iter()
            .take(MOST_REGIONS_IN_FULL)
            .flat_map(|region| openings.iter().flat_map(|other| unify(region, other).into_iter().take(2)));
        let mut seen = rustc_hash::FxHashSet::default();
        let unseen = regions.iter().cloned().chain(deeper).filter(|region| seen.insert(region.clone()));
        for (count, region) in unseen.enumerate() {
            let use_file = if count < MOST_REGIONS_IN_FULL { Self::use_file } else { Self::use_file_briefly };
            let file = instance(&region);
            let file = file.strip_prefix(root).and_then(|rest| rest.strip_prefix('/')).unwrap_or(&file);
            use_file(self, file, sink)?;
            if literal_prefix(&region).is_empty() {
                use_file(self, &format!("/{FILLER}/{file}"), sink)?;
            }
        }
        Some(())
    }

    fn use_file(&self, file: &str, sink: Sink<'_>) -> Option<()> {
        self.tools.iter().try_for_each(|tool| sink(ToolCall::new(tool, json!({ "path": file }))))?;
        let file = quoted(file);
        FILE_COMMANDS.iter().try_for_each(|program| sink(ToolCall::shell(format!("{program} {file}"))))?;
        for carrier in &self.carriers {
            ["", "< ", "> "]
                .iter()
                .try_for_each(|link| sink(ToolCall::shell(format!("{carrier} {link}{file}"))))?;
        }
        Some(())
    }

    /// Reads and writes `file` by a command, which any policy may allow, and by each tool that has patterns.
    fn use_file_briefly(&self, file: &str, sink: Sink<'_>) -> Option<()> {
        self.brief_tools.iter().try_for_each(|tool| sink(ToolCall::new(tool, json!({ "path": file }))))?;
        let carrier = self.carriers.first().map_or("echo", String::as_str);
        ["<", ">"]
            .iter()
            .try_for_each(|link| sink(ToolCall::shell(format!("{carrier} {link} {}", quoted(file)))))
    }

    fn settings(&self, sink: Sink<'_>) -> Option<()> {
        let both = [self.edit.old.settings(), self.edit.new.settings()];
        let commands = distinct(self.commands.all.iter().take(500).flat_map(|pattern| instances(pattern)));
        for (name, tool) in both.iter().flat_map(|settings| &settings.shell_tools) {
            commands
                .iter()
                .try_for_each(|it| sink(ToolCall::new(name, json!({ &tool.command_argument: it }))))?;
        }
        if both[0] == both[1] {
            return Some(());
        }
        let files = self.paths.all.iter().map(|pattern| quoted(&instance(pattern)));
        let files: Vec<String> = files.chain([OUTSIDE.to_owned(), "\"$x\"".to_owned()]).collect();
        commands.iter().try_for_each(|command| sink(ToolCall::shell(format!("{command} \"$x\""))))?;
        for settings in both {
            for wrapper in settings.command_wrappers.iter().flatten() {
                let wrapper = instance(wrapper.trim_end_matches('*'));
                commands.iter().try_for_each(|inner| sink(ToolCall::shell(format!("{wrapper}{inner}"))))?;
            }
            for free in settings.infrastructure_paths.iter().flatten() {
                let free = expand_home(free, &self.edit.new.workspace().home).unwrap_or_else(|| free.clone());
                self.use_file(&instance(&free), sink)?;
                self.use_file(&path_text::child(&instance(&free), FILLER), sink)?;
            }
            let mut declared: Vec<_> =
                settings.command_effects.iter().map(|(name, it)| (name.clone(), it)).collect();
            while let Some((words, effects)) = declared.pop() {
                for option in effects.unless_option.iter().map(String::as_str).chain([""]) {
                    sink(ToolCall::shell(format!("{words} {option}").trim_end()))?;
                    files
                        .iter()
                        .try_for_each(|file| sink(ToolCall::shell(format!("{words} {option} {file}"))))?;
                }
                declared.extend(
                    effects.subcommands.iter().map(|(word, inner)| (format!("{words} {word}"), inner)),
                );
            }
        }
        Some(())
    }
}
