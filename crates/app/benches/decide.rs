//! The cost of loading a policy and of deciding one call, in process.
#![allow(missing_docs, reason = "criterion's macros make the items")]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use sayso::adapters_fs::policy::{Format, PolicyFile};
use sayso::adapters_fs::{FsProbe, workspace};
use sayso::domain::{Origin, Policy, Scope};
use sayso::{Action, Preset, Rule, Ruleset, ToolCall};

const COMMANDS: [(&str, &str); 4] = [
    ("plain", "git status"),
    ("pipeline", "cargo test --workspace 2>&1 | grep -E 'FAILED|panicked' | head -20"),
    ("paths", "cd src && grep -rn TODO . > /tmp/todo.txt; cat ../Cargo.toml"),
    ("nested", "for f in a b c; do timeout 5 bash -c \"wc -l $f | xargs echo\"; done"),
];

fn everyday(more_rules: usize) -> Policy {
    let preset =
        PolicyFile::parse("everyday", Preset::Everyday.text().as_bytes(), Format::Json, Origin::Global);
    let rule =
        |number: usize| Rule::new("bash", format!("git sub{number} --flag *"), Action::ALL[number % 3]);
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    Policy::compose(
        vec![preset.scope, Scope::new((0..more_rules).map(rule).collect::<Ruleset>())],
        workspace(root, root, None),
    )
}

fn benchmarks(criterion: &mut Criterion) {
    criterion.bench_function("load and decide once", |bencher| {
        bencher.iter(|| everyday(0).decide(&ToolCall::shell("git status"), &FsProbe, &[]))
    });
    for more_rules in [0, 10_000] {
        let policy = everyday(more_rules);
        for (name, command) in COMMANDS {
            let call = ToolCall::shell(command);
            criterion.bench_function(&format!("{name}, {more_rules} more rules"), |bencher| {
                bencher.iter(|| policy.decide(black_box(&call), &FsProbe, &[]))
            });
        }
    }
}

criterion_group!(decide, benchmarks);
criterion_main!(decide);
