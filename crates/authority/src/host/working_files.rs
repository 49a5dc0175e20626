//! Files outside the project that a host lets its agent use: its own notes, and folders that the user added.

use std::path::{Path, PathBuf};

use sayso_domain::access::PathAccess;
use sayso_domain::{Decision, Finding, Origin, Rule, Target, pattern_matches, surface};

/// What a host lets its agent do with some files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Use {
    Read,
    ReadAndWrite,
    /// Whatever it may do in the project.
    AsTheProject,
}

/// Some of the files below one folder.
#[derive(Debug, Clone)]
pub struct WorkingFiles {
    /// The folder. It is compared with resolved paths, so it must have no link in it.
    pub folder: PathBuf,
    /// Each covers what it matches below `folder`, and all that is inside that.
    patterns: &'static [&'static str],
    allowed: Use,
}

impl WorkingFiles {
    /// What `patterns` match below `folder`, which the agent may read.
    pub fn read(folder: &Path, patterns: &'static [&'static str]) -> Self {
        Self { folder: folder.to_owned(), patterns, allowed: Use::Read }
    }

    /// What `patterns` match below `folder`, which the agent may read and write.
    pub fn written(folder: &Path, patterns: &'static [&'static str]) -> Self {
        Self { folder: folder.to_owned(), patterns, allowed: Use::ReadAndWrite }
    }

    /// A folder that the user has given to the host beside the project.
    pub fn added(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), patterns: &["*"], allowed: Use::AsTheProject }
    }

    fn excuses(&self, finding: &Finding, path: &PathAccess) -> bool {
        let is_usual = match self.allowed {
            Use::Read => !path.direction.writes(),
            Use::ReadAndWrite => true,
            Use::AsTheProject => finding.surface.starts_with(surface::EXTERNAL),
        };
        let Ok(below) = Path::new(&path.resolved).strip_prefix(&self.folder) else { return false };
        let mut names = below.ancestors().filter_map(Path::to_str);
        is_usual && names.any(|name| self.patterns.iter().any(|pattern| pattern_matches(pattern, name)))
    }
}

/// Whether a call asks only because catch-all rules meet the files that `find` gives.
pub(super) fn are_all_that_asks(decision: &Decision, find: impl FnOnce() -> Vec<WorkingFiles>) -> bool {
    let insisting = decision.deciding().filter(|finding| !finding.rule().is_some_and(yields_to_host));
    let asking: Option<Vec<(&Finding, &PathAccess)>> =
        insisting.map(|finding| Some((finding, unnamed_outside_file(finding)?))).collect();
    let Some(asking) = asking.filter(|asking| !asking.is_empty()) else { return false };
    let known = find();
    asking.iter().all(|(finding, path)| known.iter().any(|files| files.excuses(finding, path)))
}

fn yields_to_host(rule: &Rule) -> bool {
    !rule.locked && (rule.defers || (rule.is_fallback() && rule.origin == Origin::Builtin))
}

fn unnamed_outside_file(finding: &Finding) -> Option<&PathAccess> {
    let names_nothing = finding.rule().is_some_and(|rule| rule.is_catch_all() && !rule.locked);
    match &finding.access.target {
        Target::Path(path) if names_nothing && path.outside => Some(path),
        _ => None,
    }
}
