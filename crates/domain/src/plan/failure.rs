//! Tells a model what the sandbox refused. The kernel does not say, and programs often mislead.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::machine::Remembered;
use super::{Exposure, Machine, Plan, variables};
use crate::files::{PathProbe, Resolver};
use crate::judge::confinement::UNCONFINED_MARK;
use crate::model::needs::Needs;
use crate::policy::Policy;
use crate::text::pattern::expand_home;
use crate::text::{Platform, path_text};

const MOST_LINES: usize = 200;
const MOST_CAUSES: usize = 5;
const LONGEST_LINE: usize = 2000;

const CANNOT_WRITE: [&str; 5] =
    ["read-only file system", "erofs", "resource busy", "ebusy", "readonly database"];
const CANNOT_OPEN: [&str; 10] = [
    "does not exist",
    "permission denied",
    "eacces",
    "operation not permitted",
    "eperm",
    "no such file",
    "enoent",
    "not found",
    "cannot find",
    "unable to",
];
const CANNOT_CONNECT: [&str; 8] = [
    "the sandbox refused a connection",
    "network is unreachable",
    "could not resolve",
    "failure in name resolution",
    "eai_again",
    "connection refused",
    "econnrefused",
    "failed to connect",
];
const PINNED: &str = "holds a protected file, and so stays";
const HIDDEN: &str = "is outside the project, and neither a rule nor the setting `sandbox` opens it";
const NETWORK: &str = "it reaches only servers that this session started in the sandbox, \
    hosts that `network` allows through HTTP_PROXY, \
    and those of this machine's ports that a `network` rule names";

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

    /// The refusals that its output points to, with their rules and the way to ask for an unconfined run.
    pub fn explanation(&self, policy: &Policy, machine: &Machine, probe: &dyn PathProbe) -> Option<String> {
        let mut causes: Vec<String> =
            self.refused_files(policy, machine, probe).into_iter().take(MOST_CAUSES).collect();
        if self.lines_with(&CANNOT_CONNECT).next().is_some() && self.has_failed {
            causes.push(NETWORK.to_owned());
        }
        let dropped = variables::dropped(machine, &policy.settings().sandbox);
        let missed = dropped.iter().filter(|name| self.has_failed && self.output.contains(name.as_str()));
        causes.extend(
            missed.map(|name| format!("the variable {name} is withheld (see `sandbox.keepVariables`)")),
        );
        (!causes.is_empty()).then(|| {
            format!(
                "This command ran in sayso's sandbox, where {}. Do not work around that. \
                 If the task needs it, \
                 send the command again with `{UNCONFINED_MARK}` as its first line, and the user is asked.",
                causes.join("; ")
            )
        })
    }

    fn lines_with(&self, phrases: &[&str]) -> impl Iterator<Item = &'a str> {
        let lines = self.output.lines().rev().filter(|line| line.len() <= LONGEST_LINE);
        lines.filter(|line| says(line, phrases)).take(MOST_LINES)
    }

    fn refused_files(&self, policy: &Policy, machine: &Machine, probe: &dyn PathProbe) -> BTreeSet<String> {
        let lines: Vec<&str> = self.lines_with(&CANNOT_WRITE).chain(self.lines_with(&CANNOT_OPEN)).collect();
        if lines.is_empty() {
            return BTreeSet::new();
        }
        let plan = Plan::new(policy, self.needs, machine, probe);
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
                let why = match place.map(|place| (place.exposure, &place.cause)) {
                    _ if is_speaker && is_write => continue,
                    Some((Exposure::Masked, cause)) => format!("cannot be opened: {cause}"),
                    Some((Exposure::ReadOnly, cause)) if is_write && looks_like_path => {
                        format!("is read-only: {cause}")
                    }
                    _ if is_write && plan.pinned.contains(&real.path) => PINNED.to_owned(),
                    Some((Exposure::ReadOnly | Exposure::Writable, _)) => continue,
                    _ if !looks_like_path || real.path.starts_with("/dev/") => continue,
                    _ if is_write || real.exists() => HIDDEN.to_owned(),
                    _ => continue,
                };
                causes.insert(format!("`{word}` {why}"));
            }
        }
        causes
    }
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
