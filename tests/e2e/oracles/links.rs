//! Paths in a real tree of links, with the kernel as the judge.

use std::fs;
use std::os::unix::fs::symlink;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use sayso::adapters_fs::FsProbe;
use sayso::domain::{Entry, PathProbe, Policy, Target, ToolCall, Workspace};

use crate::support::scratch::Scratch;

/// The real files, on a system that cannot look up a whole path in one step.
struct NameByName;

impl PathProbe for NameByName {
    fn entry(&self, path: &str) -> Entry {
        FsProbe.entry(path)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        FsProbe.list(folder)
    }
}

fn path(names: &'static [&'static str]) -> impl Strategy<Value = String> {
    vec(select(names), 1..4).prop_map(|names| names.join("/"))
}

const NAMES: &[&str] = &["a", "a.b", "g"];
const STEPS: &[&str] = &["a", "a", "a.b", "g", ".", "..", "a/"];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_write_is_judged_where_it_lands_and_a_linked_policy_stays_guarded(
        links in vec((path(NAMES), path(STEPS)), 0..4),
        files in vec(path(NAMES), 0..6),
        guarded in vec(path(NAMES), 1..4),
        written in vec(path(STEPS), 1..4),
    ) {
        let scratch = Scratch::new();
        let root = scratch.project().join("deep/enough/to/climb/out/of");
        fs::create_dir_all(&root).unwrap();
        // Entries that clash with earlier ones are left out.
        for (link, target) in &links {
            let link = root.join(link);
            fs::create_dir_all(link.parent().unwrap()).and_then(|()| symlink(target, &link)).ok();
        }
        for file in &files {
            let file = root.join(file);
            fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(&file, "")).ok();
        }
        let mut workspace = Workspace::new(root.to_str().unwrap());
        workspace.guarded = guarded.iter().map(|name| format!("{}/{name}", workspace.root)).collect();
        let policy = Policy::compose(Vec::new(), workspace);
        let call = ToolCall::shell(format!("tee {}", written.join(" ")));
        let decision = policy.decide(&call, &FsProbe, &[]);
        prop_assert_eq!(&decision, &policy.decide(&call, &NameByName, &[]));

        let accesses = decision.accesses().iter().filter_map(|access| match &access.target {
            Target::Path(path) => Some(path),
            _ => None,
        });
        prop_assert_eq!(accesses.clone().count(), written.len());
        let real = |name: &String| fs::canonicalize(root.join(name)).ok();
        for (access, name) in accesses.zip(&written) {
            let Some(place) = real(name) else { continue };
            prop_assert_eq!(&access.resolved, place.to_str().unwrap());
            let is_policy = guarded.iter().filter_map(real).any(|file| place.starts_with(file));
            prop_assert!(access.guarded || !is_policy, "{place:?} is not guarded");
        }
    }
}
