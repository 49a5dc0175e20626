//! The grant store when it is large or busy.

use futures::FutureExt;
use futures::executor::block_on;
use sayso::adapters_fs::FileGrants;
use sayso::authority::Owner;
use sayso::authority::ports::{GrantQuery, GrantStore};
use sayso::domain::{EffectKind, NoFiles, Policy, Workspace};
use sayso::{Action, Grant, ToolCall};
use serde_json::{Value, json};

use crate::support::scratch::Scratch;

fn filler() -> impl Iterator<Item = Grant> {
    (0..1000).map(|number| Grant::new("bash", format!("git switch b{number} *")))
}

#[test]
fn the_index_finds_every_grant_that_covers_a_call_and_few_others() {
    let scratch = Scratch::new();
    let store = FileGrants::new(&scratch.root);
    let policy = Policy::compose(Vec::new(), Workspace::new("/project").with_home("/home/ada"));
    let suggested = [
        ToolCall::shell("A=1 /usr/bin/python3 -c 'print(\"é\")\nx'"),
        ToolCall::shell("git -C sub switch main && npm i left-pad"),
        ToolCall::shell("$TOOL run; cat ../other/a.txt"),
        ToolCall::write("src/Main.rs", ""),
        ToolCall::mcp("docs", "find_all", json!({})),
        ToolCall::fetch("https://Example.test/a?b=c"),
    ];
    let edited = [("doc*", "docker ps"), ("* --version", "frob --version"), ("j?st l*t", "just lint")];
    let mut grants: Vec<Grant> = filler().collect();
    grants
        .extend(suggested.iter().flat_map(|call| policy.suggest_grants(&policy.decide(call, &NoFiles, &[]))));
    grants.extend(edited.map(|(pattern, _)| Grant::new("bash", pattern)));
    grants.extend(["read", "external_directory"].map(|surface| Grant::new(surface, "~/notes/*")));
    block_on(store.save(&Owner::User, &grants)).unwrap();
    // The first look at a store that has grown large makes its index.
    let first = policy.decide(&suggested[0], &NoFiles, &[]);
    store.grants(GrantQuery { owner: &Owner::User, asking: Some(&first) }).unwrap();

    let others = [ToolCall::shell("git switch b77 -f"), ToolCall::read("/home/ada/notes/a")];
    for call in suggested.into_iter().chain(edited.map(|(_, command)| ToolCall::shell(command))).chain(others)
    {
        let found = store
            .grants(GrantQuery { owner: &Owner::User, asking: Some(&policy.decide(&call, &NoFiles, &[])) })
            .unwrap();
        assert!(found.len() < 20, "{call:?} reads {} grants", found.len());
        assert_eq!(policy.decide(&call, &NoFiles, &found).action(), Action::Allow, "{call:?}");
    }
}

#[test]
fn an_index_that_is_stale_or_damaged_changes_no_verdict() {
    let scratch = Scratch::new();
    let write = |grants: Vec<Grant>| {
        let record = |grant: Grant| {
            let pattern = grant.pattern;
            json!({ "for": "always", "surface": "bash", "pattern": pattern, "createdAt": 1 })
        };
        let grants: Vec<Value> = grants.into_iter().map(record).collect();
        scratch.write(
            "home/.local/state/sayso/grants.json",
            json!({ "version": 1, "grants": grants }).to_string(),
        );
    };
    let statuses = || ["git switch b0", "git switch b1"].map(|command| scratch.run(&["check", command]).code);
    write(filler().collect());
    assert_eq!(statuses(), [0, 0]);
    write(filler().skip(1).collect());
    assert_eq!(statuses(), [3, 0]);

    let path = "home/.local/state/sayso/grants.index";
    let index = scratch.read(path);
    for damaged in [&index[..index.len() / 2], "", &index.replace("surface", "surfac\"")] {
        scratch.write(path, damaged);
        assert_eq!(statuses(), [3, 0]);
    }
    scratch.run(&["grants", "revoke", "git switch b1 *"]);
    assert_eq!(statuses(), [3, 3]);
}

#[test]
fn a_held_lock_blocks_no_executor_and_a_grant_keeps_its_effects() {
    let scratch = Scratch::new();
    let store = FileGrants::new(&scratch.root);
    let lock = std::fs::File::open(scratch.write("grants.lock", "")).unwrap();
    lock.lock().unwrap();
    let limited = |effect: EffectKind| Grant::new("bash", "git *").with_effects(effect.into());
    let grants = [EffectKind::Record, EffectKind::Record, EffectKind::Query].map(limited);
    let mut saving = store.save(&Owner::User, &grants);
    assert!((&mut saving).now_or_never().is_none());
    drop(lock);
    block_on(saving).unwrap();
    let effects: Vec<_> =
        store.grants(GrantQuery::all_of(&Owner::User)).unwrap().iter().map(|grant| grant.effects).collect();
    assert_eq!(effects, [grants[0].effects, grants[2].effects]);
}
