//! Follows `..` and links as the kernel would. It lives for one call, so it probes each path once.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Entry, PathProbe, Platform, text};
use crate::access::UNKNOWN;
use crate::workspace::Workspace;

/// Linux gives up after this many links too.
const MAX_LINKS: usize = 40;
const USUAL_PROBES: usize = 24;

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
    probe: &'a dyn PathProbe,
    entries: RefCell<FxHashMap<String, Entry>>,
    listings: RefCell<FxHashMap<String, Rc<[String]>>>,
    resolved: RefCell<FxHashMap<String, Rc<Resolved>>>,
    root: OnceCell<Rc<Resolved>>,
    home: OnceCell<Rc<Resolved>>,
    pub(super) guarded_elsewhere: OnceCell<Vec<String>>,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(probe: &'a dyn PathProbe, workspace: &'a Workspace) -> Self {
        Self {
            workspace,
            probe,
            entries: RefCell::default(),
            listings: RefCell::default(),
            resolved: RefCell::default(),
            root: OnceCell::new(),
            home: OnceCell::new(),
            guarded_elsewhere: OnceCell::new(),
        }
    }

    pub(crate) fn platform(&self) -> Platform {
        self.workspace.platform
    }

    /// The project root with its links resolved.
    pub(crate) fn root(&self) -> &str {
        &self.root.get_or_init(|| self.resolve(&self.workspace.root)).path
    }

    /// Whether the absolute `path` is sure to resolve to itself. This is much cheaper than resolving it.
    pub(crate) fn is_direct(&self, path: &str) -> bool {
        self.direct_part(path).is_some()
    }

    /// If `path` is direct: its length up to the first name that is no folder.
    pub(super) fn direct_part(&self, path: &str) -> Option<usize> {
        if self.platform() != Platform::Linux || !path.starts_with('/') || !text::is_folded(path) {
            return None;
        }
        let home = || &self.home.get_or_init(|| self.resolve(&self.workspace.home)).path;
        let known = |folder: &str| text::below(Platform::Linux, path, folder).map(|_| folder.len());
        let start = known(self.root()).or_else(|| known(home())).unwrap_or(0);
        let slashes = path.bytes().enumerate().skip(start + 1).filter(|(_, byte)| *byte == b'/');
        let mut entries =
            slashes.map(|(at, _)| at).chain([path.len()]).map(|end| (end, self.entry(&path[..end])));
        match entries.find(|(_, entry)| *entry != Entry::Folder) {
            None => Some(path.len()),
            Some((end, Entry::Missing | Entry::File)) => Some(end),
            Some(_) => None,
        }
    }

    pub(crate) fn list(&self, folder: &str) -> Rc<[String]> {
        if let Some(known) = self.listings.borrow().get(folder) {
            return Rc::clone(known);
        }
        let names: Rc<[String]> = self.probe.list(folder).into();
        self.listings.borrow_mut().insert(folder.to_owned(), Rc::clone(&names));
        names
    }

    fn entry(&self, path: &str) -> Entry {
        if let Some(known) = self.entries.borrow().get(path) {
            return known.clone();
        }
        let entry = self.probe.entry(path);
        let mut entries = self.entries.borrow_mut();
        if entries.is_empty() {
            entries.reserve(USUAL_PROBES);
        }
        entries.insert(path.to_owned(), entry.clone());
        entry
    }

    /// Resolves an absolute path. Past a name that is missing or computed, the rest is taken as text.
    pub(crate) fn resolve(&self, path: &str) -> Rc<Resolved> {
        if let Some(known) = self.resolved.borrow().get(path) {
            return Rc::clone(known);
        }
        let resolved = Rc::new(self.walk(path));
        self.resolved.borrow_mut().insert(path.to_owned(), Rc::clone(&resolved));
        resolved
    }

    fn walk(&self, path: &str) -> Resolved {
        let platform = self.platform();
        let Some((drive, rest)) = platform.split_root(path) else {
            return Resolved {
                path: text::fold_dots(platform, path),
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
        for name in text::names(names).filter(|name| !matches!(*name, "" | ".")) {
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
