//! Rules that are wrong wherever they stand.

use rustc_hash::FxHashSet;

use super::{Lint, LintKind};
use crate::analysis::{FILE_TOOLS, counts_on, instance, is_option};
use crate::call::ToolCall;
use crate::path::{Entry, PathProbe, text};
use crate::pattern::{expand_home, has_wildcard, pattern_covers};
use crate::policy::Policy;
use crate::programs::{Invocation, Risk, Runs, Wrapping};
use crate::rule::{Action, Rule};
use crate::scope::Scope;
use crate::surface;

/// Other agents' names for a surface, and ours.
const OTHER_NAMES: [(&str, &str); 9] = [
    ("shell", surface::BASH),
    ("sh", surface::BASH),
    ("command", surface::BASH),
    ("commands", surface::BASH),
    ("run_shell_command", surface::BASH),
    ("read_file", "read"),
    ("write_file", "write"),
    ("external", surface::EXTERNAL),
    ("external_dir", surface::EXTERNAL),
];

/// Real tools whose names lie close to a surface's.
const OTHER_TOOLS: [&str; 4] = ["lsp", "web_fetch", "patch", "batch"];

const USUAL_FOLDERS: [&str; 10] =
    [".ssh", ".aws", ".gnupg", ".kube", ".config", ".git", "node_modules", "secrets", "tmp", "etc"];

pub(super) fn check(scope: &Scope, policy: &Policy, probe: &dyn PathProbe) -> Vec<Lint> {
    let mut lints = Vec::new();
    let mut surfaces = FxHashSet::default();
    let written: FxHashSet<(&str, &str)> =
        scope.rules.iter().map(|rule| (&*rule.surface, &*rule.pattern)).collect();
    for rule in scope.rules.iter() {
        if surfaces.insert(&rule.surface) && !policy.settings().shell_tools.contains_key(&rule.surface) {
            lints.extend(misspelt_surface(rule));
        }
        if rule.surface == surface::BASH {
            lints.extend(spans_commands(rule).or_else(|| interpreter_allowed(rule)));
        } else if surface::is_path_family(&rule.surface) || FILE_TOOLS.contains(&&*rule.surface) {
            let contents = format!("{}/*", rule.pattern.trim_end_matches('/'));
            if !written.contains(&(&*rule.surface, &*contents)) && names_folder(rule, policy, probe) {
                let message = format!("{rule} names a folder, but not what it holds");
                lints.push(Lint::new(LintKind::BareFolder, rule, message, format!("write \"{contents}\"")));
            }
            lints.extend(path_for_external(rule, policy, probe));
        }
    }
    lints
}

pub(super) fn open_shell(policy: &Policy) -> Option<Lint> {
    let rules = policy.rules();
    let fallback =
        rules.iter().rfind(|rule| rule.is_fallback()).filter(|rule| rule.action == Action::Allow)?;
    (!rules.iter().any(|rule| counts_on(rule, surface::BASH))).then(|| {
        let message = format!("{fallback} lets every command run, since there is no `bash` rule");
        Lint::new(
            LintKind::OpenShell,
            fallback,
            message,
            "add \"bash\": \"ask\", or \"allow\" if you mean it",
        )
    })
}

fn misspelt_surface(rule: &Rule) -> Option<Lint> {
    use surface::{BASH, EXTERNAL, MCP, PATH, SKILL, UNREADABLE, WEBFETCH};
    let known = [BASH, MCP, SKILL, WEBFETCH, PATH, EXTERNAL, UNREADABLE];
    let known = || known.into_iter().chain(surface::DIRECTIONAL).chain(FILE_TOOLS);
    let name = rule.surface.as_str();
    // `Bash(git *)` is how Claude Code writes a rule.
    let stem = name.split('(').next().unwrap_or(name).trim().to_lowercase();
    if known().chain(OTHER_TOOLS).any(|known| known == name) || has_wildcard(&stem) || stem.len() > 64 {
        return None;
    }
    let near = known().map(|known| (strsim::damerau_levenshtein(&stem, known), known));
    let near = near.filter(|(distance, known)| *distance <= (known.len() / 4).clamp(1, 3)).min();
    let other = OTHER_NAMES.into_iter().find(|(other, _)| *other == stem);
    let meant = other.map(|(_, ours)| ours).or(near.map(|(_, known)| known))?;
    let message = format!("`{name}` is not a surface, so its rules only apply to a tool of that name");
    Some(Lint::new(LintKind::MisspeltSurface, rule, message, format!("did you mean `{meant}`?")))
}

fn spans_commands(rule: &Rule) -> Option<Lint> {
    let (mut quote, mut previous) = (None, ' ');
    let (at, _) = rule.pattern.char_indices().find(|&(at, char)| {
        let escaped = std::mem::replace(&mut previous, char) == '\\';
        match (quote, char) {
            _ if escaped => {}
            (None, '\'' | '"') => quote = Some(char),
            (Some(open), _) if open == char => quote = None,
            (None, '|' | ';') => return true,
            (None, '&') => return rule.pattern.get(at..).is_some_and(|rest| rest.starts_with("&&")),
            _ => {}
        }
        false
    })?;
    let operator: String = rule.pattern.get(at..)?.chars().take_while(|char| "&|;".contains(*char)).collect();
    let message = format!("{rule} spans `{operator}`, but each command is matched by itself");
    Some(Lint::new(LintKind::SpansCommands, rule, message, "write one rule for each command"))
}

fn interpreter_allowed(rule: &Rule) -> Option<Lint> {
    let (fixed, _) = rule.pattern.split_once('*').filter(|_| rule.action == Action::Allow)?;
    let words: Vec<&str> = fixed.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect();
    let name = text::file_name(words.first()?);
    let invocation = Invocation::parse(name, words.iter().copied());
    let runs_code = name == "eval"
        || invocation
            .root
            .is_some_and(|root| root.program.risk == Risk::Interpreter || root.program.runs == Runs::Shell)
        || invocation.program().is_some_and(|program| program.wrapping == Wrapping::Launcher);
    let chosen =
        invocation.subcommands().filter(|&at| matches!(words[at], "run" | "exec" | "eval" | "x" | "dlx"));
    // `python -m pytest *` says which code runs.
    let open = words.iter().skip(1 + chosen.count()).all(|word| word.is_empty() || is_option(word));
    (runs_code && open).then(|| {
        let message = format!("{rule} lets `{name}` run any code, which other rules cannot see");
        Lint::new(
            LintKind::InterpreterAllowed,
            rule,
            message,
            "name the script or module, or make it \"ask\"",
        )
    })
}

fn absolute(pattern: &str, policy: &Policy) -> String {
    let workspace = policy.workspace();
    let expanded = expand_home(pattern, &workspace.home).unwrap_or_else(|| pattern.to_owned());
    text::join(workspace.platform, &workspace.root, &expanded)
}

fn names_folder(rule: &Rule, policy: &Policy, probe: &dyn PathProbe) -> bool {
    let name = text::file_name(&rule.pattern);
    if rule.pattern.ends_with('/') || has_wildcard(name) {
        return rule.pattern.ends_with('/');
    }
    match probe.entry(&absolute(&rule.pattern, policy)) {
        Entry::Folder => true,
        Entry::File => false,
        _ => {
            USUAL_FOLDERS.contains(&name)
                || (rule.surface.starts_with(surface::EXTERNAL) && !name.contains('.'))
        }
    }
}

fn path_for_external(rule: &Rule, policy: &Policy, probe: &dyn PathProbe) -> Option<Lint> {
    let direction = rule.surface.strip_prefix(surface::PATH).filter(|_| rule.action == Action::Allow)?;
    if rule.pattern.starts_with(['*', '?']) {
        return None;
    }
    let file = instance(&absolute(&rule.pattern, policy));
    let call = if direction == "_write" { ToolCall::write(file, "") } else { ToolCall::read(file) };
    let decision = policy.decide(&call, probe, &[]);
    let stopped = decision
        .findings()
        .iter()
        .any(|finding| finding.surface.starts_with(surface::EXTERNAL) && finding.action != Action::Allow);
    let is_exception = || {
        policy.scopes().iter().flat_map(|scope| scope.rules.iter()).any(|other| {
            other.surface.starts_with(surface::PATH)
                && other.action != Action::Allow
                && !other.is_catch_all()
                && pattern_covers(&other.pattern, &rule.pattern)
        })
    };
    (stopped && !is_exception()).then(|| {
        let message = format!("{rule} lies outside the project, which an allow on `path` does not open");
        Lint::new(
            LintKind::PathForExternal,
            rule,
            message,
            format!("move it to `{}{direction}`", surface::EXTERNAL),
        )
    })
}
