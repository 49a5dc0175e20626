//! The folders that a program can reach at all: the system, toolchains, caches, the project, and those named.

use std::collections::BTreeMap;

use super::places::holds;
use super::planner::Planner;
use super::tools::USUAL_FOLDERS;
use super::verdict::Counting;
use super::{Exposure, GapKind, base};
use crate::files::{Entry, Resolved};
use crate::model::rule::{Action, Rule};
use crate::model::surface;
use crate::policy::Policy;
use crate::text::path_text;
use crate::text::pattern::{expand_home, has_wildcard};

/// Why a file or folder is opened.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// The home folder is hidden even if it lies in an open one.
    Home,
    Scratch,
    System,
    Toolchain,
    /// A variable such as `PYTHONPATH` names it. It may be another project, with secrets of its own.
    Library,
    Cache,
    /// A missing one is scratch.
    NeededCache,
    /// A missing one is made.
    UsedCache,
    Temporary,
    Repository,
    Rule,
    Setting,
    Call,
    Project,
}

impl Purpose {
    fn cause(self) -> &'static str {
        match self {
            Self::Home => "the home folder",
            Self::Scratch | Self::Cache | Self::NeededCache | Self::UsedCache => "a build cache",
            Self::System => "the system",
            Self::Toolchain => "a toolchain",
            Self::Library => "a variable lists it among the libraries",
            Self::Temporary => "a temporary folder",
            Self::Repository => "the repository around the project",
            Self::Rule => "a rule allows it",
            Self::Setting => "the setting `sandbox`",
            Self::Call => "the call is allowed to use it",
            Self::Project => "the project",
        }
    }

    pub(super) fn counting(self) -> Counting {
        match self {
            Self::System => Counting::Named,
            Self::Temporary | Self::Rule | Self::Project => Counting::All,
            _ => Counting::NamedOrLocked,
        }
    }

    pub(super) fn is_searched(self) -> bool {
        matches!(
            self,
            Self::Library | Self::Repository | Self::Rule | Self::Setting | Self::Call | Self::Project
        )
    }
}

pub(super) struct Opening {
    pub path: String,
    pub ceiling: Exposure,
    pub purpose: Purpose,
}

impl Planner<'_> {
    /// Gives each opening its place, and returns those that show real files.
    pub(super) fn open(&mut self) -> Vec<Opening> {
        self.open_each(self.wanted())
    }

    pub(super) fn open_each(&mut self, wanted: Vec<Opening>) -> Vec<Opening> {
        let mut openings = self.resolved(wanted);
        openings.sort_by(|left, right| (&left.path, left.ceiling).cmp(&(&right.path, right.ceiling)));
        let mut opened: Vec<Opening> = Vec::new();
        for opening in openings {
            if self.place(&opening) {
                opened.retain(|earlier| earlier.path != opening.path);
                opened.push(opening);
            }
        }
        opened
    }

    /// Whether it adds real files to what is open.
    fn place(&mut self, opening: &Opening) -> bool {
        let Opening { path, ceiling, purpose } = opening;
        let around = self.exposure(path);
        let is_made = *purpose == Purpose::UsedCache && self.entry(path) == Entry::Missing;
        let entry = if is_made { Entry::Folder } else { self.entry(path) };
        if *purpose == Purpose::Home && around.is_readable() {
            self.set(path, Exposure::Hidden, purpose.cause());
        }
        if *ceiling <= around && *purpose != Purpose::Project {
            return false;
        }
        let verdict = match entry {
            _ if !ceiling.is_readable() => None,
            Entry::Folder => Some(self.judge.folder(path, *ceiling, purpose.counting())),
            Entry::File => Some(self.judge.file(path, *ceiling, purpose.counting())),
            _ => None,
        };
        let is_needed = matches!(
            purpose,
            Purpose::Scratch | Purpose::NeededCache | Purpose::UsedCache | Purpose::Temporary
        );
        let is_enough = |exposure: Exposure| match purpose {
            Purpose::Project => true,
            _ if is_made => exposure == Exposure::Writable,
            Purpose::Temporary => exposure == Exposure::Writable,
            _ => exposure.is_readable() && exposure > around,
        };
        let Some(verdict) = verdict.filter(|verdict| is_enough(verdict.exposure)) else {
            if is_needed && around == Exposure::Hidden {
                self.set(path, Exposure::Scratch, purpose.cause());
            }
            return false;
        };
        self.set(path, verdict.exposure, verdict.cause.as_deref().unwrap_or(purpose.cause()));
        self.carried.missing_folders.extend(is_made.then(|| path.clone()));
        if verdict.is_lenient {
            self.note_gap(path, GapKind::Opened);
        }
        if entry == Entry::Folder && !purpose.is_searched() {
            self.note_gap(path, GapKind::Unsearched);
        } else if entry == Entry::Folder && verdict.exposure == Exposure::Writable {
            self.note_gap(path, GapKind::NewFiles);
        }
        true
    }

    fn wanted(&self) -> Vec<Opening> {
        let policy = self.judge.policy;
        let settings = &policy.settings().sandbox;
        let mut wanted = self.tool_openings();
        let mut want = |paths: Vec<String>, ceiling: Exposure, purpose: Purpose| {
            wanted.extend(paths.into_iter().map(|path| Opening { path, ceiling, purpose }));
        };
        let expanded = |paths: &[&str]| paths.iter().filter_map(|path| self.expand(path)).collect();
        let configured = |paths: &[String]| {
            paths.iter().filter_map(|path| configured(path, policy, &self.machine.variables)).collect()
        };
        want(expanded(&["~"]), Exposure::Hidden, Purpose::Home);
        want(expanded(&base::SYSTEM), Exposure::ReadOnly, Purpose::System);
        want(expanded(&base::TEMPORARY), Exposure::Writable, Purpose::Temporary);
        want(Vec::from_iter(self.surrounding_repository()), self.surrounding_ceiling(), Purpose::Repository);
        let rules = policy.rules();
        let by_rule = rules.iter().filter_map(|it| self.expand(allowed_by(it, surface::EXTERNAL_READ)?));
        want(by_rule.collect(), Exposure::Writable, Purpose::Rule);
        want(configured(&settings.read), Exposure::ReadOnly, Purpose::Setting);
        want(configured(&settings.write), Exposure::Writable, Purpose::Setting);
        want(self.needs.read.clone(), Exposure::ReadOnly, Purpose::Call);
        want(self.needs.write.clone(), Exposure::Writable, Purpose::Call);
        want(vec![policy.workspace().root.clone()], Exposure::Writable, Purpose::Project);
        wanted
    }

    /// The same openings where they really are, without those that cannot be trusted.
    fn resolved(&mut self, wanted: Vec<Opening>) -> Vec<Opening> {
        let resolver = self.resolver;
        let home = self.expand("~").map(|home| resolver.resolve(&home).path.clone());
        let may_be_written = |it: &&Opening| it.ceiling == Exposure::Writable && it.purpose != Purpose::Rule;
        let writable: Vec<String> =
            wanted.iter().filter(may_be_written).map(|it| resolver.resolve(&it.path).path.clone()).collect();
        let mut openings = Vec::new();
        for opening in wanted {
            let real = resolver.resolve(&opening.path);
            // An earlier call could have made such a link, to open whatever it likes.
            let is_planted = self.is_planted(&real)
                || real.links.iter().any(|link| writable.iter().any(|folder| holds(folder, link)));
            let is_too_wide = home.as_ref().is_some_and(|home| holds(&real.path, home));
            let is_closed = base::NEVER_OPENED.iter().any(|folder| holds(folder, &real.path));
            let is_sound = match opening.purpose {
                Purpose::Home | Purpose::System | Purpose::Project => true,
                Purpose::Setting => !is_planted,
                Purpose::Temporary => !is_planted && !is_closed && home.as_ref() != Some(&real.path),
                _ => !is_planted && !is_too_wide && !is_closed,
            };
            if is_sound && real.path != "/" {
                self.links.extend(real.links.iter().cloned());
                openings.push(Opening { path: real.path.clone(), ..opening });
            }
        }
        openings
    }

    /// Whether a link on the way to `real` lies in a place that is already known to be writable.
    pub(super) fn is_planted(&self, real: &Resolved) -> bool {
        real.links.iter().any(|link| self.exposure(link) == Exposure::Writable)
    }

    pub(super) fn expand(&self, path: &str) -> Option<String> {
        expanded(path, self.judge.policy, &self.machine.variables)
    }
}

/// The file or folder outside the project that a rule of the user's own allows as a whole, on `surface`.
///
/// What a preset lets an agent read is too much to search before every call, and programs do not need it.
/// Inside, there is no host that an allow could defer to.
pub(super) fn allowed_by<'r>(rule: &'r Rule, surface: &str) -> Option<&'r str> {
    let opens = rule.action == Action::Allow && !rule.defers && surface::applies(&rule.surface, surface);
    let path = rule.pattern.trim_end_matches('*');
    // Without a star, a rule on a folder says nothing of what it holds, and the verdict will show that.
    let is_whole = path.len() == rule.pattern.len() || path.ends_with('/');
    (opens && is_whole && !rule.is_from_preset() && !has_wildcard(path)).then_some(path)
}

/// The absolute path that a leading `~` or `$NAME` stands for.
pub(super) fn expanded(path: &str, policy: &Policy, variables: &BTreeMap<String, String>) -> Option<String> {
    let home = match &policy.workspace().home {
        unknown if unknown.is_empty() => variables.get("HOME").unwrap_or(unknown),
        home => home,
    };
    let absolute = match expand_home(path, home) {
        Some(in_home) => in_home,
        None if path.starts_with('$') => {
            let (name, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
            let usual =
                || expanded(USUAL_FOLDERS.iter().find(|(it, _)| *it == &name[1..])?.1, policy, variables);
            let value = variables.get(&name[1..]).filter(|value| !value.is_empty());
            value.cloned().or_else(usual)? + rest
        }
        None => path.to_owned(),
    };
    absolute.starts_with('/').then_some(absolute)
}

/// A path from the settings, which may be relative to the project, and may end in `/*`.
pub(super) fn configured(
    path: &str,
    policy: &Policy,
    variables: &BTreeMap<String, String>,
) -> Option<String> {
    let path = path.strip_suffix("/**").or_else(|| path.strip_suffix("/*")).unwrap_or(path);
    if path.starts_with(['~', '$', '/']) {
        expanded(path, policy, variables)
    } else {
        Some(path_text::child(&policy.workspace().root, path))
    }
}
