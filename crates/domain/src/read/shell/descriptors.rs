//! Names such as `/dev/fd/3`, which open again whatever a redirect has opened, in either direction.

use super::field::Field;
use super::open_files::OpenFile;
use super::walker::Walker;
use crate::files::Usage;
use crate::model::access::{Direction, Shape};
use crate::model::limits::WORK_PER_WORD;
use crate::text::glob::GlobOptions;
use crate::text::{Platform, path_text};

impl Walker<'_> {
    /// Accounts for `3<&0`, where `to` is 3 and `from` is the word after the operator.
    pub(super) fn copy_descriptor(&mut self, to: u32, from: &str) {
        for copied in self.opened_on(from.trim_end_matches('-')) {
            self.open_files.open(OpenFile { descriptor: to, ..copied });
        }
    }

    /// Judges the files behind a stream's name, as in `echo text 3<file >/dev/fd/3`.
    pub(super) fn reopen(&mut self, stream: &Field, usage: Usage) {
        let is_guess = usage.direction == Direction::Both && !usage.may_stray;
        let is_process_substitution = stream.shape == Shape::Number;
        if is_guess || is_process_substitution {
            return;
        }
        let number = match path_text::file_name(&stream.value) {
            "stdin" => "0",
            "stdout" => "1",
            "stderr" => "2",
            other => other,
        };
        for opened in self.opened_on(number) {
            self.path(&opened.file, usage, &opened.cwd, GlobOptions::default());
        }
    }

    fn opened_on(&mut self, number: &str) -> Vec<OpenFile> {
        if self.budget.has_stopped() {
            return Vec::new();
        }
        let found = self.open_files.on(number);
        if self.budget.spend(self.open_files.count() + found.len() * WORK_PER_WORD) {
            found
        } else {
            Vec::new()
        }
    }
}

/// Whether a script read from `path` could come from a descriptor, however the path is written.
pub(crate) fn may_name_descriptor(path: &str) -> bool {
    let folded = path_text::fold_dots(Platform::Linux, path);
    let name = path_text::file_name(&folded);
    folded.starts_with("/dev/fd/")
        || folded.starts_with("/proc/")
        || ["stdin", "stdout", "stderr"].contains(&name)
        || name.parse::<u32>().is_ok()
}
