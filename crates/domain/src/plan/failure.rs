//! Tells a model what the sandbox refused. The kernel does not say, and programs often mislead.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use super::carried::{COPY, gpu_devices};
use super::copies::MARK;
use super::hidden_links::HiddenLink;
use super::machine::Remembered;
use super::{Exposure, Machine, Needs, Plan, UNCONFINED_MARK, Withheld};
use crate::files::{Entry, PathProbe, Resolved, Resolver};
use crate::model::extra::{Extra, NEEDS_MARK};
use crate::policy::Policy;
use crate::text::pattern::expand_home;
use crate::text::{Platform, path_text};

/// What a note for the model says before its causes.
pub const NOTE_OPENING: &str = "This command ran in sayso's sandbox, where ";

const MOST_LINES: usize = 200;
const MOST_CAUSES: usize = 5;
const MOST_NAMES: usize = 30;
const LONGEST_LINE: usize = 2000;

const CANNOT_WRITE: [&str; 5] =
    ["read-only file system", "erofs", "resource busy", "ebusy", "readonly database"];
const CANNOT_OPEN: [&str; 11] = [
    "does not exist",
    "permission denied",
    "eacces",
    "operation not permitted",
    "eperm",
    "no such file",
    "enoent",
    "not found",
    "cannot find",
    "cannot connect",
    "unable to",
];
const CANNOT_CONNECT: [&str; 4] =
    ["network is unreachable", "could not resolve", "failure in name resolution", "eai_again"];
/// What a program says when it has been given a placeholder.
const NOT_ACCEPTED: [&str; 12] = [
    "401",
    "403",
    "access denied",
    "api key",
    "authenticat",
    "credential",
    "decrypt",
    "invalid key",
    "password",
    "secret",
    "token",
    "unauthori",
];
const PORT_IS_TAKEN: [&str; 2] = ["already in use", "eaddrinuse"];
const NO_GPU: [&str; 6] = ["cuda", "driver", "gpu", "nvidia", "rocm", "vulkan"];

const PINNED: &str = "holds a protected file, and so stays";
const HIDDEN: &str = "is outside the project, and neither a rule nor the setting `sandbox` opens it";
const NETWORK: &str = "other machines are reached only through the proxy that HTTPS_PROXY names";
const PORT_HOLDERS: &str = "a port is in use if the user's own server or one of this session listens on it. \
    `lsof` sees neither, but `ps` lists this session's processes";

/// A confined command that has ended.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Ended<'a> {
    /// The absolute folder that it ran in.
    pub cwd: &'a str,
    /// What it printed.
    pub output: &'a str,
    /// What it was given beyond the default plan.
    pub needs: &'a Needs,
    /// Whether it is known to have failed.
    pub has_failed: bool,
}

impl<'a> Ended<'a> {
    /// A command that printed `output`.
    pub fn new(cwd: &'a str, output: &'a str, needs: &'a Needs, has_failed: bool) -> Self {
        Self { cwd, output, needs, has_failed }
    }

    /// The refusals that its output points to, each with its cause and the way to ask for what was refused.
    pub fn explanation(&self, policy: &Policy, machine: &Machine, probe: &dyn PathProbe) -> Option<String> {
        let refused_lines: Vec<&str> =
            self.lines_with(&CANNOT_WRITE).chain(self.lines_with(&CANNOT_OPEN)).collect();
        let shows_placeholder = self.says(&[&MARK.to_lowercase()]);
        // What only looks fails for reasons of its own, and prints any word.
        let has_failed = self.has_failed && !self.needs.only_looks;
        if !has_failed && refused_lines.is_empty() && !shows_placeholder {
            return None;
        }
        let plan = Plan::new(policy, self.needs, machine, probe);
        let files = self.refused_files(&refused_lines, &plan, policy, probe);
        let mut causes: Vec<String> = files.into_iter().take(MOST_CAUSES).collect();

        let is_not_accepted = shows_placeholder || (has_failed && self.says(&NOT_ACCEPTED));
        let is_apart = |char: char| !char.is_ascii_alphanumeric() && char != '_';
        let is_named = |name: &str| has_failed && self.output.split(is_apart).any(|word| word == name);
        let withheld = plan.carried.withheld.iter();
        causes.extend(placeholders(withheld.filter(|it| is_not_accepted || is_named(&it.name)), policy));
        let dropped = plan.carried.dropped_variables.iter().filter(|name| is_named(name));
        causes.extend(dropped.map(|name| format!("the variable {name} is removed")));
        if has_failed {
            causes.extend(plan.carried.notices.iter().take(MOST_CAUSES).cloned());
            causes.extend(self.says(&PORT_IS_TAKEN).then(|| PORT_HOLDERS.to_owned()));
            causes.extend(self.says(&CANNOT_CONNECT).then(|| NETWORK.to_owned()));
        }
        if has_failed && plan.carried.devices.is_empty() && self.says(&NO_GPU) {
            let has_gpu = !gpu_devices(probe).is_empty();
            causes.extend(has_gpu.then(|| format!("the GPU is hidden{}", cure(&Extra::Gpu))));
        }
        let causes = Some(causes.join("; ")).filter(|causes| !causes.is_empty())?;
        let line = match causes.contains(NEEDS_MARK) {
            true => format!("the `{NEEDS_MARK}` line above, or else `{UNCONFINED_MARK}`,"),
            false => format!("`{UNCONFINED_MARK}`"),
        };
        Some(format!(
            "{NOTE_OPENING}{causes}. Do not work around that. \
             If the task needs it, send the command again with {line} as its first line. \
             The user is then asked."
        ))
    }

    fn says(&self, phrases: &[&str]) -> bool {
        self.lines_with(phrases).next().is_some()
    }

    fn lines_with(&self, phrases: &[&str]) -> impl Iterator<Item = &'a str> {
        let lines = self.output.lines().rev().filter(|line| line.len() <= LONGEST_LINE);
        lines.filter(|line| says(line, phrases)).take(MOST_LINES)
    }

    fn refused_files(
        &self,
        lines: &[&str],
        plan: &Plan,
        policy: &Policy,
        probe: &dyn PathProbe,
    ) -> BTreeSet<String> {
        let remembered = Remembered::new(probe);
        let guards = OnceLock::new();
        let resolver = Resolver::new(&remembered, policy.workspace(), &guards);
        let mut causes = BTreeSet::new();
        for line in lines {
            let is_write = says(line, &CANNOT_WRITE);
            for word in possible_paths(line) {
                let expanded = expand_home(word, &policy.workspace().home).unwrap_or_else(|| word.to_owned());
                let real = resolver.resolve(&path_text::join(Platform::Linux, self.cwd, &expanded));
                let place = plan.place_of(&real.path);
                let looks_like_path = word.contains(['/', '.']);
                let is_speaker = word.contains("bin/") && line.starts_with(word);
                let is_socket = real.entry == Entry::File && says(line, &["connect", "socket", ".sock"]);
                let why = match place.map(|place| (place.exposure, place.cause.to_string())) {
                    _ if is_speaker && is_write => continue,
                    Some((Exposure::Masked, cause)) => {
                        format!(
                            "cannot be opened: {cause}{}",
                            cure_for_path(&real, false, policy, &remembered)
                        )
                    }
                    Some((Exposure::ReadOnly, cause)) if is_write && cause == COPY => {
                        format!("is read-only: {cause}, and only the user can change the real file")
                    }
                    Some((Exposure::ReadOnly, cause)) if is_write && looks_like_path => {
                        format!("is read-only: {cause}{}", cure_for_path(&real, true, policy, &remembered))
                    }
                    _ if is_write && plan.pinned.contains(&real.path) => PINNED.to_owned(),
                    _ if is_socket
                        && is_socket_name(&real.path)
                        && !plan.carried.sockets.contains(&real.path) =>
                    {
                        format!("is another program's socket{}", cure(&Extra::Socket(real.path.clone())))
                    }
                    Some((Exposure::ReadOnly | Exposure::Writable, _)) => continue,
                    _ if !looks_like_path || real.path.starts_with("/dev/") => continue,
                    _ if is_write || real.exists() => {
                        format!("{HIDDEN}{}", cure_for_path(&real, is_write, policy, &remembered))
                    }
                    _ => continue,
                };
                causes.insert(format!("`{word}` {why}"));
            }
        }
        let is_named = |name: &str| {
            lines
                .iter()
                .flat_map(|line| possible_paths(line))
                .any(|word| word.split('/').any(|it| it == name))
        };
        let links = (!lines.is_empty()).then(|| plan.hidden_links(&resolver, probe, &is_named));
        for HiddenLink { link, target } in links.into_iter().flatten() {
            let cure = cure_for_path(&resolver.resolve(&target), false, policy, &remembered);
            causes.insert(format!("`{link}` is a link to {target}, which {HIDDEN}{cure}"));
        }
        causes
    }
}

impl Plan {
    /// What a model should know before its first command, since a program may say nothing of what it missed.
    pub fn briefing(&self, policy: &Policy) -> Option<String> {
        let root = &policy.workspace().root;
        let masked = self.places.iter().filter(|place| place.exposure == Exposure::Masked);
        let masked: Vec<&str> =
            masked.filter_map(|it| path_text::below(Platform::Linux, &it.path, root)).collect();
        let mut facts = Vec::from_iter(placeholders(self.carried.withheld.iter(), policy));
        facts.extend((!masked.is_empty()).then(|| format!("these cannot be opened: {}", listed(&masked))));
        facts.extend(self.carried.notices.iter().take(MOST_CAUSES).cloned());
        (!facts.is_empty()).then(|| {
            format!(
                "Shell commands run in sayso's sandbox, where {}. A test that needs one of these \
                 may fail or be skipped, and a build may keep a placeholder. \
                 Tell the user if that matters to the task.",
                facts.join("; ")
            )
        })
    }
}

fn placeholders<'a>(withheld: impl Iterator<Item = &'a Withheld>, policy: &Policy) -> Option<String> {
    let mut by_source: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for Withheld { file, name } in withheld {
        let short = |file| path_text::below(Platform::Linux, file, &policy.workspace().root).unwrap_or(file);
        by_source.entry(file.as_deref().map_or("the environment", short)).or_default().insert(name);
    }
    let sources = by_source.into_iter().take(MOST_CAUSES);
    let sources: Vec<String> =
        sources.map(|(source, names)| format!("{} in {source}", listed(&Vec::from_iter(names)))).collect();
    let cure = cure(&Extra::Variable("NAME".to_owned()));
    (!sources.is_empty()).then(|| format!("a placeholder stands for {}{cure}", sources.join(" and for ")))
}

fn listed(names: &[&str]) -> String {
    let shown = names[..names.len().min(MOST_NAMES)].join(", ");
    if names.len() > MOST_NAMES { format!("{shown} and {} more", names.len() - MOST_NAMES) } else { shown }
}

fn cure(extra: &Extra) -> String {
    format!(" (ask with `{NEEDS_MARK} {extra}`)")
}

/// The way to ask for the nearest folder that exists, unless that is too much to open.
fn cure_for_path(real: &Resolved, is_write: bool, policy: &Policy, probe: &dyn PathProbe) -> String {
    let nearest = super::planner::ancestors(&real.path).find(|path| probe.entry(path) != Entry::Missing);
    let path = nearest.unwrap_or_default().to_owned();
    let extra = if is_write { Extra::Write(path) } else { Extra::Read(path) };
    policy.openable_extra(extra, "/", probe).map(|extra| cure(&extra)).unwrap_or_default()
}

fn is_socket_name(path: &str) -> bool {
    let name = path_text::file_name(path);
    path.starts_with("/run/") || name.contains("sock") || name.starts_with(".s.")
}

fn says(line: &str, phrases: &[&str]) -> bool {
    let line = line.to_lowercase();
    phrases.iter().any(|phrase| line.contains(phrase))
}

/// The words of a message, and what it quotes.
fn possible_paths(line: &str) -> impl Iterator<Item = &str> {
    const QUOTES: [char; 5] = ['\'', '"', '`', '‘', '’'];
    let quoted = line.split(QUOTES).skip(1).step_by(2);
    let words =
        line.split(|it: char| it.is_whitespace() || QUOTES.contains(&it) || ":,;()[]<>=".contains(it));
    // A word that ends a sentence keeps its full stop, and `.` alone is no file that was refused.
    words.map(|word| word.trim_end_matches('.')).chain(quoted).filter(|word| word.len() > 1)
}
