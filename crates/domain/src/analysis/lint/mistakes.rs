//! Rules that are wrong wherever they stand.

use rustc_hash::FxHashSet;

use super::{Audience, Lint, LintKind, misses, most_tried};
use crate::analysis::cover::CoverIndex;
use crate::analysis::{FILE_TOOLS, counts_on, cover, instance, is_option};
use crate::files::{Entry, PathProbe};
use crate::model::call::ToolCall;
use crate::model::effect::EffectKind;
use crate::model::rule::{Action, Rule};
use crate::model::surface;
use crate::policy::Policy;
use crate::programs::{Invocation, Risk, Runs, Wrapping};
use crate::rules::scope::Scope;
use crate::text::path_text;
use crate::text::pattern::{expand_home, has_wildcard, pattern_matches};

/// Other agents' names for a surface, and ours.
const OTHER_NAMES: [(&str, &str); 13] = [
    ("file", surface::PATH),
    ("files", surface::PATH),
    ("terminal", surface::BASH),
    ("hosts", surface::NETWORK),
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

pub(super) fn check(scope: &Scope, policy: &Policy, probe: &dyn PathProbe, audience: Audience) -> Vec<Lint> {
    let mut lints = Vec::new();
    let mut bare_denies = Vec::new();
    let mut surfaces = FxHashSet::default();
    let written: FxHashSet<(&str, &str)> =
        scope.rules.iter().map(|rule| (&*rule.surface, &*rule.pattern)).collect();
    let is_told = |rule: &&Rule| audience == Audience::Author || rule.action != Action::Allow;
    for rule in scope.rules.iter().filter(is_told) {
        // A plain refusal under a host's own name for a tool counts.
        let may_count = audience == Audience::User && rule.is_catch_all() && is_hosts_name(&rule.surface);
        let is_shell = policy.settings().shell_tools.contains_key(&rule.surface);
        if !may_count && !is_shell && surfaces.insert(&rule.surface) {
            lints.extend(misspelt_surface(rule));
        }
        let dead = misses::dead_pattern(rule, policy, probe);
        if rule.surface == surface::BASH {
            let spans = spans_commands(rule).filter(|_| dead.is_some() || rule.action == Action::Allow);
            lints.extend(spans.or(dead).or_else(|| interpreter_allowed(rule)));
            if misses::is_bare_deny(rule)
                && !written.contains(&(surface::BASH, &format!("{} *", rule.pattern)))
            {
                bare_denies.push(rule);
            }
        } else if misses::is_about_files(&rule.surface) {
            let contents = format!("{}/*", rule.pattern.trim_end_matches('/'));
            let is_meant = rule.action != Action::Allow && rule.pattern.ends_with('/');
            let holds_contents = is_meant || written.contains(&(&*rule.surface, &*contents));
            if !holds_contents && names_folder(rule, scope, policy, probe) {
                let message = format!("{rule} names a folder, but not what it holds");
                lints.push(Lint::new(LintKind::BareFolder, rule, message, format!("write \"{contents}\"")));
            } else {
                lints.extend(dead);
            }
        } else {
            lints.extend(dead.or_else(|| effect_mistake(rule)));
        }
    }
    bare_denies.truncate(most_tried(policy));
    lints.extend(bare_denies.into_iter().filter_map(|deny| misses::bare_command(deny, policy)));
    if audience == Audience::Author {
        lints.extend(paths_for_external(scope, policy, probe));
    }
    lints
}

fn is_hosts_name(name: &str) -> bool {
    let is_one_word = name.chars().all(|char| char.is_ascii_alphabetic() || char == '_');
    is_one_word
        && (name.starts_with(char::is_uppercase) || name.ends_with("_file") || name.ends_with("_command"))
}

fn effect_mistake(rule: &Rule) -> Option<Lint> {
    if rule.surface != surface::EFFECT {
        return None;
    }
    let matches = |effect: &EffectKind| pattern_matches(&rule.pattern, effect.as_str());
    if !EffectKind::ALL.iter().any(matches) {
        let names: Vec<&str> = EffectKind::ALL.iter().map(|effect| effect.as_str()).collect();
        let fix = format!("the effects are {}", names.join(", "));
        return Some(Lint::new(LintKind::DeadPattern, rule, format!("{rule} names no effect"), fix));
    }
    let grave = [EffectKind::Destroy, EffectKind::Execute, EffectKind::Reveal, EffectKind::System];
    let effect = grave.into_iter().find(matches).filter(|_| rule.action == Action::Allow && !rule.defers)?;
    let message = format!("{rule} allows any command that {}", effect.description());
    Some(Lint::new(LintKind::EffectAllowed, rule, message, "allow the commands that you need under `bash`"))
}

pub(super) fn open_shell(policy: &Policy) -> Option<Lint> {
    let rules = policy.rules();
    let fallback =
        rules.iter().rfind(|rule| rule.is_fallback()).filter(|rule| rule.action == Action::Allow)?;
    let is_about_commands = |rule: &Rule| counts_on(rule, surface::BASH) || rule.surface == surface::EFFECT;
    (!rules.iter().any(is_about_commands)).then(|| {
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
    use surface::{BASH, EFFECT, EXTERNAL, MCP, NETWORK, PATH, SKILL, UNREADABLE, WEBFETCH};
    let known = [BASH, MCP, SKILL, WEBFETCH, PATH, EXTERNAL, UNREADABLE, EFFECT, NETWORK];
    let known = || known.into_iter().chain(surface::DIRECTIONAL).chain(FILE_TOOLS);
    let name = rule.surface.as_str();
    // `Bash(git *)` is how Claude Code writes a rule.
    let stem = name.split('(').next().unwrap_or(name).trim().to_lowercase();
    let advise = |fix: String| {
        let message = format!("`{name}` is not a surface, so its rules only apply to a tool of that name");
        Some(Lint::new(LintKind::MisspeltSurface, rule, message, fix))
    };
    if EffectKind::from_word(name).is_some() && !matches!(name, "edit" | "query" | "execute") {
        return advise("move it under `effect`".to_owned());
    }
    if stem.contains([' ', '/']) || stem.starts_with("*.") || stem.starts_with('.') {
        return advise("move the pattern under a surface such as `bash` or `path`".to_owned());
    }
    if known().chain(OTHER_TOOLS).any(|known| known == name) || has_wildcard(&stem) || stem.len() > 64 {
        return None;
    }
    let near = known().filter_map(|known| Some((typos(&stem, known)?, known))).min();
    let other = OTHER_NAMES.into_iter().find(|(other, _)| *other == stem);
    let meant = other.map(|(_, ours)| ours).or(near.map(|(_, known)| known))?;
    advise(format!("did you mean `{meant}`?"))
}

/// How many slips of the hand turn `known` into `written`, if they are few for its length.
fn typos(written: &str, known: &str) -> Option<usize> {
    // Many tools end in a direction, so a shared one is no likeness: `batch_read` is not `path_read`.
    let direction = ["_read", "_write"].into_iter().find(|it| written.ends_with(it) && known.ends_with(it));
    let telling_length = known.len() - direction.map_or(0, str::len);
    let distance = strsim::damerau_levenshtein(written, known);
    (distance <= (telling_length / 4).clamp(1, 3)).then_some(distance)
}

fn spans_commands(rule: &Rule) -> Option<Lint> {
    let mut quote = None;
    let mut previous = ' ';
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
    let name = path_text::file_name(words.first()?);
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
    // Whatever follows one of these, the program only prints. With `-v`, most others would be verbose.
    let only_prints = match words.get(1).filter(|_| words.len() > 2 || fixed.ends_with(' ')) {
        Some(&("--version" | "--help")) => name != "eval",
        Some(&"-V") => name.starts_with("python"),
        Some(&"-v") => matches!(name, "node" | "perl" | "php"),
        _ => false,
    };
    (runs_code && open && !only_prints).then(|| {
        let message = format!("{rule} lets `{name}` run any code, which other rules cannot see");
        Lint::new(
            LintKind::InterpreterAllowed,
            rule,
            message,
            "name the script or module, or make it \"ask\"",
        )
    })
}

fn absolute(pattern: &str, scope: &Scope, policy: &Policy) -> String {
    let workspace = policy.workspace();
    let expanded = expand_home(pattern, &workspace.home).unwrap_or_else(|| pattern.to_owned());
    path_text::join(workspace.platform, scope.folder().unwrap_or(&workspace.root), &expanded)
}

fn names_folder(rule: &Rule, scope: &Scope, policy: &Policy, probe: &dyn PathProbe) -> bool {
    let name = path_text::file_name(&rule.pattern);
    if rule.pattern.ends_with('/') || has_wildcard(name) {
        return rule.pattern.ends_with('/');
    }
    match probe.entry(&absolute(&rule.pattern, scope, policy)) {
        Entry::Folder => true,
        Entry::File => false,
        // A preset names files that only some machines have.
        _ if rule.is_from_preset() => false,
        // People open whole folders outside the project, and refuse single files.
        _ => {
            let opens_outside = rule.action == Action::Allow && rule.surface.starts_with(surface::EXTERNAL);
            USUAL_FOLDERS.contains(&name) || (opens_outside && !name.contains('.'))
        }
    }
}

fn paths_for_external(scope: &Scope, policy: &Policy, probe: &dyn PathProbe) -> Vec<Lint> {
    let workspace = policy.workspace();
    let rules = policy.rules();
    let refusals = rules.iter().filter(|rule| rule.action != Action::Allow && !rule.is_catch_all());
    let refusals = refusals.filter(|rule| cover::group(&rule.surface) == surface::PATH);
    let refusals: Vec<_> = refusals.map(|rule| cover::Entry::new(rule, &workspace.home)).collect();
    let refusals = CoverIndex::new(&refusals);

    let opens_outside = |rule: &&Rule| {
        let is_path_allow = rule.action == Action::Allow && cover::group(&rule.surface) == surface::PATH;
        if !is_path_allow || rule.pattern.starts_with(['*', '?']) {
            return false;
        }
        let file = absolute(&rule.pattern, scope, policy);
        let is_exception = !refusals.covering(surface::PATH, &file, 0).is_empty();
        let is_inside = path_text::below(workspace.platform, &file, &workspace.root).is_some();
        let is_own =
            scope.folder().is_some_and(|it| path_text::below(workspace.platform, &file, it).is_some());
        !is_exception && (path_text::climbs(&file) > 0 || !(is_inside || is_own))
    };
    let is_stopped = |rule: &&Rule| {
        let file = instance(&absolute(&rule.pattern, scope, policy));
        let writes = rule.surface == surface::PATH_WRITE;
        let call = if writes { ToolCall::write(file, "") } else { ToolCall::read(file) };
        let decision = policy.decide(&call, probe, &[]);
        let mut findings = decision.findings().iter();
        findings
            .any(|finding| finding.surface.starts_with(surface::EXTERNAL) && finding.action != Action::Allow)
    };
    let advise = |rule: &Rule| {
        let message = format!("{rule} lies outside the project, which an allow on `path` does not open");
        let fix = format!("move it to `{}`", rule.surface.replacen(surface::PATH, surface::EXTERNAL, 1));
        Lint::new(LintKind::PathForExternal, rule, message, fix)
    };
    scope.rules.iter().filter(opens_outside).take(most_tried(policy)).filter(is_stopped).map(advise).collect()
}
