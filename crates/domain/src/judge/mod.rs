//! Judges accesses against rules and grants.

mod book;
mod command;
mod forms;
mod guard;
mod index;
mod loose;
mod named;
mod path;
mod spelling;
mod wrapped;

use std::sync::Arc;

pub(crate) use book::Book;
pub(crate) use spelling::Spellings;

use crate::access::{Access, Target};
use crate::decision::{Basis, Finding};
use crate::grant::Grant;
use crate::path::Resolver;
use crate::rule::Action;
use crate::surface;

/// What judging one call against one book needs.
struct Bench<'a> {
    book: &'a Book,
    resolver: &'a Resolver<'a>,
    grants: &'a [Grant],
}

/// For each access, the findings of whichever book is stricter about it.
pub(crate) fn judge(
    books: &[Book],
    accesses: &[Arc<Access>],
    resolver: &Resolver<'_>,
    grants: &[Grant],
) -> Vec<Finding> {
    let strictest = |findings: &[Finding]| findings.iter().map(|finding| finding.action).max();
    let mut findings = Vec::with_capacity(accesses.len());
    for access in accesses {
        let start = findings.len();
        for book in books {
            let middle = findings.len();
            Bench { book, resolver, grants }.judge(access, accesses, &mut findings);
            let (earlier, later) = findings[start..].split_at(middle - start);
            let looser =
                if strictest(later) > strictest(earlier) { start..middle } else { middle..findings.len() };
            findings.drain(looser);
        }
        findings.extend(guard::check(access, resolver.platform()));
    }
    findings
}

impl Bench<'_> {
    fn judge(&self, access: &Arc<Access>, all: &[Arc<Access>], findings: &mut Vec<Finding>) {
        match &access.target {
            Target::Command(command) => self.command(access, command, all, findings),
            Target::Path(path) => self.path(access, path, findings),
            Target::Named(named) => findings.extend(self.named(access, named)),
            Target::Unreadable { text, .. } => self.unreadable(access, text, findings),
            Target::Refused { .. } => {
                findings.push(Finding::new(access, "input", Action::Deny, Basis::Refusal))
            }
        }
    }

    fn unreadable(&self, access: &Arc<Access>, text: &str, findings: &mut Vec<Finding>) {
        let own =
            self.book.section(surface::UNREADABLE).last_matching([text]).map(|entry| Arc::clone(&entry.rule));
        let own = own.as_ref().unwrap_or(self.book.fallback());
        let catch_all = self.book.bash_catch_all();
        let (surface, rule) = if catch_all.action > own.action {
            (surface::BASH, catch_all)
        } else {
            (surface::UNREADABLE, own)
        };
        let mut finding = Finding::by_rule(access, surface, rule);
        self.lift(&mut finding, surface::UNREADABLE, |grant| grant.matches(text));
        findings.push(finding);
    }

    /// Turns an ask into an allow if a grant on `surface` covers it.
    fn lift(&self, finding: &mut Finding, surface: &str, covers: impl Fn(&Grant) -> bool) {
        let applicable = || self.grants.iter().find(|grant| grant.applies_on(surface) && covers(grant));
        if let Some(grant) = (finding.action == Action::Ask).then(applicable).flatten() {
            (finding.action, finding.basis) = (Action::Allow, Basis::Grant(grant.clone()));
        }
    }
}
