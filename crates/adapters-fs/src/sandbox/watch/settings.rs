//! Changes to one of git's config files, of which the harmless ones stand.

use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rustix::fs::{CWD, Mode, OFlags, ResolveFlags};
use sayso_domain::plan::{GitSetting, GitSyntax, Repository, SettingsChange, UNCONFINED_MARK};

use super::history::History;
use super::paths::parent_and_name;
use crate::sandbox::programs::{RealGit, output};
use crate::sandbox::provenance::Provenance;
use crate::sandbox::run::Run;

const LARGEST_FILE: u64 = 1 << 20;
const WAIT_FOR_LOCK: Duration = Duration::from_millis(10);
const MOST_WAITS: usize = 100;
/// Git's status for unsetting a key that is not set.
const NOT_SET: i32 = 5;

pub(super) type ValuesByKey = Vec<(String, Vec<String>)>;

pub(super) struct Settings<'a> {
    file: &'a Path,
    history: &'a History<'a>,
    writers: &'a [Arc<Run>],
}

impl<'a> Settings<'a> {
    pub(super) fn new(file: &'a Path, history: &'a History<'a>, writers: &'a [Arc<Run>]) -> Self {
        Self { file, history, writers }
    }

    fn parse(&self, text: &[u8]) -> Option<Vec<GitSetting>> {
        RealGit::new(&self.history.programs().variables).settings(str::from_utf8(text).ok()?)
    }

    fn change(&self, before: Option<&[u8]>, after: &[u8]) -> Option<SettingsChange> {
        let folder = self.file.parent()?;
        let top = self.history.checkout_of_folder(folder).map_or(folder, |checkout| Path::new(&checkout.top));
        let is_writable = |path: &str| {
            let written = top.join(path);
            let real = std::fs::canonicalize(&written).unwrap_or_else(|_| without_dots(&written));
            let is_in_reach = |run: &Arc<Run>| run.can_write(&real) || run.can_write(&without_dots(&written));
            self.writers.iter().any(is_in_reach) || path.starts_with('~')
        };
        let repository =
            Repository { folder: folder.to_str()?, is_new: before.is_none(), is_writable: &is_writable };
        let earlier = self.parse(before.unwrap_or_default())?;
        let change = SettingsChange::between(&earlier, &self.parse(after)?, &repository);
        let added: Vec<String> = change.new_addresses(&earlier).cloned().collect();
        if !added.is_empty() {
            // Unrecorded, they would pass for the user's own, so the whole change is refused then.
            Provenance::update(self.history.state(), repository.folder, |it| it.added_remotes.extend(added))
                .ok()?;
        }
        Some(change)
    }

    /// The settings in the real file that may not stand, with their earlier values. It is `None` if git cannot read it.
    pub(super) fn refused_among(&self, before: Option<&[u8]>, after: &[u8]) -> Option<ValuesByKey> {
        Some(self.change(before, after)?.dropped)
    }

    /// Writes the harmless changes in a draft to the real file. The error is what the model is told.
    pub(super) fn carry_over(&self, before: &[u8], after: &[u8]) -> Result<(), String> {
        let unsaved = |why: &dyn std::fmt::Display| {
            format!("the changes to {} were not saved: {why}", self.file.display())
        };
        let mut change =
            self.change(Some(before), after).ok_or_else(|| unsaved(&"they cannot be read or recorded"))?;
        // Git LFS notes how to log in at the keeper's own address, which is another in each call.
        change.kept.retain(|(key, _)| !key.starts_with("lfs.http://127.0.0.1:"));
        if !change.kept.is_empty() {
            let real = self.read().map_err(|error| unsaved(&error))?.1;
            change.restore_logins(&self.parse(&real).unwrap_or_default());
            self.write(&change.kept).map_err(|error| unsaved(&error))?;
        }
        if change.dropped.is_empty() { Ok(()) } else { Err(self.refusal(&change.dropped)) }
    }

    pub(super) fn refusal(&self, dropped: &ValuesByKey) -> String {
        let keys: Vec<&str> = dropped.iter().map(|(key, _)| key.as_str()).collect();
        format!(
            "the sandbox dropped the change to {} in {}, since git would follow it outside the sandbox too. \
             If the task needs it, send only that command, with `{UNCONFINED_MARK}` as its first line, \
             and the user is asked",
            keys.join(", "),
            self.file.display()
        )
    }

    /// Gives each key its values, under git's own lock.
    pub(super) fn write(&self, values: &ValuesByKey) -> io::Result<()> {
        let (folder, name) = parent_and_name(self.file)?;
        let lock = [name, b".lock".as_slice()].concat();
        // A lock that stays was left behind, or made by a confined program to keep its change.
        let is_locked = (0..MOST_WAITS).any(|_| {
            let is_taken = folder.create(&lock).is_ok();
            if !is_taken {
                std::thread::sleep(WAIT_FOR_LOCK);
            }
            is_taken
        });
        let written = self.rewrite(values);
        if is_locked {
            folder.remove(&lock, false)?;
        }
        written
    }

    /// The file is written in place, since a rename would take its mount off in every other run.
    fn rewrite(&self, values: &ValuesByKey) -> io::Result<()> {
        let (file, old) = self.read()?;
        let workshop = tempfile::tempdir_in("/dev/shm")?;
        let copy = workshop.path().join("config");
        std::fs::write(&copy, &old)?;
        for (key, values) in values {
            self.edit(&copy, &["--unset-all", "--", key])?;
            values.iter().try_for_each(|value| self.edit(&copy, &["--add", "--", key, value]))?;
        }
        let mut new = std::fs::read(&copy)?;
        let length = new.len();
        // One write covers all of the old text, so a reader meets a whole file at any moment.
        new.resize(length.max(old.len()), b'\n');
        // On a full disk it fails here, before anything has changed.
        file.write_all_at(&vec![b'\n'; new.len() - old.len()], old.len() as u64)?;
        file.write_all_at(&new, 0)?;
        file.set_len(length as u64)
    }

    fn read(&self) -> io::Result<(std::fs::File, Vec<u8>)> {
        let flags = OFlags::RDWR | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let file: std::fs::File =
            rustix::fs::openat2(CWD, self.file, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)?.into();
        let mut text = Vec::new();
        (&file).take(LARGEST_FILE + 1).read_to_end(&mut text)?;
        if text.len() as u64 > LARGEST_FILE {
            Err(io::ErrorKind::FileTooLarge.into())
        } else {
            Ok((file, text))
        }
    }

    fn edit(&self, copy: &Path, arguments: &[&str]) -> io::Result<()> {
        let mut git = self.history.programs().command("git");
        let done =
            output(git.args(["config", "--file"]).arg(copy).args(arguments), b"", Duration::from_secs(30))?;
        match done.status.code() {
            Some(0 | NOT_SET) => Ok(()),
            _ => Err(io::Error::other(String::from_utf8_lossy(&done.stderr).trim().to_owned())),
        }
    }
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut folded, part| {
        match part {
            Component::ParentDir => drop(folded.pop()),
            part => folded.push(part),
        }
        folded
    })
}
