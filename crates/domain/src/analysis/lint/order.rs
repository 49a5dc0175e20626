//! Rules that lose to a later rule of their own file. Overriding another file is what scopes are for.

use super::{Lint, LintKind};
use crate::analysis::cover::{CoverIndex, Entry};
use crate::analysis::{counts_on, is_option};
use crate::model::rule::{Action, Rule};
use crate::model::surface;
use crate::model::workspace::Workspace;
use crate::rules::scope::Scope;
use crate::rules::scope::readings::further_patterns;
use crate::text::path_text::climbs;
use crate::text::pattern::{has_wildcard, literal_folder, pattern_covers};

pub(super) fn check(scope: &Scope, workspace: &Workspace) -> Vec<Lint> {
    let rules = scope.written_rules();
    let entries: Vec<Entry<'_>> = rules.iter().map(|rule| Entry::new(rule, &workspace.home)).collect();
    let file = |entry: &Entry<'_>| entry.rule.source.as_ref().map(|source| source.file.clone());
    entries.chunk_by(|left, right| file(left) == file(right)).flat_map(check_file).collect()
}

fn check_file(entries: &[Entry<'_>]) -> Vec<Lint> {
    let index = CoverIndex::new(entries);
    let last_mcp_allow = entries.iter().rposition(|entry| is_mcp_allow(entry.rule));
    let mut lints = Vec::new();
    for (at, entry) in entries.iter().enumerate().filter(|(_, entry)| !entry.rule.is_fallback()) {
        let means_more = !further_patterns(entry.rule).is_empty();
        let later = index.covering(&entry.rule.surface, &entry.pattern, at + 1).into_iter();
        let covering: Vec<&Entry<'_>> = later
            .map(|other| &entries[other])
            .filter(|other| !means_more || other.rule.is_catch_all())
            .collect();
        // The last MCP allow opens discovery even if it wins nothing itself.
        lints
            .extend(judge(entry, &covering, last_mcp_allow == Some(at)).map(|lint| lint.lost_by(entry.rule)));
    }
    lints
}

fn is_mcp_allow(rule: &Rule) -> bool {
    rule.surface == surface::MCP && rule.action == Action::Allow
}

fn judge(entry: &Entry<'_>, covering: &[&Entry<'_>], opens_discovery: bool) -> Option<Lint> {
    let rule = entry.rule;
    let surfaces = match rule.surface.as_str() {
        surface::PATH => vec![surface::PATH_READ, surface::PATH_WRITE],
        surface::EXTERNAL => vec![surface::EXTERNAL_READ, surface::EXTERNAL_WRITE],
        other => vec![other],
    };
    let shares = |later: &Rule, surface: &str| {
        later.surface == rule.surface || (!has_wildcard(surface) && counts_on(later, surface))
    };
    let last_on = |surface: &str, test: &dyn Fn(&Entry<'_>) -> bool| {
        covering.iter().rev().find(|later| shares(later.rule, surface) && test(later)).map(|later| later.rule)
    };
    let on_all = |test: &dyn Fn(&Entry<'_>) -> bool| {
        surfaces.iter().map(|surface| last_on(surface, test)).collect::<Option<Vec<_>>>()?.pop()
    };
    let line =
        |rule: &Rule| rule.source.as_ref().map(|at| format!(" (line {})", at.line)).unwrap_or_default();

    let cancels = |later: &Entry<'_>| later.rule.is_catch_all() && later.rule.action != Action::Deny;
    if rule.action == Action::Deny
        && !rule.is_catch_all()
        && let Some(open) = surfaces.iter().find_map(|surface| {
            let repeated = last_on(surface, &|_| true).is_some_and(|last| last.action == Action::Deny);
            last_on(surface, &cancels).filter(|_| !repeated)
        })
    {
        let fix = match open.surface == rule.surface {
            true => "move the catch-all to the top of its surface".to_owned(),
            false => format!("remove the catch-all, or repeat the deny after it under `{}`", open.surface),
        };
        return Some(Lint::new(
            LintKind::CancelledDeny,
            open,
            format!("{open} cancels {rule}{}", line(rule)),
            fix,
        ));
    }
    // A refusal across a pipe is about the pipe's last command, which a pattern for the first does not meet.
    let is_piped = |rule: &Rule| rule.surface == surface::BASH && rule.pattern.contains('|');
    let is_met = |later: &&Entry<'_>| later.rule.is_catch_all() || is_piped(later.rule);
    if rule.action != Action::Allow && is_piped(rule) && !covering.iter().any(is_met) {
        return None;
    }
    let silences =
        |later: &Entry<'_>| later.rule.is_catch_all() || (!opens_discovery && always_beats(later, entry));
    if let Some(winner) = on_all(&silences) {
        let message = format!("{rule} can never win: {winner}{} comes later and covers it", line(winner));
        let fix =
            if winner.action == rule.action { "remove it" } else { "move it after that rule, or remove it" };
        return Some(Lint::new(LintKind::Dead, rule, message, fix));
    }
    let winner = on_all(&|later| later.rule.action != rule.action)?;
    let message = format!("{rule} is overridden: {winner}{} comes later and covers it", line(winner));
    Some(Lint::new(LintKind::Overridden, rule, message, "move it after that rule"))
}

/// Given that `later` covers the text of `earlier`: whether it also covers the other ways in which that can match.
fn always_beats(later: &Entry<'_>, earlier: &Entry<'_>) -> bool {
    match earlier.rule.surface.as_str() {
        surface::BASH => beats_command(later, earlier),
        // An allow's star stays within the host.
        surface::WEBFETCH => {
            later.rule.action == Action::Deny
                || (earlier.rule.action == Action::Allow
                    && !later.pattern.contains('/')
                    && !earlier.pattern.contains('/'))
        }
        textual if surface::is_textual(textual) => true,
        wild if has_wildcard(wild) => false,
        _ => beats_path(later, earlier),
    }
}

fn beats_command(later: &Entry<'_>, earlier: &Entry<'_>) -> bool {
    if climbs(&later.pattern) < climbs(&earlier.pattern) {
        return false;
    }
    // An ask or a deny also matches loosely, where only another as strict can stand in for it.
    let plain_head = later.pattern.strip_suffix(" *").is_some_and(|head| {
        !has_wildcard(head) && head.split(' ').all(|word| !word.is_empty() && !is_option(word))
    });
    earlier.rule.action == Action::Allow || (later.rule.action >= earlier.rule.action && plain_head)
}

fn beats_path(later: &Entry<'_>, earlier: &Entry<'_>) -> bool {
    let alike = later.rule.action == earlier.rule.action;
    let linked = literal_folder(&earlier.pattern);
    let through_links = linked.is_empty() || (alike && linked == literal_folder(&later.pattern));
    let on_folder = own_folder(&earlier.pattern).is_none_or(|folder| {
        pattern_covers(&later.pattern, folder)
            || (alike && own_folder(&later.pattern).is_some_and(|outer| pattern_covers(outer, folder)))
    });
    through_links && on_folder
}

/// The `dir` of `dir/*`, some uses of which the pattern covers too.
fn own_folder(pattern: &str) -> Option<&str> {
    pattern.strip_suffix('*')?.trim_end_matches('*').strip_suffix('/').filter(|folder| *folder != "*")
}
