//! Follows `..` and links as the kernel would. It lives for one call, and so do the answers that it keeps.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::{Entry, GitQuestion, Guards, Listed, NoGitAnswer, PathProbe};
use crate::model::access::UNKNOWN;
use crate::model::workspace::Workspace;
use crate::text::{Platform, path_text};

/// Linux gives up after this many links too.
const MAX_LINKS: usize = 40;
const USUAL_ENTRIES: usize = 28;

#[derive(Debug)]
pub(crate) struct Resolved {
    pub path: String,
    /// Never a link. [`Entry::Unknown`] if the path could not be resolved.
    pub entry: Entry,
    /// The links that were followed.
    pub links: Vec<String>,
}

impl Resolved {
    pub(crate) fn exists(&self) -> bool {
        self.entry != Entry::Missing
    }
}

pub(crate) struct Resolver<'a> {
    pub workspace: &'a Workspace,
    guards: &'a OnceLock<Guards>,
    probe: &'a dyn PathProbe,
    entries: RefCell<FxHashMap<String, Entry>>,
    listings: RefCell<FxHashMap<String, Rc<[String]>>>,
    resolved: RefCell<FxHashMap<String, Rc<Resolved>>>,
    /// `None` if the root is sure to resolve to itself.
    root: OnceCell<Option<Rc<Resolved>>>,
    /// A path that the probe has found free of links. The names that others share with it need no probing.
    link_free: OnceCell<(String, Entry)>,
    /// What the globs of file tools have cost, which all the parts of the call share.
    pub glob_work: Cell<usize>,
    pub(super) guarded_elsewhere: OnceCell<Vec<String>>,
    pub(super) credentials: OnceCell<Rc<Resolved>>,
    /// The answers of [`are_direct`](Self::are_direct).
    direct_lists: RefCell<Vec<(Arc<[String]>, bool)>>,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(
        probe: &'a dyn PathProbe,
        workspace: &'a Workspace,
        guards: &'a OnceLock<Guards>,
    ) -> Self {
        Self {
            workspace,
            guards,
            probe,
            entries: RefCell::default(),
            listings: RefCell::default(),
            resolved: RefCell::default(),
            root: OnceCell::new(),
            link_free: OnceCell::new(),
            glob_work: Cell::new(0),
            guarded_elsewhere: OnceCell::new(),
            credentials: OnceCell::new(),
            direct_lists: RefCell::default(),
        }
    }

    pub(crate) fn platform(&self) -> Platform {
        self.workspace.platform
    }

    pub(super) fn guards(&self) -> &Guards {
        self.guards.get_or_init(|| Guards::new(self.workspace))
    }

    /// The project root with its links resolved.
    pub(crate) fn root(&self) -> &str {
        let root = self.workspace.root.as_str();
        let is_shared = |(known, _): &(String, Entry)| path_text::shared_length(known, root) == root.len();
        let resolved = self
            .root
            .get_or_init(|| (!self.link_free.get().is_some_and(is_shared)).then(|| self.resolve(root)));
        resolved.as_ref().map_or(root, |resolved| &resolved.path)
    }

    /// Whether the absolute `path` is sure to resolve to itself. This is much cheaper than resolving it.
    pub(crate) fn is_direct(&self, path: &str) -> bool {
        self.direct_entry(path).is_some()
    }

    /// Whether each of `paths` is direct. The same list is looked at once.
    pub(crate) fn are_direct(&self, paths: &Arc<[String]>) -> bool {
        let mut lists = self.direct_lists.borrow_mut();
        if let Some((_, answer)) = lists.iter().find(|(list, _)| Arc::ptr_eq(list, paths)) {
            return *answer;
        }
        let answer = paths.iter().all(|path| self.is_direct(path));
        lists.push((Arc::clone(paths), answer));
        answer
    }

    /// What is at `path`, if it is direct.
    fn direct_entry(&self, path: &str) -> Option<Entry> {
        let shared = self.link_free.get().map_or(0, |(known, _)| path_text::shared_length(known, path));
        let is_plain = path_text::is_plain(&path[shared..]) || (shared > 0 && shared == path.len());
        if self.platform() != Platform::Linux || !is_plain {
            return None;
        }
        if self.link_free.get().is_none()
            && let Some(entry) = self.probe.entry_without_links(path)
        {
            self.link_free.get_or_init(|| (path.to_owned(), entry));
        }
        if let Some((_, entry)) = self.link_free.get().filter(|(known, _)| known == path) {
            return Some(entry.clone());
        }
        let slashes = path.bytes().enumerate().skip(shared + 1).filter(|(_, byte)| *byte == b'/');
        let mut entries =
            slashes.map(|(at, _)| at).chain([path.len()]).map(|end| (end, self.entry(&path[..end])));
        match entries.find(|(_, entry)| *entry != Entry::Folder) {
            None => Some(Entry::Folder),
            Some((end, Entry::File)) if end == path.len() => Some(Entry::File),
            Some((_, Entry::Missing | Entry::File)) => Some(Entry::Missing),
            Some(_) => None,
        }
    }

    /// What is at a path that nothing else is likely to ask about, or `None` if it is known to be no link.
    pub(super) fn glance(&self, path: &str) -> Option<Entry> {
        let is_shared =
            |(known, _): &(String, Entry)| path_text::below(Platform::Linux, known, path).is_some();
        if self.link_free.get().is_some_and(is_shared) {
            return None;
        }
        Some(self.entries.borrow().get(path).cloned().unwrap_or_else(|| self.probe.entry(path)))
    }

    pub(crate) fn list(&self, folder: &str) -> Rc<[String]> {
        if let Some(known) = self.listings.borrow().get(folder) {
            return Rc::clone(known);
        }
        let names: Rc<[String]> = self.probe.list(folder).into();
        self.listings.borrow_mut().insert(folder.to_owned(), Rc::clone(&names));
        names
    }

    /// Unlike the other answers, these are not kept: a walk asks for each once.
    pub(crate) fn contents(&self, folder: &str) -> Vec<Listed> {
        self.probe.contents(folder).unwrap_or_default()
    }

    pub(super) fn small_text(&self, path: &str) -> Option<String> {
        self.probe.small_text(path)
    }

    pub(crate) fn git_files(&self, folder: &str, question: &GitQuestion) -> Result<Vec<String>, NoGitAnswer> {
        self.probe.git_files(folder, question)
    }

    pub(crate) fn is_in_index(&self, file: &str, index: &str) -> bool {
        self.probe.is_in_index(file, index)
    }

    pub(crate) fn ignore_file(&self, path: &str) -> Option<String> {
        self.probe.ignore_file(path)
    }

    fn entry(&self, path: &str) -> Entry {
        if let Some(known) = self.entries.borrow().get(path) {
            return known.clone();
        }
        let entry = self.probe.entry(path);
        let mut entries = self.entries.borrow_mut();
        if entries.is_empty() {
            entries.reserve(USUAL_ENTRIES);
        }
        entries.insert(path.to_owned(), entry.clone());
        entry
    }

    /// Resolves an absolute path. Past a name that is missing or computed, the rest is taken as text.
    pub(crate) fn resolve(&self, path: &str) -> Rc<Resolved> {
        if let Some(known) = self.resolved.borrow().get(path) {
            return Rc::clone(known);
        }
        // Only `..` needs the file system to be folded.
        if path_text::climbs(path) == 0 {
            let path = path_text::fold_dots(self.platform(), path);
            if let Some(entry) = self.direct_entry(&path) {
                return Rc::new(Resolved { path, entry, links: Vec::new() });
            }
        }
        let resolved = Rc::new(self.walk(path));
        self.resolved.borrow_mut().insert(path.to_owned(), Rc::clone(&resolved));
        resolved
    }

    fn walk(&self, path: &str) -> Resolved {
        let platform = self.platform();
        let Some((drive, rest)) = platform.split_root(path) else {
            return Resolved {
                path: path_text::fold_dots(platform, path),
                entry: Entry::Missing,
                links: Vec::new(),
            };
        };
        let mut walk = Walk {
            path: String::with_capacity(path.len()),
            entry: Entry::Folder,
            absent: 0,
            links: Vec::new(),
        };
        walk.path.push_str(drive);
        self.descend(&mut walk, rest);
        if !walk.path.contains('/') {
            walk.path.push('/');
        }
        Resolved { path: walk.path, entry: walk.entry, links: walk.links }
    }

    fn descend(&self, walk: &mut Walk, names: &str) {
        for name in path_text::names(names).filter(|name| !matches!(*name, "" | ".")) {
            let parent_length = walk.path.len();
            if name == ".." && walk.entry != Entry::Unknown {
                walk.path.truncate(walk.path.rfind('/').unwrap_or(parent_length));
                walk.absent = walk.absent.saturating_sub(1);
                walk.entry = if walk.absent == 0 { Entry::Folder } else { Entry::Missing };
                continue;
            }
            walk.path.push('/');
            walk.path.push_str(name);
            match walk.entry {
                Entry::Unknown => continue,
                Entry::Folder if !name.contains(UNKNOWN) => walk.entry = self.entry(&walk.path),
                _ => walk.entry = Entry::Missing,
            }
            match &walk.entry {
                Entry::Missing => walk.absent += 1,
                Entry::Link(_) if walk.links.len() >= MAX_LINKS => walk.entry = Entry::Unknown,
                Entry::Link(target) => {
                    let target = self.platform().normalise(target).into_owned();
                    walk.links.push(walk.path.clone());
                    walk.path.truncate(parent_length);
                    walk.entry = Entry::Folder;
                    let root = self.platform().split_root(&target);
                    if let Some((drive, _)) = root {
                        drive.clone_into(&mut walk.path);
                    }
                    self.descend(walk, root.map_or(&target, |(_, rest)| rest));
                }
                _ => {}
            }
        }
    }
}

struct Walk {
    path: String,
    entry: Entry,
    /// How many of the last names do not exist.
    absent: usize,
    links: Vec<String>,
}
