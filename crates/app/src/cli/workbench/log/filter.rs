//! Which entries `log` shows.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context as _, Result};
use clap::Args;
use sayso_adapters_fs::files::path_text;
use sayso_adapters_fs::history::{LogEntry, parse_time};
use sayso_adapters_fs::same_projects;
use sayso_domain::Action;

use crate::cli::context::Context;

#[derive(Args)]
pub(super) struct Criteria {
    /// Only this verdict: allow, ask or deny
    #[arg(long, value_parser = str::parse::<Action>)]
    verdict: Option<Action>,
    /// Only the project that holds this folder, with its worktrees
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Only this host, such as claude
    #[arg(long, value_name = "NAME")]
    host: Option<String>,
    /// Only from this time on: 90m, 7d, or a date or time in UTC
    #[arg(long, value_name = "TIME", value_parser = |text: &str| parse_time(text, SystemTime::now()))]
    since: Option<SystemTime>,
    /// Only before this time
    #[arg(long, value_name = "TIME", value_parser = |text: &str| parse_time(text, SystemTime::now()))]
    until: Option<SystemTime>,
}

pub(super) struct Filter<'a> {
    criteria: &'a Criteria,
    context: &'a Context,
    project: Option<Project>,
}

impl<'a> Filter<'a> {
    pub(super) fn new(criteria: &'a Criteria, context: &'a Context) -> Result<Self> {
        let project = criteria.project.as_ref().map(|folder| Project::around(folder, context)).transpose()?;
        Ok(Self { criteria, context, project })
    }

    pub(super) fn is_in_time(&self, time: SystemTime) -> bool {
        self.criteria.since.is_none_or(|since| time >= since)
            && self.criteria.until.is_none_or(|until| time < until)
    }

    pub(super) fn passes(&mut self, entry: &LogEntry) -> bool {
        let Criteria { verdict, host, .. } = self.criteria;
        let is_same = |wanted: &Option<String>, found: &Option<String>| wanted.is_none() || wanted == found;
        verdict.is_none_or(|verdict| verdict == entry.verdict)
            && self.is_in_time(entry.time)
            && is_same(host, &entry.host)
            && is_same(&self.context.agent, &entry.agent)
            && is_same(&self.context.session, &entry.session)
            && self.project.as_mut().is_none_or(|project| project.holds(entry))
    }
}

struct Project {
    names: Vec<String>,
    /// Whether each root that was met is this project, or a package in it.
    known_roots: HashMap<String, bool>,
}

impl Project {
    fn around(folder: &std::path::Path, context: &Context) -> Result<Self> {
        // The folder may be gone, as a worktree is once its work is merged.
        let folder = std::fs::canonicalize(folder)
            .or_else(|_| std::path::absolute(folder))
            .context("cannot tell the project's folder")?;
        let root = if folder.is_dir() { context.policy_options_in(folder, None)?.root } else { folder };
        Ok(Self { names: same_projects(&path_text(&root)), known_roots: HashMap::new() })
    }

    fn holds(&mut self, entry: &LogEntry) -> bool {
        let Some(root) = &entry.project else { return false };
        let is_same = || same_projects(root).iter().any(|name| self.names.contains(name));
        *self.known_roots.entry(root.clone()).or_insert_with(is_same)
    }
}
