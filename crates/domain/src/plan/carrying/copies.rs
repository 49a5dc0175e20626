//! Puts a copy in place of the mask on a dotenv file, so that a program which needs one can start.

use std::collections::BTreeSet;

use super::variables::InDotenv;
use crate::files::{Entry, is_dotenv};
use crate::model::needs::GitUse;
use crate::plan::carried::COPY;
use crate::plan::copies::{Dotenv, SettingsFile, Syntax, without_secrets};
use crate::plan::places::holds;
use crate::plan::planner::Planner;
use crate::plan::tools::{TOOLS, Tool};
use crate::plan::verdict::Counting;
use crate::plan::{Checkout, Exposure, GapKind, Withheld};
use crate::text::path_text;

const AS_STAGED: &str = "your edits to it may hold a secret, so a call that runs git sees it as it is staged";
const GIT_SETTINGS: &str = "GIT_CONFIG_PARAMETERS";
const FAILING_FILTER: &str = "'filter.sayso.required=true' \
    'filter.sayso.clean=echo sayso: %f is a copy without the secrets, and cannot be committed >&2; false'";
const EXAMPLES: [&str; 4] = [".env.example", ".env.sample", ".env.template", ".env.dist"];

impl Planner<'_> {
    /// Puts a copy in place of each mask on a dotenv file or a tool's settings.
    pub(super) fn show_copies(&mut self) -> InDotenv {
        let mut in_dotenv = InDotenv::new();
        let masked = self.places.values().filter(|place| place.exposure == Exposure::Masked);
        for path in masked.map(|place| place.path.clone()).filter(|it| can_be_copied(it)).collect::<Vec<_>>()
        {
            self.show_copy(&path, &mut in_dotenv);
        }
        if self.needs.git == GitUse::Writes {
            self.keep_copies_from_git();
        }
        in_dotenv
    }

    /// Gives each copy a filter that fails, so that not even `git add --force` takes it.
    fn keep_copies_from_git(&mut self) {
        let copies = self.places.values().filter(|place| place.cause == COPY.into());
        let relative = copies.filter_map(|it| it.path.strip_prefix(self.checkout_of(&it.path)?.top.as_str()));
        let pattern =
            |path: &str| path.replace(|it: char| it.is_ascii_whitespace() || "[*\\".contains(it), "?");
        let lines: String = relative.map(|path| format!("{} filter=sayso\n", pattern(path))).collect();
        let named = self.git_attributes.clone().or_else(|| self.expand("$XDG_CONFIG_HOME/git/attributes"));
        let cause = "it keeps git from taking the copies";
        if !named.is_some_and(|file| self.extend_users_file(&file, &lines, cause)) {
            return;
        }
        let earlier =
            self.machine.variables.get(GIT_SETTINGS).map(|it| without_secrets("", it, &|_| false) + " ");
        let earlier = earlier.unwrap_or_default();
        self.carried.variables.push((GIT_SETTINGS.to_owned(), format!("{earlier}{FAILING_FILTER}")));
    }

    /// The locked rule that refuses to read `path`. Not even the names in such a file are shown.
    pub(super) fn lock_on(&self, path: &str) -> Option<String> {
        let verdict = self.judge.file(path, Exposure::ReadOnly, Counting::NamedOrLocked);
        verdict.cause.filter(|_| verdict.is_locked)
    }

    fn show_copy(&mut self, path: &str, in_dotenv: &mut InDotenv) {
        let real = self.resolver.resolve(path);
        // A confined program can make a link to anything.
        let is_private = self.machine.private.iter().any(|folder| holds(folder, &real.path));
        let is_alike = real.path == path || is_dotenv(path_text::file_name(&real.path));
        if real.entry != Entry::File || is_private || !is_alike {
            return;
        }
        let tool = tool_of(path);
        if let Some(lock) = self.lock_on(path) {
            return tool
                .into_iter()
                .for_each(|(tool, _)| self.stop(tool, &format!("{path} cannot be read: {lock}")));
        }
        let is_plain_file = real.path == path;
        let text = self.probe.small_text(&real.path);
        let is_understood = text.as_ref().is_some_and(|text| tool.is_some() || Dotenv::parse(text).is_ok());
        if is_plain_file && is_understood && self.is_staged_whole(path) {
            // The real file could gain a secret while the program runs.
            self.set(path, Exposure::ReadOnly, "git holds the same content").replacement = text;
            return self.note_gap(path, GapKind::Tracked);
        }
        if let Some(staged) = self.staged_text(path).filter(|_| is_plain_file) {
            self.carried.notes.push(format!("{path}: {AS_STAGED}. Only the user can commit those edits"));
            return self.set(path, Exposure::ReadOnly, AS_STAGED).replacement = Some(staged);
        }
        let copy = match (text, tool) {
            (None, _) => Err("it is not UTF-8, or is over 1 MiB".to_owned()),
            (Some(text), None) => self.copy_of_dotenv(path, &text, in_dotenv),
            (Some(text), Some((tool, syntax))) => {
                let file = SettingsFile::parse(&text, syntax);
                Ok(self.copy_of_settings(path, &text, &file, tool))
            }
        };
        match (copy, tool) {
            (Ok(copy), _) => {
                self.set(path, Exposure::ReadOnly, COPY).replacement = Some(copy);
                self.note_gap(path, GapKind::Copy);
            }
            (Err(why), Some((tool, _))) => self.stop(tool, &format!("{path} cannot be copied: {why}")),
            (Err(why), None) => {
                let why = format!("no copy without the secrets can be made, since {why}");
                self.carried.notices.push(format!("{path} cannot be opened: {why}"));
                let cause = format!("{}, and {why}", self.places[path].cause);
                self.set(path, Exposure::Masked, cause.as_str());
            }
        }
    }

    fn copy_of_dotenv(&mut self, path: &str, text: &str, in_dotenv: &mut InDotenv) -> Result<String, String> {
        let dotenv = Dotenv::parse(text).map_err(|line| format!("its line {line} is not `NAME=value`"))?;
        // A program could try guesses in an example that git does not hold.
        let examples = EXAMPLES.iter().map(|name| path_text::child(path_text::parent(path), name));
        let examples = examples.filter(|it| self.entry(it) == Entry::File && self.is_staged_whole(it));
        let examples: Vec<String> = examples.filter_map(|example| self.probe.small_text(&example)).collect();
        let pairs: BTreeSet<(&str, &str)> =
            examples.iter().filter_map(|it| Dotenv::parse(it).ok()).flat_map(|it| it.pairs).collect();

        let copy = dotenv.copy(&pairs, &self.machine.variables, |name| self.wish_for(name));
        for (name, value, shown) in copy.withheld {
            self.carried.withheld.push(Withheld { name: name.to_owned(), file: Some(path.to_owned()) });
            in_dotenv.insert((name.to_owned(), value.to_owned()), shown);
        }
        Ok(copy.text)
    }

    fn checkout_of(&self, path: &str) -> Option<&Checkout> {
        self.checkouts.iter().filter(|it| holds(&it.top, path)).max_by_key(|it| it.top.len())
    }

    fn is_staged_whole(&self, path: &str) -> bool {
        let index = self.checkout_of(path).map(|it| path_text::child(&it.git_folder, "index"));
        index.is_some_and(|index| self.probe.is_in_index(path, &index))
    }

    /// Git would take a copy of a tracked file for an edit, and commit it.
    fn staged_text(&self, path: &str) -> Option<String> {
        let checkout = self.checkout_of(path).filter(|_| self.needs.git != GitUse::None)?;
        self.machine
            .git_syntax
            .as_ref()?
            .staged_text(&checkout.git_folder, path.strip_prefix(&checkout.top)?.trim_start_matches('/'))
    }
}

fn can_be_copied(path: &str) -> bool {
    is_dotenv(path_text::file_name(path)) || tool_of(path).is_some()
}

/// The tool whose settings for a project are at `path`.
fn tool_of(path: &str) -> Option<(&'static Tool, Syntax)> {
    TOOLS.iter().find_map(|tool| {
        let file = tool.project_settings.iter().find(|(name, _)| *name == path_text::file_name(path));
        file.filter(|(name, _)| name.starts_with('.')).map(|(_, syntax)| (tool, *syntax))
    })
}
