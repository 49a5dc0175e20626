//! A home folder with a project in it, held in memory.

use std::collections::BTreeMap;

use sayso_domain::plan::{Machine, Needs, Plan};
use sayso_domain::{Action, Entry, PathProbe, Platform, Policy, Rule, Scope, Workspace};

pub(crate) const SECRET: &str = "Zq9FAKEVALUE";

#[derive(Default)]
pub(crate) struct Home {
    files: BTreeMap<String, String>,
    pub machine: Machine,
    pub rules: Vec<Rule>,
    /// The files that git's index holds as they are.
    pub staged: Vec<&'static str>,
}

fn absolute(path: &str) -> String {
    path.strip_prefix('~').map_or_else(|| format!("/home/u/project/{path}"), |rest| format!("/home/u{rest}"))
}

impl Home {
    /// In `text`, `§` stands for the secret.
    pub(crate) fn with(mut self, path: &str, text: &str) -> Self {
        self.files.insert(absolute(path), text.replace('§', SECRET));
        self.files.insert(absolute(".git/HEAD"), String::new());
        self
    }

    pub(crate) fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.machine.variables.insert(name.to_owned(), value.replace('§', SECRET));
        self
    }

    pub(crate) fn plan(&self) -> Plan {
        let mut workspace = Workspace::new("/home/u/project").with_home("/home/u");
        workspace.platform = Platform::Linux;
        let refusals = ["*.env", "*.npmrc"].map(|pattern| Rule::new("path", pattern, Action::Deny));
        let scope = Scope::new(refusals.into_iter().chain(self.rules.clone()).collect());
        Plan::new(&Policy::compose(vec![scope], workspace), &Needs::default(), &self.machine, self)
    }

    /// The copy that a confined program finds at `path`.
    pub(crate) fn copy(&self, path: &str) -> Option<String> {
        self.plan().place_of(&absolute(path))?.replacement.clone()
    }

    fn below(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = format!("{}/", folder.trim_end_matches('/'));
        self.files.keys().filter_map(move |path| path.strip_prefix(&prefix))
    }
}

impl PathProbe for Home {
    fn entry(&self, path: &str) -> Entry {
        match self.files.contains_key(path) {
            true => Entry::File,
            false if self.below(path).next().is_some() => Entry::Folder,
            false => Entry::Missing,
        }
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let mut names: Vec<_> =
            self.below(folder).map(|it| it.split('/').next().unwrap().to_owned()).collect();
        names.dedup();
        names
    }

    fn small_text(&self, file: &str) -> Option<String> {
        self.files.get(file).cloned()
    }

    fn is_in_index(&self, file: &str, _index: &str) -> bool {
        self.staged.iter().any(|staged| absolute(staged) == file)
    }
}
