//! Judges a path: on the path surfaces, on the outside boundary, and on its tool's own surface.

use std::borrow::Cow;
use std::sync::Arc;

use super::Judge;
use super::section::{Entry, Section};
use crate::files::NamedFolder;
use crate::model::access::{Access, Certainty, Direction, PathAccess, Reach, Target};
use crate::model::decision::{Basis, Finding};
use crate::model::grant::Grant;
use crate::model::rule::{Action, Origin, Rule};
use crate::model::surface::{EXTERNAL_READ, EXTERNAL_WRITE, PATH, PATH_READ, PATH_WRITE};
use crate::model::workspace::UNKNOWN_HOME;
use crate::text::pattern::{literal_folder, pattern_matches};
use crate::text::prefilter::Signature;
use crate::text::{Platform, path_text};

/// A path's spellings, folded as the patterns are.
struct Subject<'a> {
    path: &'a PathAccess,
    absolute: Cow<'a, str>,
    relative: Option<Cow<'a, str>>,
    written: Vec<Cow<'a, str>>,
    signature: Signature,
}

impl<'a> Subject<'a> {
    fn new(path: &'a PathAccess, platform: Platform) -> Self {
        let absolute = platform.fold(&path.resolved);
        let relative = path.relative.as_deref().map(|relative| platform.fold(relative));
        let written: Vec<_> = path.written.iter().map(|written| platform.fold(written)).collect();
        let signature =
            Signature::of_texts(written.iter().chain(&relative).chain([&absolute]).map(|it| &**it));
        Self { path, absolute, relative, written, signature }
    }

    fn fits_as_resolved(&self, pattern: &str, refuses: bool) -> bool {
        let fits = |spelling: &str| self.fits(pattern, refuses, spelling);
        fits(&self.absolute) || self.relative.as_deref().is_some_and(fits)
    }

    /// Whether `pattern` matches `spelling`, or is a `dir/*` that covers this use of `dir`.
    fn fits(&self, pattern: &str, refuses: bool, spelling: &str) -> bool {
        let covers_folder = match self.path.reach {
            Reach::Contents => true,
            Reach::Tree | Reach::Removal if refuses => true,
            _ => !refuses && self.path.direction == Direction::Read,
        };
        let folder = || {
            pattern
                .trim_end_matches('*')
                .strip_suffix('/')
                .filter(|_| covers_folder && pattern.ends_with('*'))
        };
        pattern_matches(pattern, spelling)
            || folder().is_some_and(|folder| {
                folder != "*" && pattern_matches(folder, spelling.trim_end_matches('/'))
            })
    }
}

impl Judge<'_> {
    pub(super) fn path(&self, access: &Arc<Access>, path: &PathAccess, findings: &mut Vec<Finding>) {
        let platform = self.call.resolver.platform();
        let subject = Subject::new(path, platform);
        let (reads, writes) = (path.direction.reads(), path.direction.writes());
        let outside = path.outside && path.certainty == Certainty::Sure;
        let is_program_outside = path.outside && path.certainty == Certainty::Program;
        let first = findings.len();
        // Each surface, and whether the fallback applies on it.
        let surfaces = [
            path.tool.as_deref().map(|tool| (tool, true)),
            reads.then_some((PATH_READ, false)),
            writes.then_some((PATH_WRITE, false)),
            ((reads && outside) || is_program_outside).then_some((EXTERNAL_READ, true)),
            (writes && outside).then_some((EXTERNAL_WRITE, true)),
        ];
        for (surface, falls_back) in surfaces.into_iter().flatten() {
            let section = self.rules.section(surface);
            let winner = self.winner(&section, &subject, surface, |_| true);
            let named = self.verdict_by_name(&section, winner, &subject, surface);
            let rule = match (path.certainty, winner) {
                (Certainty::IfNamed | Certainty::Possible, _) if named <= Some(Action::Allow) => continue,
                (Certainty::Program, _) if named != Some(Action::Deny) => continue,
                (_, Some(entry)) => &entry.rule,
                (_, None) if falls_back => self.rules.fallback(),
                (_, None) => continue,
            };
            // A preset's rule on secrets is there to keep them, and a new copy of a template has none.
            if path.is_from_template && surface == PATH_WRITE && is_preset_rule_on_secrets(rule) {
                continue;
            }
            let mut finding = match path.certainty {
                Certainty::Possible => possibly_printed(access, surface, rule),
                _ => Finding::by_rule(access, surface, rule),
            };
            if surface == EXTERNAL_READ && path.infrastructure && named != Some(Action::Deny) {
                (finding.action, finding.basis) = (Action::Allow, Basis::Infrastructure);
            }
            self.lift(&mut finding, surface, |grant| self.grants_path(grant, surface, &subject));
            findings.push(finding);
        }
        if outside && path_text::below(platform, &path.resolved, UNKNOWN_HOME).is_some() {
            let why = "the home folder is not known".to_owned();
            findings.push(self.found_unreadable(access, path.resolved.clone(), why));
        }
        if let Some(text) = &path.computed_by
            && findings[first..].iter().all(|finding| finding.action == Action::Allow)
            && self.refuses_some_file(path.direction)
        {
            findings.push(self.unknown_path(access, text));
        }
    }

    /// Whether it matters which file is used in this way.
    fn refuses_some_file(&self, direction: Direction) -> bool {
        let refuses = |files: &str, boundary: &str| {
            let (files, boundary) = (self.rules.section(files), self.rules.section(boundary));
            files.entries.iter().chain(&boundary.entries).any(Entry::refuses)
                || (boundary.last_catch_all().is_none() && self.rules.fallback().action != Action::Allow)
        };
        (direction.reads() && refuses(PATH_READ, EXTERNAL_READ))
            || (direction.writes() && refuses(PATH_WRITE, EXTERNAL_WRITE))
    }

    /// It is unreadable. Unless the policy says what to do about that, a host decides as it would without sayso.
    fn unknown_path(&self, access: &Access, text: &str) -> Finding {
        let why = "it uses a file that is not known before it runs".to_owned();
        let mut finding = self.found_unreadable(access, text.to_owned(), why);
        if let Some(rule) = finding.rule().filter(|rule| rule.origin == Origin::Builtin) {
            finding.basis = Basis::Rule(Arc::new(Rule { defers: true, ..rule.clone() }));
        }
        finding
    }

    /// The verdict of the rule that names the path, for the cases in which a catch-all does not count.
    ///
    /// A catch-all refusal takes the place of the refusals before it, and must not let through what they stop.
    fn verdict_by_name(
        &self,
        section: &Section,
        winner: Option<&Entry>,
        subject: &Subject<'_>,
        surface: &str,
    ) -> Option<Action> {
        let is_special = subject.path.certainty != Certainty::Sure || subject.path.infrastructure;
        let named = match winner? {
            entry if is_special && entry.refuses_everything() => {
                self.winner(section, subject, surface, |entry| !entry.refuses_everything())?
            }
            entry => entry,
        };
        named.names_something().then_some(named.rule.action)
    }

    /// The rule that decides the path, among those that are `wanted`.
    fn winner<'s>(
        &self,
        section: &'s Section,
        subject: &Subject<'_>,
        surface: &str,
        wanted: fn(&Entry) -> bool,
    ) -> Option<&'s Entry> {
        let counts = |entry: &Entry| surface != EXTERNAL_READ || !self.takes_home_for_system(entry, subject);
        let last_first = || section.entries.iter().rev().filter(|entry| wanted(entry) && counts(entry));
        let may_fit = |entry: &Entry| entry.prefilter.admits(subject.signature);
        let may_be_linked = |entry: &Entry| match entry.pattern.bytes().next() {
            Some(b'*') => false,
            Some(b'/') if subject.path.reach != Reach::Removal => {
                !self.call.resolver.are_direct(section.absolute_folders())
            }
            _ => true,
        };
        let real = last_first().find(|entry| {
            (may_fit(entry) && subject.fits_as_resolved(&entry.pattern, entry.refuses()))
                || (may_be_linked(entry)
                    && self.matches_through_links(&entry.pattern, entry.refuses(), subject))
        });
        if subject.written.is_empty() {
            return real;
        }
        // A link inside the project is not itself outside it.
        let platform = self.call.resolver.platform();
        let in_project =
            |spelling: &str| path_text::below(platform, spelling, self.call.resolver.root()).is_some();
        if matches!(surface, EXTERNAL_READ | EXTERNAL_WRITE)
            && subject.written.first().is_some_and(|it| in_project(it))
        {
            return real;
        }
        let as_written = |entry: &&Entry| {
            may_fit(entry)
                && subject.written.iter().any(|it| subject.fits(&entry.pattern, entry.refuses(), it))
        };
        let written = last_first().find(as_written).filter(|entry| entry.names_something());
        // A later rule that matches the real file under the same name has overruled it.
        let overruled = |entry: &Entry| {
            subject.written.first() == Some(&subject.absolute)
                && real.is_some_and(|real| real.position > entry.position)
        };
        let strictness = real.map_or(Action::Allow, |entry| entry.rule.action);
        written.filter(|entry| entry.rule.action > strictness && !overruled(entry)).or(real)
    }

    /// A preset lets the system's folders be read, and a home folder may lie in one, such as `/opt`.
    fn takes_home_for_system(&self, entry: &Entry, subject: &Subject<'_>) -> bool {
        if entry.refuses() || entry.rule.surface != EXTERNAL_READ || !entry.rule.is_from_preset() {
            return false;
        }
        let resolver = self.call.resolver;
        let below = |path, folder| path_text::below(resolver.platform(), path, folder);
        let home = &resolver.workspace.home;
        entry.pattern.starts_with('/')
            && below(home, literal_folder(&entry.pattern)).is_some_and(|rest| !rest.is_empty())
            && below(&subject.path.resolved, home).is_some()
    }

    fn matches(&self, pattern: &str, refuses: bool, subject: &Subject<'_>) -> bool {
        subject.fits_as_resolved(pattern, refuses) || self.matches_through_links(pattern, refuses, subject)
    }

    /// Resolves the folder that the pattern starts with, so that `/tmp/*` holds where `/tmp` is a link.
    fn matches_through_links(&self, pattern: &str, refuses: bool, subject: &Subject<'_>) -> bool {
        let (resolver, platform) = (self.call.resolver, self.call.resolver.platform());
        let folder = literal_folder(pattern);
        if folder.is_empty() || (subject.path.reach != Reach::Removal && resolver.is_direct(folder)) {
            return false;
        }
        let NamedFolder { real, is_planted } = resolver.named_folder(folder);
        if is_planted && !refuses {
            return false;
        }
        match path_text::below(platform, &subject.absolute, &real.path) {
            Some("") => subject.fits(pattern, refuses, folder),
            Some(rest) => subject.fits(pattern, refuses, &path_text::child(folder, rest)),
            // Removing a folder removes what the pattern protects below it.
            None => {
                let protects = refuses && subject.path.reach == Reach::Removal && real.exists();
                protects
                    && subject.fits(pattern, true, folder)
                    && path_text::below(platform, &real.path, &subject.absolute).is_some()
            }
        }
    }

    fn grants_path(&self, grant: &Grant, surface: &str, subject: &Subject<'_>) -> bool {
        if grant.exact {
            return self.call.resolver.platform().fold(&grant.pattern) == subject.absolute;
        }
        self.matches(&self.rules.prepare(surface, &grant.pattern), false, subject)
    }
}

fn is_preset_rule_on_secrets(rule: &Rule) -> bool {
    rule.is_from_preset() && rule.surface == PATH && !rule.is_floor()
}

/// A refusal of a file that is only in doubt asks, and leaves the call to a host.
fn possibly_printed(access: &Access, surface: &str, refusal: &Rule) -> Finding {
    let why = "git holds this file, and the command may print it".to_owned();
    let target = Target::Unreadable { text: access.subject().into_owned(), why };
    let rule = Rule { action: Action::Ask, defers: !refusal.is_floor(), ..refusal.clone() };
    Finding::by_rule(&Arc::new(Access::new(target, access.span)), surface, &Arc::new(rule))
}
