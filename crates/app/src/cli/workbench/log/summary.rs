//! What each session did.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use sayso_adapters_fs::history::LogEntry;
use sayso_adapters_ui::Palette;
use sayso_adapters_ui::reports::counted;
use sayso_domain::{Action, printable, surface};
use serde::Serialize;

use crate::hook::PASSING_SESSION;

const NO_EFFECT: &str = "other";
const LONGEST_ITEM: usize = 160;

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
    session: Option<String>,
    host: Option<String>,
    projects: BTreeSet<String>,
    from: Option<String>,
    until: Option<String>,
    allowed: u64,
    confined: u64,
    files_written: Tally,
    files_perhaps_written: Tally,
    commands: BTreeMap<String, Tally>,
    hosts_reached: Tally,
    refused: Tally,
    /// Asks, and calls left to a host, whose ending is not in the log.
    unanswered: Tally,
    #[serde(skip)]
    open_requests: HashMap<String, String>,
}

fn count_in(tally: &mut Tally, item: String) {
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

    /// Each list shows its `limit` most frequent items.
    pub(super) fn render(&self, limit: usize, palette: Palette) -> String {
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
        let mut section = |title: &str, verdict: Action, tally: &Tally| {
            if !tally.is_empty() {
                text += &format!("  {}\n{}", palette.verdict(verdict, printable(title)), items(tally, limit));
            }
        };
        section("Files written", Action::Allow, &self.files_written);
        section("Files perhaps written", Action::Allow, &self.files_perhaps_written);
        for (effect, commands) in &self.commands {
            section(&format!("Commands: {effect}"), Action::Allow, commands);
        }
        section("Hosts reached", Action::Allow, &self.hosts_reached);
        section("Refused", Action::Deny, &self.refused);
        section("No answer recorded", Action::Ask, &self.unanswered);
        text
    }
}

fn items(tally: &Tally, limit: usize) -> String {
    let mut items: Vec<(&String, &u64)> = tally.iter().collect();
    items.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    let mut text = String::new();
    for (item, count) in items.iter().take(limit) {
        let ellipsis = if item.chars().nth(LONGEST_ITEM).is_some() { "…" } else { "" };
        text += &format!("  {count:>4}  {}{ellipsis}\n", printable(&format!("{item:.LONGEST_ITEM$}")));
    }
    if items.len() > limit {
        text += &format!("        and {} more\n", items.len() - limit);
    }
    text
}
