//! Drawn trees and drawn messes, against the store itself.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use sayso::adapters_fs::changes::{ChangeStore, UndoRequest, Undone};
use sayso::adapters_fs::{Environment, Folders};
use sayso::domain::changes::Intent;
use sayso::domain::{Policy, Workspace};

use super::project::{Files, read_tree};
use crate::support::scratch::Scratch;

/// Few, so that steps meet. macOS refuses a name that is not Unicode.
const NAMES: [&[u8]; 7] = [
    b"a",
    b"a.b",
    b"a b",
    b"-rf",
    b"%41\n\x1b[2J\\",
    "é\u{202e}".as_bytes(),
    if cfg!(target_os = "linux") { b"\xff\xfe" } else { b"z" },
];

#[derive(Debug, Clone)]
enum Step {
    Write(PathBuf, Vec<u8>),
    /// Other content of the same length, with the time of the last write set back.
    Disguise(PathBuf),
    MakeFolder(PathBuf),
    Link(PathBuf, &'static str),
    Delete(PathBuf),
    Rename(PathBuf, PathBuf),
    Mode(PathBuf, u32),
}

fn steps(most: usize) -> impl Strategy<Value = Vec<Step>> {
    let name = prop_oneof![2 => select(&NAMES[..2]), 1 => select(&NAMES[..])];
    let path =
        vec(name, 1..4).prop_map(|names| names.into_iter().map(OsStr::from_bytes).collect::<PathBuf>());
    let target = select(&["a", "nowhere", ".", "OUTSIDE"][..]);
    let mode = select(&[0o700, 0o755, 0o2775, 0o777][..]);
    let step = prop_oneof![
        5 => (path.clone(), vec(any::<u8>(), 0..40)).prop_map(|(path, bytes)| Step::Write(path, bytes)),
        1 => path.clone().prop_map(Step::Disguise),
        1 => path.clone().prop_map(Step::MakeFolder),
        1 => (path.clone(), target).prop_map(|(a, b)| Step::Link(a, b)),
        2 => path.clone().prop_map(Step::Delete),
        2 => (path.clone(), path.clone()).prop_map(|(from, to)| Step::Rename(from, to)),
        2 => (path, mode).prop_map(|(path, mode)| Step::Mode(path, mode)),
    ];
    vec(step, 1..most)
}

struct World {
    scratch: Scratch,
    store: ChangeStore,
    policy: Policy,
}

impl World {
    fn new(tree: &[Step]) -> Self {
        let scratch = Scratch::new();
        let home = scratch.root.join("home");
        let folders = Folders::discover(&Environment::from_iter([("HOME", home.to_str().unwrap())])).unwrap();
        let store = ChangeStore::of_project(&scratch.project(), &folders).unwrap();
        let policy = Policy::compose(Vec::new(), Workspace::new(scratch.project().to_str().unwrap()));
        scratch.write("outside/a", "no undo may touch this");
        let world = Self { scratch, store, policy };
        world.take(tree);
        world
    }

    /// `path` in the project, if no link or file is on the way to it.
    fn existing(&self, path: &Path) -> Option<PathBuf> {
        let top = self.scratch.project();
        let is_folder = |above: &Path| top.join(above).symlink_metadata().is_ok_and(|it| it.is_dir());
        let is_there = path.ancestors().skip(1).all(is_folder) && top.join(path).symlink_metadata().is_ok();
        is_there.then(|| top.join(path))
    }

    fn delete(&self, path: &Path) {
        if let Some(path) = self.existing(path) {
            fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
        }
    }

    /// `path` in the project, with real folders above it and nothing at it.
    fn cleared(&self, path: &Path) -> PathBuf {
        for above in path.ancestors().skip(1).filter(|above| !above.as_os_str().is_empty()) {
            if self.existing(above).is_some_and(|it| !it.symlink_metadata().unwrap().is_dir()) {
                self.delete(above);
            }
        }
        self.delete(path);
        let path = self.scratch.project().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn take(&self, steps: &[Step]) {
        let file = |path: &Path| self.existing(path).filter(|it| it.symlink_metadata().unwrap().is_file());
        for step in steps {
            match step {
                Step::Write(path, bytes) => {
                    fs::write(file(path).unwrap_or_else(|| self.cleared(path)), bytes).unwrap()
                }
                Step::Disguise(path) => {
                    let Some(path) = file(path) else { continue };
                    let modified = path.metadata().unwrap().modified().unwrap();
                    fs::write(&path, fs::read(&path).unwrap().iter().map(|byte| !byte).collect::<Vec<_>>())
                        .unwrap();
                    fs::File::open(&path).unwrap().set_modified(modified).unwrap();
                }
                Step::MakeFolder(path) => fs::create_dir(self.cleared(path)).unwrap(),
                Step::Link(path, "OUTSIDE") => {
                    symlink(self.scratch.root.join("outside"), self.cleared(path)).unwrap()
                }
                Step::Link(path, target) => symlink(target, self.cleared(path)).unwrap(),
                Step::Delete(path) => self.delete(path),
                Step::Rename(from, to) => {
                    let Some(from) = self.existing(from) else { continue };
                    let aside = self.scratch.root.join("aside");
                    fs::rename(from, &aside).unwrap();
                    fs::rename(aside, self.cleared(to)).unwrap();
                }
                Step::Mode(path, mode) => {
                    let Some(path) = self.existing(path).filter(|it| !it.is_symlink()) else { continue };
                    fs::set_permissions(path, fs::Permissions::from_mode(*mode)).unwrap();
                }
            }
        }
    }

    fn call(&self, steps: &[Step]) {
        self.store.begin(&self.policy, "one", "key", &Intent::of_script("sh mess.sh")).unwrap();
        self.take(steps);
        self.store.end(&self.policy, "one", "key").unwrap();
    }

    fn files(&self) -> Files {
        read_tree(&self.scratch.project())
    }

    /// Undoes the change `id` and all that calls did after it, or else the latest call.
    fn undo(&self, since: Option<u64>) -> Option<Undone> {
        let (history, _) = self.store.history().unwrap();
        let changes = match since {
            Some(id) => history.since(id),
            None => vec![history.not_undone().next()?],
        };
        let request = UndoRequest { changes: &changes, only: &[] };
        let plan = self.store.plan_undo(&self.policy, request).unwrap();
        let undone = self.store.undo(&self.policy, request, &plan, &|_, _| {}).unwrap();
        assert_eq!((&undone.steps, &undone.left), (&plan.steps, &plan.left), "it does what it showed");
        assert_eq!(read_tree(&self.scratch.root.join("outside")).len(), 1);
        assert_eq!(self.scratch.read("outside/a"), "no undo may touch this");
        Some(undone)
    }
}

fn config() -> Config {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { 96 };
    Config { cases, rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn each_undo_goes_one_call_back_byte_for_byte(tree in steps(25), calls in vec(steps(8), 1..4)) {
        let world = World::new(&tree);
        let mut states = vec![world.files()];
        for call in &calls {
            world.call(call);
            states.push(world.files());
        }
        states.dedup();
        for earlier in states.iter().rev().skip(1) {
            prop_assert_eq!(world.undo(None).unwrap().left, []);
            prop_assert_eq!(&world.files(), earlier);
        }
        prop_assert!(world.undo(None).is_none());
    }

    #[test]
    fn an_undo_of_several_calls_can_be_undone(tree in steps(25), calls in vec(steps(8), 1..4)) {
        let world = World::new(&tree);
        let first = world.files();
        calls.iter().for_each(|call| world.call(call));
        let last = world.files();
        let undone = world.undo(Some(0)).unwrap();
        prop_assert_eq!(world.files(), first);
        undone.id.map(|id| world.undo(Some(id)));
        prop_assert_eq!(world.files(), last);
    }

    #[test]
    fn no_later_edit_is_lost(tree in steps(25), rounds in vec((steps(8), steps(4)), 1..3)) {
        let world = World::new(&tree);
        let first = world.files();
        // What a person last made of each path that they touched, for as long as no call touches it again.
        let mut edits = std::collections::BTreeMap::new();
        let mut touched = std::collections::BTreeSet::new();
        let mut left_by_calls = Vec::new();
        let differing = |old: &Files, new: &Files| -> Vec<PathBuf> {
            old.keys().chain(new.keys()).filter(|path| old.get(*path) != new.get(*path)).cloned().collect()
        };
        for (call, later) in &rounds {
            let before = world.files();
            world.call(call);
            let after = world.files();
            differing(&before, &after).iter().for_each(|path| drop(edits.remove(path)));
            left_by_calls.push(after.clone());
            world.take(later);
            let edited = world.files();
            for path in differing(&after, &edited) {
                edits.insert(path.clone(), edited.get(&path).cloned());
                touched.insert(path);
            }
        }
        let undone = world.undo(Some(0)).unwrap();
        let last = world.files();
        // A path that was made again just as a call had left it cannot be told from that call's work.
        edits.retain(|path, edit| left_by_calls.iter().all(|files| files.get(path) != edit.as_ref()));
        for (path, edit) in &edits {
            prop_assert_eq!(last.get(path), edit.as_ref(), "{:?}", path);
        }
        // Whatever is not back is reported.
        for path in differing(&first, &last).iter().filter(|path| !touched.contains(*path)) {
            let bytes = path.as_os_str().as_bytes();
            prop_assert!(undone.left.iter().any(|it| it.path.as_bytes() == bytes), "{:?}", path);
        }
    }
}
