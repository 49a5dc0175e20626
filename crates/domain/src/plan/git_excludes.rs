//! Keeps masks out of git's way: it fails on a file that it cannot read, and must not commit a copy.

use super::git_settings::GitSetting;
use super::places::holds;
use super::planner::Planner;
use super::{Cause, Exposure, GapKind, Guarding, Place};
use crate::files::{Entry, GitFolders};
use crate::text::{Platform, path_text};

const PASSED_OVER: &str = "it tells git to pass over the masked files";

impl Planner<'_> {
    pub(super) fn suit_git(&mut self, top: &str, folders: &GitFolders) {
        let index = path_text::child(&folders.own, "index");
        let is_in_the_way =
            |place: &&Place| !place.exposure.is_readable() && !holds(&folders.common, &place.path);
        let in_the_way: Vec<Place> = self.places.values().filter(is_in_the_way).cloned().collect();
        let mut ignored = String::new();
        for place in in_the_way {
            let Some(relative) = path_text::below(Platform::Linux, &place.path, top) else { continue };
            ignored += &ignore_line(relative);
            if self.entry(&place.path) == Entry::File && self.probe.is_in_index(&place.path, &index) {
                let cause = Cause::Protected(place.cause.to_string());
                self.watch_name(&place.path, Guarding::TrackedSecret, &cause);
                self.set(&place.path, Exposure::ReadOnly, cause);
                self.note_gap(&place.path, GapKind::Tracked);
            }
        }
        let exclude = path_text::child(&folders.common, "info/exclude");
        let real = self.resolver.resolve(&exclude);
        let is_plain = real.links.is_empty() && real.entry == Entry::File;
        if !ignored.is_empty() && is_plain && self.exposure(&exclude).is_readable() {
            let earlier = self.places.get(&exclude).and_then(|place| place.replacement.clone());
            let own = earlier.or_else(|| self.probe.small_text(&exclude)).unwrap_or_default();
            let place = self.set(&exclude, Exposure::ReadOnly, PASSED_OVER);
            place.replacement = Some(format!("{own}\n{ignored}"));
        }
    }

    /// A repository that the call makes has no excludes of its own yet, so the user's are extended.
    pub(super) fn suit_new_repository(&mut self, top: &str, settings: &[GitSetting]) {
        let masked = self.places.values().filter(|place| !place.exposure.is_readable());
        let relative = masked.filter_map(|place| path_text::below(Platform::Linux, &place.path, top));
        let ignored: String = relative.map(ignore_line).collect();
        let named =
            settings.iter().rfind(|it| it.is("core.excludesfile")).map(|it| self.named_path(&it.value, top));
        if let Some(file) = named.or_else(|| self.expand("$XDG_CONFIG_HOME/git/ignore")) {
            self.extend_users_file(&file, &ignored, PASSED_OVER);
        }
    }

    /// Shows a file of the user's with `lines` added, even if there is none. It says whether that could be done.
    pub(super) fn extend_users_file(&mut self, path: &str, lines: &str, cause: &str) -> bool {
        let file = self.resolver.resolve(path);
        let own = match self.exposure(&file.path) {
            _ if lines.is_empty() => return false,
            Exposure::Hidden => String::new(),
            Exposure::ReadOnly if file.exists() => self.probe.small_text(&file.path).unwrap_or_default(),
            _ => return false,
        };
        self.links.extend(file.links.iter().cloned());
        self.set(&file.path, Exposure::ReadOnly, cause).replacement = Some(format!("{own}\n{lines}"));
        true
    }
}

/// The line of an ignore file that matches `relative` alone.
fn ignore_line(relative: &str) -> String {
    let mut line = String::from("/");
    for char in relative.chars() {
        match char {
            '\n' => line.push('?'),
            '*' | '?' | '[' | '\\' | ' ' => line.extend(['\\', char]),
            _ => line.push(char),
        }
    }
    line + "\n"
}
