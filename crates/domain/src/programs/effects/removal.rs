//! How much is lost when files are removed, by where they are.

use super::Assessor;
use super::conditions::Reading;
use crate::model::access::{Argument, Shape, UNKNOWN};
use crate::model::assessment::Assessment;
use crate::model::effect::{EffectKind, EffectSet};
use crate::programs::Role;
use crate::text::path_text;
use crate::text::pattern::{has_wildcard, pattern_matches};

/// Folders that a tool makes again, wherever they are.
const CACHES: &str = "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .next .nuxt \
    .turbo .svelte-kit .parcel-cache .vite .gradle .nyc_output .cache .venv *.egg-info htmlcov";

/// Folders that hold build output, unless they lie among the sources.
const OUTPUTS: &str = "build dist target out coverage obj tmp .tmp temp _build venv";

/// Further names that are usual for the output of a build, or of a run of tests.
const REPORTS: &str = "site _site test-results playwright-report wheels wheelhouse";

const SOURCES: &str = "src lib app internal pkg cmd";

const GENERATED_FILES: &str = "*.pyc *.o *.tsbuildinfo *.tmp *.bak *.orig .DS_Store .coverage .eslintcache";

const TEMPORARY_FOLDERS: [&str; 5] =
    ["/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/private/var/folders"];

const SYSTEM_FOLDERS: &str = "bin boot dev etc lib lib64 sbin usr System Library";

const DISKS: &str =
    "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/mapper/*";

fn is_listed(patterns: &str, name: &str) -> bool {
    patterns.split_ascii_whitespace().any(|pattern| pattern_matches(pattern, name))
}

/// Whether a file of this name is made again by a tool, wherever it is.
pub(crate) fn is_spare_name(name: &str) -> bool {
    is_listed(CACHES, name) || is_listed(GENERATED_FILES, name)
}

/// Whether the path, from the project's root, is build output or a cache.
pub(crate) fn is_spare_path(relative: &str) -> bool {
    let mut names = relative.split('/');
    let mut before_sources = names.clone().take_while(|name| !is_listed(SOURCES, name));
    !names.clone().any(|name| name == ".git")
        && (before_sources.any(|name| is_listed(OUTPUTS, name))
            || names.any(|name| is_listed(CACHES, name))
            || is_listed(GENERATED_FILES, path_text::file_name(relative)))
}

impl Assessor<'_> {
    /// A build that empties its output folder discards whatever else that holds.
    pub(super) fn emptied(&self, reading: &Reading<'_>) -> Assessment {
        let holds_only_output = |folder: &str| {
            let target = self.argument(folder);
            let path =
                path_text::fold_dots(self.workspace.platform, target.absolute.as_deref().unwrap_or(folder));
            let relative =
                if target.absolute.is_some() { self.below(&path, self.root) } else { Some(&*path) };
            let is_output = |relative: &str| {
                is_spare_path(relative) || is_listed(REPORTS, path_text::file_name(relative))
            };
            !folder.contains(UNKNOWN) && relative.map_or_else(|| self.is_spare(&path, &target), is_output)
        };
        let keeps_work = reading.values_in(Role::Fill).all(holds_only_output);
        Assessment::of(if keeps_work { EffectSet::EMPTY } else { EffectKind::Discard.into() })
    }

    pub(super) fn removal(&self, reading: &Reading<'_>, targets: &[usize], recurses: bool) -> Assessment {
        if targets.is_empty() {
            return Assessment::of(if recurses { EffectKind::Discard } else { EffectKind::Edit });
        }
        let mut assessment = Assessment::default();
        for target in targets.iter().map(|&at| &reading.words[at]) {
            let path = target.absolute.as_deref().unwrap_or(&target.value);
            let is_one_file = !recurses && !reading.may_hide_option && target.shape <= Shape::Number;
            // As in `./"$package"/node_modules`, and in what `find -name` supplies.
            let ends_in_spare_name = target.shape == Shape::Word
                && target.relative.is_some()
                && is_spare_name(path_text::file_name(path));
            let is_spare = (target.shape <= Shape::Glob || ends_in_spare_name) && self.is_spare(path, target);
            assessment.effects |=
                if is_one_file || is_spare { EffectKind::Edit } else { EffectKind::Discard };
            if recurses && !is_spare && (self.is_vital(path) || self.holds_history(path)) {
                assessment.effects |= EffectKind::Destroy;
            } else if recurses && self.may_be_vital(target) {
                assessment.possible |= EffectKind::Destroy;
            }
        }
        assessment
    }

    /// Looks at `targets` and at the files that options name.
    pub(super) fn vital(&self, reading: &Reading<'_>, targets: &[usize]) -> Assessment {
        let is_vital = |word: &Argument| word.absolute.as_deref().is_some_and(|path| self.is_vital(path));
        let mut written = reading.invocation.options().filter(|used| used.role() == Some(Role::Write));
        let destroys = targets.iter().any(|&at| is_vital(&reading.words[at]))
            || written
                .any(|used| used.value.is_some_and(|word| is_listed(DISKS, reading.invocation.text(word))));
        Assessment::of(if destroys { EffectKind::Destroy.into() } else { EffectSet::EMPTY })
    }

    fn below<'p>(&self, path: &'p str, folder: &str) -> Option<&'p str> {
        path_text::below(self.workspace.platform, path, folder)
    }

    /// Whether it is build output or a temporary file.
    pub(super) fn is_spare(&self, path: &str, target: &Argument) -> bool {
        if let Some(relative) = &target.relative {
            return is_spare_path(relative);
        }
        let touches = |folder: &str| self.below(folder, path).is_some() || self.below(path, folder).is_some();
        let is_one_among_many = |rest: &str| !rest.is_empty() && !rest.starts_with(['*', '?', '.']);
        TEMPORARY_FOLDERS.iter().filter_map(|folder| self.below(path, folder)).any(is_one_among_many)
            && !touches(self.root)
            && !touches(&self.workspace.home)
    }

    /// Whether the machine or its user cannot do without it.
    pub(super) fn is_vital(&self, path: &str) -> bool {
        // Removing all that a folder holds is as bad as removing the folder.
        let name = path_text::file_name(path);
        let path = if matches!(name, "*" | ".*") { path_text::parent(path) } else { path };
        let home = &self.workspace.home;
        if self.below(path, self.root).is_some() && self.root != home {
            return false;
        }
        let mut names = path.split('/').filter(|name| !name.is_empty());
        let top = names.next();
        let is_system = names.next().is_none() || top.is_some_and(|top| is_listed(SYSTEM_FOLDERS, top));
        let is_in_home =
            self.below(path, home).is_some_and(|rest| !rest.contains('/') && !rest.contains(UNKNOWN));
        (path.is_empty() || path.starts_with('/'))
            && (is_system
                || is_in_home
                || self.below(home, path).is_some()
                || self.below(self.root, path).is_some())
    }

    /// Whether it is the project itself, or a repository's own folder.
    pub(super) fn holds_history(&self, path: &str) -> bool {
        let name = path_text::file_name(path);
        let is_hidden_glob = name.starts_with('.') && has_wildcard(name) && pattern_matches(name, ".git");
        self.below(path, self.root) == Some("") || name == ".git" || is_hidden_glob
    }

    /// As in `rm -rf "$dir"` and `rm -rf ~/"$name"`.
    fn may_be_vital(&self, target: &Argument) -> bool {
        let path = target.absolute.as_deref().unwrap_or(&target.value);
        let Some((known, _)) = path.split_once(UNKNOWN) else { return false };
        let is_whole_name = known.is_empty() || known.ends_with('/');
        let is_in_temporary = TEMPORARY_FOLDERS.iter().any(|folder| self.below(known, folder).is_some());
        target.shape > Shape::Glob
            && is_whole_name
            && !is_in_temporary
            && self.is_vital(known.trim_end_matches('/'))
    }
}
