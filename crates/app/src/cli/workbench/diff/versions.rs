//! The policy before and after an edit, in each of the three ways that `diff` is told of one.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use sayso_adapters_fs::files::path_text;
use sayso_adapters_fs::policy::{GlobalPolicy, PolicyLoader, PolicyOptions, Preset, Revision};
use sayso_authority::LoadedPolicy;
use sayso_domain::Policy;
use sayso_domain::analysis::once_trusted;
use serde_json::json;

use crate::cli::context::policy_file;
use crate::cli::output;
use crate::cli::workbench::require_valid;

const OWN_POLICY: &str = ".sayso/config.json";

/// The two policies of one folder and agent.
pub(super) struct Versions {
    pub old: Policy,
    pub new: Policy,
    pub agent: Option<String>,
}

impl Versions {
    /// A project's files count as trusted, since that is what they are written for.
    fn new(old: &LoadedPolicy, new: &LoadedPolicy, agent: Option<&str>) -> Self {
        // Each policy guards its own files, which is no difference between their rules.
        let old = Policy::compose(old.policy.scopes().to_vec(), new.policy.workspace().clone());
        Self { old: once_trusted(&old), new: once_trusted(&new.policy), agent: agent.map(str::to_owned) }
    }

    /// Each file by itself.
    pub(super) fn alone(old: &Path, new: &Path, options: &PolicyOptions) -> Result<Self> {
        let load = |named: &Path| {
            let mut options = options.clone();
            options.reads_project = false;
            options.global = named_policy(named)?;
            let loaded = PolicyLoader::new(options).load(None);
            require_valid(&loaded).map(|()| loaded)
        };
        Ok(Self::new(&*load(old)?, &*load(new)?, None))
    }

    /// Each file in the same place among the scopes that apply here. Returns that place too.
    pub(super) fn layered(
        old: &Path,
        new: &Path,
        options: &PolicyOptions,
        agent: Option<&str>,
    ) -> Result<(Self, PathBuf)> {
        let loader = trusting(options.clone());
        let applying: Vec<PathBuf> = loader.files(agent).into_iter().flat_map(|file| file.paths).collect();
        let place_of = |named: &Path| applying.iter().find(|path| is_same_file(path, named)).cloned();
        let place = place_of(new).or_else(|| place_of(old)).unwrap_or_else(|| options.root.join(OWN_POLICY));
        let load = |named: &Path| {
            let content = stand_in(named, &place)?;
            let loaded = loader.load_with(agent, &|path| (path == place).then(|| Ok(content.clone())));
            require_valid(&loaded).map(|()| loaded)
        };
        Ok((Self::new(&load(old)?, &load(new)?, agent), place.clone()))
    }

    /// The files of a revision and of the working tree: here, and wherever else the repository has one.
    pub(super) fn against(name: &str, options: &PolicyOptions, agent: Option<&str>) -> Result<Vec<Self>> {
        let revision = Revision::find(&options.cwd, name)?;
        let mut places = vec![(options.root.clone(), agent.map(str::to_owned))];
        for site in revision.sites()? {
            let place = (site.folder, site.agent);
            if !places.contains(&place) {
                places.push(place);
            }
        }
        let mut all = Vec::new();
        for (folder, agent) in places {
            let mut options = options.clone();
            options.cwd.clone_from(&folder);
            options.root = folder;
            let loader = trusting(options);
            let agent = agent.as_deref();
            let new = loader.load(agent);
            require_valid(&new)?;
            let old = loader.load_with(agent, &|path| revision.content(path));
            if !old.policy.is_valid() {
                output::note(&format!("The policy was invalid at {name}, so every allow asked.\n"));
            }
            all.push(Self::new(&old, &new, agent));
        }
        Ok(all)
    }
}

fn trusting(mut options: PolicyOptions) -> PolicyLoader {
    options.trusts_project = true;
    PolicyLoader::new(options)
}

fn named_policy(named: &Path) -> Result<GlobalPolicy> {
    match named.to_str().and_then(|name| name.strip_prefix(Preset::PREFIX)) {
        Some(name) => Ok(Preset::named(name).with_context(|| format!("there is no preset `{name}`"))?.into()),
        None => policy_file(named),
    }
}

/// What `place` must hold to stand for `named`. Extending it keeps its name and its own relative `extends`.
fn stand_in(named: &Path, place: &Path) -> Result<Vec<u8>> {
    let extending = |name: String| json!({ "extends": name }).to_string().into_bytes();
    let is_agent_file = place.extension().is_some_and(|extension| extension == "md");
    Ok(match named_policy(named)? {
        GlobalPolicy::File(file) if !is_agent_file && !is_same_file(&file, place) => {
            extending(path_text(&file))
        }
        GlobalPolicy::Preset(preset) => extending(preset.label()),
        GlobalPolicy::Text { content, .. } => content,
        _ => fs_err::read(named)?,
    })
}

fn is_same_file(left: &Path, right: &Path) -> bool {
    let real = |path: &Path| std::fs::canonicalize(path).ok();
    real(left).is_some_and(|left| Some(left) == real(right))
}
