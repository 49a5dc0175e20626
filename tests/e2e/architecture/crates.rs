//! The crates depend on each other only as the architecture says.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::Value;

#[test]
fn each_crate_uses_only_the_crates_that_it_may() {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version", "1"];
    let output =
        Command::new(env!("CARGO")).args(arguments).current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let names = |list: &Value| {
        list.as_array()
            .unwrap()
            .iter()
            .map(|item| item["name"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let uses: BTreeMap<String, Vec<String>> = metadata["packages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|package| (package["name"].as_str().unwrap().to_owned(), names(&package["dependencies"])))
        .collect();

    let allowed = BTreeMap::from([
        ("sayso", &["sayso-adapters-fs", "sayso-adapters-ui", "sayso-authority", "sayso-domain"][..]),
        ("sayso-adapters-fs", &["sayso-authority", "sayso-domain"]),
        ("sayso-adapters-ui", &["sayso-authority", "sayso-domain"]),
        ("sayso-authority", &["sayso-domain"]),
        ("sayso-domain", &[]),
    ]);
    assert!(uses.keys().eq(allowed.keys()), "the workspace holds {:?}", uses.keys());
    for (package, dependencies) in &uses {
        for ours in dependencies.iter().filter(|name| name.starts_with("sayso") && *name != package) {
            assert!(allowed[package.as_str()].contains(&ours.as_str()), "{package} may not use {ours}");
        }
    }
    for (pure, impure) in ["sayso-domain", "sayso-authority"].iter().flat_map(|pure| {
        ["tokio", "fs-err", "notify", "futures-timer", "tempfile"].map(|impure| (*pure, impure))
    }) {
        assert!(!uses[pure].iter().any(|name| name == impure), "{pure} may not use {impure}");
    }
}
