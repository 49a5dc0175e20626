//! What the sandbox knows of one tool. In a path, a leading `~` is the home folder and `$NAME` a variable.
//! Braces hold alternatives, and `folder/*.end` is all with that ending that is not hidden.
//! `$ABOVE` is each folder above the project's repository, short of the home folder.

use super::role::bundler_host;
use crate::plan::copies::{Group, Setting, Syntax};

type Texts = &'static [&'static str];

pub(in crate::plan) struct Tool {
    pub name: &'static str,
    /// They are stopped if the user's settings cannot be carried in.
    pub programs: Texts,
    /// It would fall back to these hosts without those settings.
    pub public_hosts: Texts,
    /// The user's settings files, which appear as copies.
    pub settings: &'static [(&'static str, Syntax)],
    /// The files at the top of a project that may name a registry.
    pub project_settings: &'static [(&'static str, Syntax)],
    /// A group of settings in which users choose the keys, and the starts of the keys that are still the tool's.
    pub users_keys: Option<(&'static str, Texts)>,
    /// The starts of the variables that are settings.
    pub variable_prefixes: Texts,
    /// The start of the variables that go on with a registry's name, as in `UV_INDEX_CORP_PASSWORD`.
    pub registry_prefix: Option<&'static str>,
    /// What stands before a token in the header `Authorization`.
    pub token_scheme: &'static str,
    /// Installed programs, which are readable.
    pub installed: Texts,
    /// The variables that list further folders of libraries, which are readable.
    pub library_variables: Texts,
    /// Writable. A missing one is made if the project has one of the `markers`, and is scratch otherwise.
    pub caches: Texts,
    /// Writable, and made if missing. The tool does not fetch again by itself what it has installed there.
    pub stores: Texts,
    /// Writable if they exist.
    pub optional_caches: Texts,
    /// Folders that the tool has to write in, and whose contents need not last.
    pub scratch: Texts,
    pub address_notes: Option<AddressNotes>,
    /// The files that show that a project uses the tool.
    pub markers: Texts,
    /// The folder that it builds in at the top of a workspace, even when it starts in one package.
    pub workspace_folder: Option<&'static str>,
    /// How it is told of the proxy, beyond `HTTPS_PROXY` and its kin. `{port}` is the proxy's port.
    ///
    /// A variable whose name ends in `_OPTIONS` keeps the user's own options too.
    pub proxy_variables: &'static [(&'static str, &'static str)],
    /// The files that those variables name, each with its text.
    pub proxy_files: &'static [(&'static str, &'static str)],
    /// The variables that name a PEM file of the certificates that it trusts.
    pub root_variables: Texts,
}

/// A tool that notes in its caches where each package came from, with the login.
pub(in crate::plan) struct AddressNotes {
    /// The files of a cache that have each such address.
    pub files: Texts,
    /// The name of the cache that each of its installations has.
    pub own_cache: &'static str,
}

impl Tool {
    pub(super) const fn named(name: &'static str) -> Self {
        Self {
            name,
            programs: &[],
            public_hosts: &[],
            settings: &[],
            project_settings: &[],
            users_keys: None,
            variable_prefixes: &[],
            registry_prefix: None,
            token_scheme: "Bearer ",
            installed: &[],
            library_variables: &[],
            caches: &[],
            stores: &[],
            optional_caches: &[],
            scratch: &[],
            address_notes: None,
            markers: &[],
            workspace_folder: None,
            proxy_variables: &[],
            proxy_files: &[],
            root_variables: &[],
        }
    }

    /// The setting of this tool that a variable is.
    pub(in crate::plan) fn setting_in_variable<'a>(
        &self,
        name: &'a str,
        value: &'a str,
    ) -> Option<Setting<'a>> {
        let setting = |group, key| Setting { group, key, value, whole: value };
        let named = self.registry_prefix.and_then(|prefix| name.strip_prefix(prefix)?.rsplit_once('_'));
        if let Some((registry, key)) = named {
            return Some(setting(Group { start: 0, path: vec![registry.to_owned()] }, key));
        }
        let key = self.variable_prefixes.iter().find_map(|prefix| name.strip_prefix(prefix))?;
        let is_whole_name = key.is_empty() || bundler_host(name).is_some();
        Some(setting(Group::default(), if is_whole_name { name } else { key }))
    }

    /// Whether a user made up the key, so that it says nothing sure about the value.
    pub(in crate::plan) fn may_be_users_own(&self, setting: &Setting<'_>) -> bool {
        self.users_keys.is_some_and(|(group, known)| {
            let is_in_group = group.is_empty() || setting.group.path.iter().any(|name| name == group);
            is_in_group && !known.iter().any(|start| setting.key.starts_with(start))
        })
    }
}
