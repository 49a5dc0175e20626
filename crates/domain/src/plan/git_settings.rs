//! Git's settings: which hold secrets, and which a confined call may leave behind.

use std::collections::BTreeSet;
use std::fmt::{Debug, Write as _};

use super::remote::{Remote, without_login};
use crate::text::pattern::pattern_matches;
use crate::text::secrets::{mask_secrets, secrets_in_value};

/// These run no program and reach no file, whatever their value.
const HARMLESS: &[&str] = &[
    "advice.*",
    "branch.*.description",
    "branch.*.gh-merge-base",
    "branch.*.merge",
    "branch.*.rebase",
    "branch.*.vscode-merge-base",
    "branch.autosetupmerge",
    "branch.autosetuprebase",
    "branch.sort",
    "color.*",
    "column.ui",
    "commit.gpgsign",
    "commit.verbose",
    "core.abbrev",
    "core.autocrlf",
    "core.bare",
    "core.commentchar",
    "core.eol",
    "core.filemode",
    "core.ignorecase",
    "core.logallrefupdates",
    "core.longpaths",
    "core.precomposeunicode",
    "core.quotepath",
    "core.repositoryformatversion",
    "core.safecrlf",
    "core.sparsecheckout",
    "core.sparsecheckoutcone",
    "core.symlinks",
    "core.untrackedcache",
    "core.whitespace",
    "diff.algorithm",
    "diff.colormoved",
    "diff.mnemonicprefix",
    "diff.noprefix",
    "diff.renames",
    "extensions.objectformat",
    "extensions.partialclone",
    "extensions.refstorage",
    "extensions.relativeworktrees",
    "extensions.worktreeconfig",
    "fetch.prune",
    "fetch.prunetags",
    "gc.auto",
    "gc.autodetach",
    "index.sparse",
    "init.defaultbranch",
    "lfs.*.access",
    "lfs.*.locksverify",
    "lfs.repositoryformatversion",
    "log.date",
    "log.decorate",
    "maintenance.auto",
    "merge.conflictstyle",
    "merge.ff",
    "merge.log",
    "pull.ff",
    "pull.rebase",
    "push.autosetupremote",
    "rebase.autosquash",
    "rebase.autostash",
    "rebase.updaterefs",
    "remote.*.fetch",
    "remote.*.gh-resolved",
    "remote.*.partialclonefilter",
    "remote.*.promisor",
    "remote.*.prune",
    "remote.*.tagopt",
    "rerere.autoupdate",
    "rerere.enabled",
    "status.short",
    "submodule.*.active",
    "submodule.*.branch",
    "submodule.active",
    "tag.gpgsign",
    "tag.sort",
    "user.email",
    "user.name",
];

/// What `git lfs install` writes.
const LFS_FILTER: [&str; 4] =
    ["git-lfs clean -- %f", "git-lfs smudge -- %f", "git-lfs filter-process", "true"];

/// How to log in. The keeper uses these outside, and git needs none of them inside.
const LOGINS: [&str; 8] = [
    "credential.*",
    "http.*cookiefile",
    "http.*extraheader",
    "http.*proxy",
    "http.*sslcert",
    "http.*sslkey",
    "imap.pass",
    "sendemail.*smtppass",
];

/// Reads git's config files and its index. Only git knows their syntax for sure.
pub trait GitSyntax: Debug + Send + Sync {
    /// The settings in `text`, with no include followed, or `None` if git does not take it.
    fn settings(&self, text: &str) -> Option<Vec<GitSetting>>;

    /// The text that the index in `git_folder` holds for the file at the `relative` path.
    fn staged_text(&self, git_folder: &str, relative: &str) -> Option<String>;
}

/// One line of `git config --list`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GitSetting {
    /// Such as `remote.origin.url`. All but the middle is in lower case.
    pub key: String,
    /// The value. A key that stands alone has `true`.
    pub value: String,
}

impl GitSetting {
    /// The middle of the key, if the key is `section.MIDDLE.name`.
    pub(super) fn middle(&self, section: &str, name: &str) -> Option<&str> {
        self.key.strip_prefix(section)?.strip_prefix('.')?.strip_suffix(name)?.strip_suffix('.')
    }

    pub(super) fn is(&self, pattern: &str) -> bool {
        pattern_matches(pattern, &self.key)
    }

    /// The setting as a confined program may see it.
    fn shown(&self) -> Option<Self> {
        let key = match self.key.strip_prefix("url.") {
            Some(rest) => format!("url.{}", without_login(rest)),
            None => self.key.clone(),
        };
        let value = without_login(&self.value);
        let name = key.rsplit('.').next().unwrap_or_default();
        let has_secret = !self.is("user.signingkey") && !secrets_in_value(name, &value).is_empty();
        let is_hidden = has_secret || mask_secrets(&key) != key || LOGINS.iter().any(|it| self.is(it));
        (!is_hidden).then_some(Self { key, value })
    }

    /// Whether it holds a secret itself, and not only the way to one.
    pub(super) fn holds_secret(&self) -> bool {
        let is_way_only = self.is("credential.*") && !self.value.starts_with('!');
        !is_way_only && self.shown().as_ref() != Some(self)
    }

    fn is_harmless(&self, repository: &Repository<'_>) -> bool {
        let value = self.value.as_str();
        if self.is("branch.*.remote") || self.is("branch.*.pushremote") || self.is("remote.pushdefault") {
            !value.contains(['/', ':']) && value != ".."
        } else if self.is("remote.*.url") || self.is("remote.*.pushurl") || self.is("submodule.*.url") {
            // A push runs the hooks of a repository on this machine.
            let may_be_pushed_to = !repository.is_new && self.is("remote.*");
            Remote::parse(value).is_some_and(|remote| {
                !(remote.is_local() && may_be_pushed_to && (repository.is_writable)(remote.path()))
            })
        } else if self.is("push.default") {
            // With `matching`, the person's next push would send other branches too.
            value != "matching"
        } else if self.is("submodule.*.update") {
            !value.starts_with('!')
        } else if self.is("core.worktree") {
            !value.starts_with('/') && (repository.is_writable)(&format!("{}/{value}", repository.folder))
        } else if self.is("filter.lfs.*") {
            LFS_FILTER.contains(&value)
        } else {
            HARMLESS.iter().any(|pattern| self.is(pattern))
        }
    }
}

/// The text of a config file with all of `settings` that a confined program may see.
pub(super) fn shown_text(settings: &[GitSetting]) -> String {
    let escaped = |text: &str| text.replace('\\', r"\\").replace('"', "\\\"");
    let mut text = String::new();
    let mut open_section = String::new();
    for setting in settings.iter().filter_map(GitSetting::shown) {
        let Some((section, name)) = setting.key.rsplit_once('.') else { continue };
        if section != open_section {
            let _ = match section.split_once('.') {
                Some((first, middle)) => writeln!(text, "[{first} \"{}\"]", escaped(middle)),
                None => writeln!(text, "[{section}]"),
            };
            section.clone_into(&mut open_section);
        }
        let value = escaped(&setting.value).replace('\n', r"\n");
        let needs_quotes = value.contains(['#', ';', '\t']) || value.trim() != value;
        let quote = if needs_quotes { "\"" } else { "" };
        let _ = writeln!(text, "\t{name} = {quote}{value}{quote}");
    }
    text
}

/// The repository whose settings a confined call has changed.
pub struct Repository<'a> {
    /// Git's folder.
    pub folder: &'a str,
    /// Whether the call made it.
    pub is_new: bool,
    /// Whether a confined call can write a path, which may be relative to the repository's top.
    pub is_writable: &'a dyn Fn(&str) -> bool,
}

/// What becomes of a confined call's changes to a config file.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct SettingsChange {
    /// Each key whose change stands, with all of its new values.
    pub kept: Vec<(String, Vec<String>)>,
    /// Each key whose change does not, with all of its earlier values.
    pub dropped: Vec<(String, Vec<String>)>,
}

impl SettingsChange {
    /// Sorts the differences between `before` and `after`.
    pub fn between(before: &[GitSetting], after: &[GitSetting], repository: &Repository<'_>) -> Self {
        let values = |settings: &[GitSetting], key: &str| -> Vec<String> {
            settings.iter().filter(|it| it.key == key).map(|it| it.value.clone()).collect()
        };
        let mut change = Self::default();
        for key in before.iter().chain(after).map(|it| it.key.as_str()).collect::<BTreeSet<_>>() {
            let (old, new) = (values(before, key), values(after, key));
            let is_known = |setting: &GitSetting| before.contains(setting) || is_renamed(setting, before);
            let mut added = after.iter().filter(|setting| setting.key == key && !is_known(setting));
            let mut removed = before.iter().filter(|setting| setting.key == key && !after.contains(setting));
            let stands = added.all(|it| it.is_harmless(repository) && !redirects_remote(it, before))
                && removed.all(|it| it.is("remote.*") || it.is("branch.*") || it.is_harmless(repository));
            match stands {
                _ if old == new => {}
                true => change.kept.push((key.to_owned(), new)),
                false => change.dropped.push((key.to_owned(), old)),
            }
        }
        change
    }

    /// Gives each address that was shown without its login the form that it has among the `real` settings.
    pub fn restore_logins(&mut self, real: &[GitSetting]) {
        for value in self.kept.iter_mut().flat_map(|(_, values)| values) {
            if let Some(setting) = real.iter().find(|setting| without_login(&setting.value) == *value) {
                value.clone_from(&setting.value);
            }
        }
    }

    /// The addresses of the remotes that it adds.
    pub fn new_addresses<'a>(&'a self, before: &'a [GitSetting]) -> impl Iterator<Item = &'a String> {
        let addresses =
            self.kept.iter().filter(|(key, _)| key.ends_with("url")).flat_map(|(_, values)| values);
        addresses.filter(|address| before.iter().all(|setting| setting.value != **address))
    }
}

/// Whether it is the address of a remote that had another name.
fn is_renamed(setting: &GitSetting, before: &[GitSetting]) -> bool {
    let had_address = before.iter().any(|old| old.is("remote.*.url") && old.value == setting.value);
    setting.is("remote.*.url") && had_address && !redirects_remote(setting, before)
}

/// The person's next push would go elsewhere.
fn redirects_remote(setting: &GitSetting, before: &[GitSetting]) -> bool {
    let name = setting.middle("remote", "url").or_else(|| setting.middle("remote", "pushurl"));
    name.is_some() && before.iter().any(|old| old.middle("remote", "url") == name)
}
