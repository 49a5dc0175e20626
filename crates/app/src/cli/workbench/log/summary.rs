//! What each session did.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use sayso_adapters_fs::history::{LogEntry, Mishap};
use sayso_adapters_ui::Palette;
use sayso_adapters_ui::reports::{Section, counted};
use sayso_domain::plan::NOTE_OPENING;
use sayso_domain::{Action, printable, surface};
use serde::Serialize;

use crate::hook::PASSING_SESSION;

const NO_EFFECT: &str = "other";

/// How often each thing was seen.
type Tally = BTreeMap<String, u64>;

/// The summaries of all the sessions in a log.
#[derive(Default)]
pub(super) struct Sessions {
    by_id_and_project: HashMap<(Option<String>, Option<String>), Summary>,
}

impl Sessions {
    pub(super) fn add(&mut self, entry: LogEntry) {
        // A `gate` that names no session makes one up for each call.
        let session = entry.session.clone().filter(|id| !id.starts_with(PASSING_SESSION));
        let project = if session.is_none() { entry.project.clone() } else { None };
        let summary = self.by_id_and_project.entry((session.clone(), project)).or_default();
        summary.session = session;
        summary.add(entry);
    }

    pub(super) fn count(&self) -> usize {
        self.by_id_and_project.len()
    }

    /// The `count` that ended last, the last one last.
    pub(super) fn latest(self, count: usize) -> Vec<Summary> {
        let mut summaries: Vec<Summary> = self.by_id_and_project.into_values().collect();
        summaries.sort_by(|one, other| (&one.until, &one.session).cmp(&(&other.until, &other.session)));
        summaries.drain(..summaries.len().saturating_sub(count));
        for summary in &mut summaries {
            for call in std::mem::take(&mut summary.open_requests).into_values() {
                count_in(&mut summary.unanswered, call);
            }
        }
        summaries
    }
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Summary {
    pub session: Option<String>,
    host: Option<String>,
    pub projects: BTreeSet<String>,
    from: Option<String>,
    until: Option<String>,
    allowed: u64,
    confined: u64,
    files_written: Tally,
    files_perhaps_written: Tally,
    commands: BTreeMap<String, Tally>,
    hosts_reached: Tally,
    refused: Tally,
    failed: Tally,
    sandbox_refused: Tally,
    /// What the snapshots say, if there are any.
    pub recorded: Option<Recorded>,
    /// Asks, and calls left to a host, whose ending is not in the log.
    unanswered: Tally,
    #[serde(skip)]
    open_requests: HashMap<String, String>,
}

/// What really happened to the project.
#[derive(Default, Serialize)]
pub(super) struct Recorded {
    pub deleted: Tally,
    pub changed: Tally,
    pub added: Tally,
    pub commits: Tally,
}

pub(super) fn count_in(tally: &mut Tally, item: String) {
    *tally.entry(item).or_default() += 1;
}

impl Summary {
    fn add(&mut self, entry: LogEntry) {
        self.host = self.host.take().or_else(|| entry.host.clone());
        self.projects.extend(entry.project.clone());
        self.from = self.from.take().into_iter().chain([entry.timestamp.clone()]).min();
        self.until = self.until.take().max(Some(entry.timestamp.clone()));
        let call = format!("{} {}", entry.tool, entry.subject);
        if let Some(request) = &entry.request {
            self.open_requests.remove(request);
        }
        match entry.verdict {
            _ if entry.mishap == Some(Mishap::Failed) => count_in(&mut self.failed, call),
            _ if entry.mishap == Some(Mishap::SandboxRefused) => {
                // A summary cuts its lines, and would otherwise end before the cause.
                let note = entry.reason.unwrap_or_default();
                let cause = note.trim_start_matches(NOTE_OPENING);
                count_in(&mut self.sandbox_refused, format!("{call}: {cause}"));
            }
            Action::Ask => self.open_requests.extend(entry.request.map(|request| (request, call))),
            Action::Deny => count_in(&mut self.refused, format!("{call} ({})", entry.resolution)),
            Action::Allow => self.add_allowed(entry),
        }
    }

    fn add_allowed(&mut self, mut entry: LogEntry) {
        self.allowed += 1;
        self.confined += u64::from(entry.confined);
        entry.writes.into_iter().for_each(|file| count_in(&mut self.files_written, file));
        entry.may_write.into_iter().for_each(|file| count_in(&mut self.files_perhaps_written, file));
        entry.hosts.into_iter().for_each(|host| count_in(&mut self.hosts_reached, host));
        if entry.effects.is_empty() && entry.tool == surface::BASH {
            entry.effects.push(NO_EFFECT.to_owned());
        }
        for effect in entry.effects {
            count_in(self.commands.entry(effect).or_default(), entry.subject.clone());
        }
    }

    /// One line for each kind of thing, or in `detail` that many items of each.
    pub(super) fn render(&self, detail: Option<usize>, palette: Palette) -> String {
        let name =
            self.session.as_ref().map_or_else(|| "No session".to_owned(), |id| format!("Session {id}"));
        let about: Vec<&str> =
            [&name].into_iter().chain(&self.host).chain(&self.projects).map(String::as_str).collect();
        let mut text = format!(
            "{}\n{} to {}: {} allowed ({} confined), {} refused\n",
            printable(&about.join(", ")),
            self.from.as_deref().unwrap_or_default(),
            self.until.as_deref().unwrap_or_default(),
            counted(self.allowed, "call"),
            self.confined,
            self.refused.values().sum::<u64>(),
        );
        let mut section = |title: &str, tone: Action, items: &Tally| {
            let section = Section { title, tone, items };
            if !items.is_empty() {
                text += &detail
                    .map_or_else(|| section.render_brief(palette), |limit| section.render(limit, palette));
            }
        };
        if let Some(recorded) = &self.recorded {
            section("Files deleted", Action::Deny, &recorded.deleted);
            section("Files changed", Action::Allow, &recorded.changed);
            section("Files added", Action::Allow, &recorded.added);
            section("Commits made", Action::Allow, &recorded.commits);
        } else {
            section("Files written", Action::Allow, &self.files_written);
            section("Files perhaps written", Action::Allow, &self.files_perhaps_written);
        }
        if detail.is_some() {
            for (effect, commands) in &self.commands {
                section(&format!("Commands: {effect}"), Action::Allow, commands);
            }
            section("Hosts reached", Action::Allow, &self.hosts_reached);
        }
        section("Failed", Action::Ask, &self.failed);
        section("Refused by the sandbox", Action::Deny, &self.sandbox_refused);
        section("Refused", Action::Deny, &self.refused);
        section("Waiting for an answer", Action::Ask, &self.unanswered);
        text
    }
}
