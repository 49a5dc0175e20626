//! The rules that could settle one ask, and that are narrow enough to propose.

use std::sync::Arc;

use super::reach::reaches_further;
use crate::files::{Entry, PathProbe};
use crate::judge::Spellings;
use crate::model::access::{
    Access, Argument, CommandAccess, NamedAccess, PathAccess, Reach, Shape, Standing, Target, UNKNOWN,
};
use crate::model::decision::{Decision, Finding};
use crate::model::surface;
use crate::model::workspace::Workspace;
use crate::policy::Policy;
use crate::policy::suggestion::{command_pattern, launcher_pattern};
use crate::programs::{Risk, Role, Runs, is_system_program, lookup};
use crate::text::path_text;
use crate::text::pattern::has_wildcard;

const LONGEST_PATTERN: usize = 120;

/// Words that mark a program, a subcommand or a tool as destructive or as running code, whoever made it.
const ALARMING: &str = "delete del destroy drop dropdb dropuser remove rm rmi purge prune wipe erase nuke \
    reset kill terminate uninstall unpublish publish deploy push force truncate mkfs flush flushall revoke \
    down rollback userdel exec execute eval evaluate shell bash sh powershell python repl codemode sql \
    sudo";

/// Subcommands that fetch and run other people's code, so that their operands matter.
const INSTALLING: [&str; 6] = ["install", "i", "add", "get", "update", "upgrade"];

/// Tasks whose variants, such as `test:unit`, can share a rule.
const CHECKING: [&str; 4] = ["test", "lint", "check", "build"];

/// Commands that are harmless but for some options. A suggestion keeps asking about those.
const EXCEPTIONS: [(&str, &[&str]); 11] = [
    ("find *", &["find * -delete *"]),
    ("sed *", &["sed -i *"]),
    ("git branch *", &["git branch -D *", "git branch -f *"]),
    ("git tag *", &["git tag -d *", "git tag -f *"]),
    ("git switch *", &["git switch -f *"]),
    ("rg *", &["rg --pre *"]),
    ("sort *", &["sort --compress-program *"]),
    ("tar *", &["tar --remove-files *"]),
    ("zip *", &["zip -m *"]),
    ("date *", &["date -s *"]),
    (GITHUB_READS, &["gh api -X *", "gh api -f *", "gh api -F *", "gh api --input *"]),
];

/// Without a method, a field or a body, this only reads.
const GITHUB_READS: &str = "gh api repos/*";

const SYSTEM_FOLDERS: [&str; 6] = ["etc", "proc", "sys", "dev", "boot", "run"];
const INSTALLED_FOLDERS: [&str; 9] =
    ["usr", "bin", "sbin", "lib", "opt", "var", "private", "System", "Library"];

/// An allow.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Candidate {
    pub surface: String,
    pub pattern: String,
}

impl Candidate {
    /// The asks that must follow it.
    pub(super) fn exceptions(&self) -> &'static [&'static str] {
        let listed =
            EXCEPTIONS.iter().find(|(pattern, _)| self.surface == surface::BASH && *pattern == self.pattern);
        listed.map_or(&[], |(_, asks)| asks)
    }
}

pub(super) fn candidates(
    finding: &Finding,
    decision: &Decision,
    policy: &Policy,
    probe: &dyn PathProbe,
) -> Vec<Candidate> {
    let workspace = policy.workspace();
    let patterns = match &finding.access.target {
        Target::Command(command) if finding.surface == surface::BASH => {
            let assessment = decision.assessment_of(finding);
            let has_exceptions = |pattern: &str| EXCEPTIONS.iter().any(|(known, _)| *known == pattern);
            let mut patterns = for_command(command, workspace);
            patterns.retain(|it| has_exceptions(it) || !reaches_further(it, assessment.effects, policy));
            patterns.extend(launcher_pattern(command, &assessment));
            patterns
        }
        Target::Path(path) => for_path(path, is_file(path, decision, probe), &finding.surface, workspace),
        Target::Named(named) => for_name(named).into_iter().collect(),
        _ => Vec::new(),
    };
    let fit = patterns.into_iter().filter(|pattern| {
        pattern.len() <= LONGEST_PATTERN
            && !pattern.contains(UNKNOWN)
            && crate::text::printable(pattern) == **pattern
    });
    fit.map(|pattern| Candidate { surface: finding.surface.clone(), pattern }).collect()
}

/// Whether it gives a program that the table lacks an alarming subcommand, which `program *` would cover.
pub(super) fn has_alarming_verb(finding: &Finding) -> bool {
    let Target::Command(command) = &finding.access.target else { return false };
    let Some((program, rest)) = command.words.split_first() else { return false };
    let mut verbs = rest.iter().filter(|word| !word.value.starts_with('-')).take(2);
    lookup(path_text::file_name(&program.value)).is_none()
        && verbs.any(|verb| !verb.value.contains([' ', '/', '.']) && is_alarming(&verb.value))
}

fn is_alarming(name: &str) -> bool {
    let mut spaced = String::new();
    let mut after_lowercase = false;
    for char in name.chars() {
        spaced.extend((after_lowercase && char.is_uppercase()).then_some(' '));
        spaced.push(char.to_ascii_lowercase());
        after_lowercase = char.is_lowercase();
    }
    // A script's `.sh` says nothing about what it does.
    let spaced = spaced.replace(".sh", "");
    spaced
        .split(|char: char| !char.is_alphabetic())
        .any(|word| ALARMING.split_whitespace().any(|it| it == word))
}

/// Whether a program that the table lacks is given what looks like a command, as in `with-env A=1 jest`.
fn seems_to_wrap(command: &CommandAccess) -> bool {
    let is_tool = |word: &Argument| {
        lookup(&word.value)
            .is_some_and(|known| known.program.depth > 0 || known.program.rest == Role::Unknown)
    };
    let arguments = command.words.get(1..).unwrap_or_default();
    let first = arguments.iter().find(|word| !word.value.starts_with('-') && !word.value.contains('='));
    first.into_iter().chain(arguments.iter().skip_while(|word| word.value != "--").nth(1)).any(is_tool)
}

fn for_command(command: &CommandAccess, workspace: &Workspace) -> Vec<String> {
    let spellings = Spellings::new(command, workspace.platform);
    let invocation = spellings.invocation();
    let Some(program) = command.words.first().map(|word| word.value.as_str()) else { return Vec::new() };
    let is_local =
        program.contains('/') && !workspace.platform.is_absolute(program) && !program.starts_with('~');
    // Anyone could put another program at a path such as `/tmp/tool`.
    let is_settled = is_system_program(program) || (is_local && path_text::climbs(program) == 0);
    if command.standing != Standing::Ordinary || !command.hazards.is_empty() || !is_settled {
        return Vec::new();
    }
    if command.text().starts_with(GITHUB_READS.trim_end_matches('*')) {
        return vec![GITHUB_READS.to_owned()];
    }
    if invocation.root.is_none() && seems_to_wrap(command) {
        return Vec::new();
    }
    let risky = [invocation.root, invocation.known].into_iter().flatten().any(|known| {
        known.program.risk != Risk::None || known.program.is_wrapper() || known.program.runs == Runs::Awk
    });
    let takes_verbs = invocation.root.is_none_or(|root| root.program.depth > 0);
    let verbs = invocation.subcommands().chain(invocation.operands().take(if takes_verbs { 2 } else { 0 }));
    let verbs: Vec<&str> = verbs.map(|at| command.words[at].value.as_str()).collect();
    let named = invocation.subcommands().count().max(if invocation.root.is_none() { 2 } else { 0 });
    if risky || is_alarming(&spellings.name) || verbs.iter().take(named).any(|verb| is_alarming(verb)) {
        return Vec::new();
    }

    let installs = spellings.name != "git" && verbs.iter().take(named).any(|verb| INSTALLING.contains(verb));
    // Under another spelling of the program, the exceptions would be missed.
    let has_exceptions =
        EXCEPTIONS.iter().any(|(pattern, _)| pattern.split(' ').next() == Some(&spellings.name));
    let open = !(installs || (has_exceptions && program.contains('/')));
    let mut patterns: Vec<String> = command_pattern(&spellings).filter(|_| open).into_iter().collect();
    let family = patterns.first().and_then(|pattern| pattern.split_once(':')).map(|(start, _)| start);
    let family = family.filter(|start| start.rsplit(' ').next().is_some_and(|task| CHECKING.contains(&task)));
    patterns.extend(family.map(|start| format!("{start}:*")));
    if is_local && invocation.root.is_none() && !patterns.is_empty() {
        patterns.push(format!("{program} *"));
    }
    let exact = command.text();
    let is_plain = command.words.iter().all(|word| word.shape == Shape::Literal) && !has_wildcard(&exact);
    let has_options = command.words.iter().any(|word| word.value.starts_with('-'));
    if is_plain && !(has_exceptions && has_options) && !is_alarming(&exact) {
        patterns.push(exact);
    }
    patterns.dedup();
    patterns
}

/// Of what is no longer there, a name with a dot is taken for a file unless the call enters it.
fn is_file(path: &PathAccess, decision: &Decision, probe: &dyn PathProbe) -> bool {
    let enters = |access: &Arc<Access>| match &access.target {
        Target::Command(CommandAccess { words, .. }) => {
            let [program, folder] = &words[..] else { return false };
            program.value == "cd" && folder.absolute.as_ref() == Some(&path.resolved)
        }
        _ => false,
    };
    match probe.entry(&path.resolved) {
        Entry::File => true,
        Entry::Folder => false,
        _ => {
            path_text::file_name(&path.resolved).contains('.')
                && !decision.accesses().iter().take(64).any(enters)
        }
    }
}

fn for_path(path: &PathAccess, is_file: bool, surface: &str, workspace: &Workspace) -> Vec<String> {
    let is_boundary = surface.starts_with(surface::EXTERNAL);
    if path.guarded || path.reach == Reach::Removal || (!is_boundary && is_alarming(surface)) {
        return Vec::new();
    }
    let is_plain = |name: &&str| !name.starts_with('.') && !has_wildcard(name) && !name.contains(UNKNOWN);
    if let Some(relative) = path.relative.as_deref().filter(|_| !is_boundary) {
        let top = relative.split('/').next().filter(is_plain).filter(|top| !top.is_empty());
        let own = top.map(|top| if top == relative && is_file { top.to_owned() } else { format!("{top}/*") });
        return own.into_iter().chain(is_reader(surface).then(|| "*".to_owned())).collect();
    }
    if !is_boundary && is_reader(surface) {
        return vec!["*".to_owned()];
    }

    let in_home = Some(&workspace.home).filter(|home| home.len() > 1);
    let in_home = in_home.and_then(|home| path_text::below(workspace.platform, &path.resolved, home));
    let names: Vec<&str> =
        in_home.unwrap_or(&path.resolved).split('/').filter(|name| !name.is_empty()).collect();
    let first = names.first().copied().unwrap_or_default();
    let writes = surface != surface::EXTERNAL_READ;
    let shortest = match (in_home, first) {
        (Some(_), "Library" | "AppData" | "bin") => return Vec::new(),
        (Some(_), _) | (_, "tmp") => 1,
        (_, system)
            if SYSTEM_FOLDERS.contains(&system) || (writes && INSTALLED_FOLDERS.contains(&system)) =>
        {
            return Vec::new();
        }
        (_, "home" | "Users" | "var" | "private" | "mnt") => 3,
        _ => 2,
    };
    // Hidden folders hold credentials and settings.
    let longest = names
        .iter()
        .take(names.len().saturating_sub(usize::from(is_file)))
        .take_while(|name| is_plain(name))
        .count();
    let start = if in_home.is_some() {
        "~/"
    } else if path.resolved.starts_with('/') {
        "/"
    } else {
        ""
    };
    let folders =
        (shortest..=longest.min(shortest + 4)).map(|depth| format!("{start}{}/*", names[..depth].join("/")));
    folders.collect()
}

fn is_reader(tool: &str) -> bool {
    matches!(tool, "read" | "grep" | "find" | "ls")
}

fn for_name(named: &NamedAccess) -> Option<String> {
    let is_address = matches!(named.surface.as_str(), surface::WEBFETCH | surface::NETWORK);
    let name = if is_address { named.names.last() } else { named.names.first() }?;
    match named.surface.as_str() {
        surface::EFFECT => None,
        _ if is_address => Some(name).filter(|host| !has_wildcard(host) && !host.contains('/')).cloned(),
        surface::MCP | surface::SKILL => {
            Some(name).filter(|name| !has_wildcard(name) && !is_alarming(name)).cloned()
        }
        tool => {
            let is_name = tool.chars().all(|char| char.is_ascii_alphanumeric() || "_-.".contains(char));
            let reserved = tool.starts_with(surface::PATH)
                || tool.starts_with(surface::EXTERNAL)
                || tool == surface::UNREADABLE;
            (is_name && !reserved && !is_alarming(tool)).then(|| "*".to_owned())
        }
    }
}
