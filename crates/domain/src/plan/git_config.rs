//! Git's config files: copies without the secrets, the files that they name, and the remotes.

use std::collections::BTreeSet;

use super::git_settings::{GitSetting, shown_text};
use super::places::holds;
use super::planner::{Planner, ancestors};
use super::remote::Remote;
use super::verdict::Counting;
use super::{Cause, Exposure, Guarding, KnownRemote, base};
use crate::files::{Entry, Kind, NoFiles};
use crate::model::needs::GitUse;
use crate::model::rule::Action;
use crate::text::secrets::mask_secrets;
use crate::text::{Platform, path_text};

/// The system's files and the user's, weakest first.
const USER_FILES: [&str; 7] = [
    "/etc/gitconfig",
    "/usr/local/etc/gitconfig",
    "$GIT_CONFIG_SYSTEM",
    "$XDG_CONFIG_HOME/git/config",
    "~/.config/git/config",
    "~/.gitconfig",
    "$GIT_CONFIG_GLOBAL",
];

/// Git reads these although no setting names them.
const USUAL_FILES: [&str; 4] = [
    "$XDG_CONFIG_HOME/git/attributes",
    "$XDG_CONFIG_HOME/git/ignore",
    "~/.config/git/attributes",
    "~/.config/git/ignore",
];

/// These name something that git reads.
const NAMING_DATA: [&str; 9] = [
    "blame.ignorerevsfile",
    "commit.template",
    "core.attributesfile",
    "core.excludesfile",
    "diff.orderfile",
    "gpg.ssh.allowedsignersfile",
    "gpg.ssh.revocationfile",
    "http.*sslcainfo",
    "mailmap.file",
];

/// These name something that git runs.
const NAMING_CODE: [&str; 3] = ["core.fsmonitor", "core.hookspath", "init.templatedir"];

const SHOWN: &str = "git's settings are shown without their secrets";
const NAMED: &str = "git's settings name it";

/// Whose word a config file is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    /// The user's or the project's own, so what it names is opened.
    User,
    /// That of a repository inside the project, which opens nothing.
    Nested,
}

impl Planner<'_> {
    /// The settings of the system and the user, with all includes, whatever their conditions.
    pub(super) fn show_user_settings(&mut self) -> Vec<GitSetting> {
        for file in USUAL_FILES.iter().filter_map(|file| self.expand(file)).collect::<Vec<_>>() {
            self.open_named(&file);
        }
        let files: Vec<String> = USER_FILES.iter().filter_map(|file| self.expand(file)).collect();
        let mut seen = BTreeSet::new();
        files.iter().flat_map(|file| self.show_settings(file, Owner::User, &mut seen)).collect()
    }

    /// Shows the config file at `path` and those that it includes, and returns their settings.
    pub(super) fn show_settings(
        &mut self,
        path: &str,
        owner: Owner,
        seen: &mut BTreeSet<String>,
    ) -> Vec<GitSetting> {
        let real = self.resolver.resolve(path);
        let is_hidden = !self.exposure(&real.path).is_readable();
        let may_show = !is_hidden || (owner == Owner::User && self.may_open(path));
        let is_in_git_folder = self.git_folders.contains(path_text::parent(path));
        if !is_in_git_folder {
            self.protect(path, Cause::GitRuns);
        }
        if real.entry != Entry::File || !may_show || !seen.insert(real.path.clone()) {
            return Vec::new();
        }
        let text = self.probe.small_text(&real.path);
        let syntax = self.machine.git_syntax.as_ref();
        let settings = text.as_ref().and_then(|text| syntax?.settings(text));
        let has_secret = text.as_ref().is_some_and(|text| mask_secrets(text) != **text)
            || settings.iter().flatten().any(GitSetting::holds_secret);
        let takes_changes = is_in_git_folder && self.exposure(&real.path) == Exposure::Writable;
        if is_in_git_folder {
            self.watch(&real, Guarding::GitSettings, &Cause::GitRuns);
            self.cap(&real.path, Exposure::ReadOnly, Cause::GitRuns);
        }
        match &settings {
            Some(settings) if is_hidden || has_secret || takes_changes => {
                self.links.extend(real.links.iter().cloned());
                let place = self.set(&real.path, Exposure::ReadOnly, SHOWN);
                place.replacement = Some(shown_text(settings));
                place.is_draft = takes_changes;
            }
            None if has_secret => self.cap(&real.path, Exposure::Masked, "it holds a secret"),
            _ => {}
        }
        let mut all = Vec::new();
        for setting in settings.into_iter().flatten() {
            if setting.is("include.path") || setting.is("includeif.*.path") {
                let included = self.named_path(&setting.value, path_text::parent(path));
                all.extend(self.show_settings(&included, owner, seen));
            } else {
                all.push(setting);
            }
        }
        all
    }

    /// Opens and protects what `settings` name, for the repository whose files start at `top`.
    pub(super) fn follow_settings(&mut self, settings: &[GitSetting], top: &str, owner: Owner) {
        for setting in settings {
            let is_code = NAMING_CODE.iter().any(|key| setting.is(key));
            if !is_code && !NAMING_DATA.iter().any(|key| setting.is(key)) {
                continue;
            }
            let path = self.named_path(&setting.value, top);
            if owner == Owner::User {
                if setting.is("core.attributesfile") {
                    self.git_attributes = Some(path.clone());
                }
                self.open_named(&path);
            }
            if is_code && !holds(&self.resolver.resolve(&path).path, top) {
                self.protect(&path, Cause::GitHooks);
                self.follow_linked_hooks(&path, owner);
            }
        }
    }

    pub(super) fn follow_linked_hooks(&mut self, folder: &str, owner: Owner) {
        for listed in self.probe.contents(folder).into_iter().flatten().filter(|it| it.kind == Kind::Link) {
            let hook = path_text::child(folder, &listed.name);
            if owner == Owner::User {
                self.open_named(&hook);
            }
            self.protect(&hook, Cause::GitHooks);
        }
    }

    /// Notes each address that git could make of the remotes in `settings`, unless a rule denies its host.
    pub(super) fn note_remotes(&mut self, settings: &[GitSetting], top: &str) {
        if self.needs.git == GitUse::None {
            return;
        }
        for setting in settings.iter().filter(|it| it.is("remote.*url") || it.is("submodule.*.url")) {
            let rewritten = settings.iter().filter_map(|rule| {
                let start =
                    rule.middle("url", "insteadof").or_else(|| rule.middle("url", "pushinsteadof"))?;
                Some(format!("{start}{}", setting.value.strip_prefix(&rule.value)?))
            });
            // A rewritten one comes first, since it may be the one with the login.
            for address in rewritten.chain([setting.value.clone()]) {
                let Some(remote) = Remote::parse(&address) else { continue };
                let decide = |call| self.judge.policy.decide(&call, &NoFiles, &[]).action();
                let address = match remote.destination() {
                    Some(destination) if decide(destination.call()) == Action::Deny => continue,
                    Some(_) => address,
                    None => {
                        let path = self.named_path(address.trim_start_matches("file://"), top);
                        self.resolver.resolve(&path).path.clone()
                    }
                };
                self.remotes.push(KnownRemote { written: setting.value.clone(), address });
            }
        }
    }

    pub(super) fn named_path(&self, value: &str, folder: &str) -> String {
        let in_home = self.expand(value).filter(|_| value.starts_with('~'));
        in_home.unwrap_or_else(|| path_text::join(Platform::Linux, folder, value))
    }

    fn open_named(&mut self, path: &str) {
        let real = self.resolver.resolve(path);
        if real.exists() && !self.exposure(&real.path).is_readable() && self.may_open(path) {
            self.links.extend(real.links.iter().cloned());
            self.set(&real.path, Exposure::ReadOnly, NAMED);
        }
    }

    fn may_open(&self, path: &str) -> bool {
        let real = self.resolver.resolve(path);
        // An earlier call could have made such a link, to open whatever it likes.
        let is_planted = real.links.iter().any(|link| self.exposure(link) == Exposure::Writable);
        let is_too_wide = self.expand("~").is_some_and(|home| holds(&real.path, &home));
        let is_closed = base::NEVER_OPENED.iter().any(|folder| holds(folder, &real.path))
            || ancestors(&real.path).any(|it| self.exposure(it) == Exposure::Masked);
        let verdict = match real.entry {
            Entry::Folder => self.judge.folder(&real.path, Exposure::ReadOnly, Counting::Named),
            _ => self.judge.file(&real.path, Exposure::ReadOnly, Counting::Named),
        };
        // Signers' public keys are usually kept beside the private ones.
        let is_public = path_text::file_name(&real.path) == "allowed_signers";
        !is_planted && !is_too_wide && !is_closed && (verdict.exposure.is_readable() || is_public)
    }
}
