//! How `lint` and `suggest` grow with their input. Each runs on a large input and on a tenth of it.
#![allow(missing_docs, reason = "criterion's macros make the items")]

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use sayso::domain::analysis::{Advisor, lint};
use sayso::domain::{NoFiles, Policy, Scope, Source, Workspace};
use sayso::{Action, Rule, Ruleset, ToolCall};

const RULES: usize = 110_000;
const CALLS: usize = 200_000;

fn rule(number: usize) -> Rule {
    let (surface, pattern) = match number % 5 {
        0 => ("bash", format!("git sub{number} --flag *")),
        1 => ("bash", format!("tool{number} *")),
        2 => ("bash", format!("tool{} run", number - 1)),
        3 => ("path", format!("src/part{number}/*")),
        _ => ("path", format!("*.kind{number}")),
    };
    Rule::new(surface, pattern, Action::ALL[number % 3]).with_source(Source::new("policy", number + 1))
}

/// Every call differs, and the programs grow in number with the history.
fn call(number: usize) -> ToolCall {
    let tool = number / 4;
    ToolCall::shell(match number % 4 {
        0 => format!("cargo test case{number} && tool{tool} check"),
        1 => format!("tool{tool} check part{number}"),
        2 => format!("cat /data/set{}/file{number}.txt", tool / 2),
        _ => format!("tool{tool} delete {number}"),
    })
}

fn policy(rules: usize) -> Policy {
    let scope = Scope::new((0..rules).map(rule).collect::<Ruleset>());
    Policy::compose(vec![scope], Workspace::new("/project").with_home("/home/me"))
}

fn benchmarks(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("workbench");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for count in [RULES / 10, RULES] {
        let policy = policy(count);
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(BenchmarkId::new("lint", count), |bencher| {
            bencher.iter(|| lint(&policy, &NoFiles))
        });
    }
    let policy = policy(0);
    for count in [CALLS / 10, CALLS] {
        let calls: Vec<ToolCall> = (0..count).map(call).collect();
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(BenchmarkId::new("suggest", count), |bencher| {
            bencher.iter(|| {
                let mut advisor = Advisor::new(&policy, 0);
                calls.iter().for_each(|call| advisor.observe(call, None, &NoFiles));
                advisor.advise(30)
            })
        });
    }
    group.finish();
}

criterion_group!(workbench, benchmarks);
criterion_main!(workbench);
