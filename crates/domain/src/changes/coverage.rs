//! Which files a snapshot keeps.

use std::cell::OnceCell;

use super::path::TreePath;
use crate::files::{BUILD_OUTPUT, DEPENDENCIES, PathProbe, Resolver};
use crate::plan::Readable;
use crate::policy::Policy;
use crate::read::search::is_ignored_by_git;
use crate::text::path_text;

/// Beside [`BUILD_OUTPUT`]. People keep their own work under such names too, so git has to ignore the folder.
const OFTEN_GENERATED: [&str; 13] = [
    ".build",
    ".cache",
    ".dart_tool",
    ".nuxt",
    ".parcel-cache",
    ".svelte-kit",
    ".terraform",
    "Pods",
    "_build",
    "build",
    "coverage",
    "dist",
    "obj",
];

/// A folder that holds one of these says itself that a tool made it.
const MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// What the policy and the project's layout say about keeping each file. It serves one scan.
pub struct Coverage<'a> {
    policy: &'a Policy,
    probe: &'a dyn PathProbe,
    resolver: Resolver<'a>,
    top: String,
    /// Most scans find no new file, and so never need it.
    readable: OnceCell<Readable<'a>>,
}

impl<'a> Coverage<'a> {
    /// The coverage of the project whose top is the absolute folder `top`.
    pub fn new(policy: &'a Policy, probe: &'a dyn PathProbe, top: impl Into<String>) -> Self {
        Self { policy, probe, resolver: policy.resolver(probe), top: top.into(), readable: OnceCell::new() }
    }

    fn absolute(&self, path: &TreePath) -> String {
        match path.is_top() {
            true => self.top.clone(),
            // To the policy, the NUL of a linked worktree's git folder would stand for unknown text.
            false => path_text::child(&self.top, &String::from_utf8_lossy(path.as_bytes()).replace('\0', "")),
        }
    }

    /// Whether the policy refuses to read `file`, so that none of its content may be kept or shown.
    pub fn refuses(&self, file: &TreePath) -> bool {
        self.refusing_in(&file.parent())(file.name())
    }

    /// As [`refuses`](Self::refuses), and quicker for many names in one `folder`.
    pub fn refusing_in(&self, folder: &TreePath) -> impl Fn(&[u8]) -> bool + use<'_, 'a> {
        let readable = self.readable.get_or_init(|| Readable::new(self.policy, self.probe));
        let is_readable = readable.in_folder(self.absolute(folder));
        move |name| !is_readable(&String::from_utf8_lossy(name))
    }

    /// Whether `folder` holds dependencies or build output. `holds` says whether it has a file of some name.
    pub fn is_generated(&self, folder: &TreePath, holds: impl Fn(&str) -> bool) -> bool {
        let name = std::str::from_utf8(folder.name()).unwrap_or_default();
        let is_suspect = BUILD_OUTPUT.contains(&name) || OFTEN_GENERATED.contains(&name);
        DEPENDENCIES.contains(&name)
            || (is_suspect && is_ignored_by_git(&self.absolute(folder), true, &self.resolver))
            || MARKERS.into_iter().any(holds)
    }

    /// Whether git ignores `file`, or a folder above it.
    pub fn is_ignored(&self, file: &TreePath) -> bool {
        is_ignored_by_git(&self.absolute(file), false, &self.resolver)
            || file.ancestors().any(|folder| is_ignored_by_git(&self.absolute(&folder), true, &self.resolver))
    }
}
