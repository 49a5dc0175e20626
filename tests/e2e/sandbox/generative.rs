//! Draws policies and trees, and lets the kernel say which files a confined program can open.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value, json};

use super::machine::{Machine, User, succeed};
use crate::support::scratch::finish;

const FOLDERS: &[&str] = &[
    "",
    "",
    "a/",
    "a/b/",
    "keys/",
    "a/keys/",
    "x.env/",
    "s p/",
    "target/",
    "node_modules/m/",
    ".claude/",
    "../o/",
    "../o/a/",
];
const NAMES: &[&str] = &[".env", "p.env", ".env.example", "k.pem", "ab", "c", "main.rs", "settings.json"];
const LINKS: &[&str] = &["l", "l.env", "a/l.pem", "keys/l"];
const SURFACES: &[&str] =
    &["path", "path", "path_read", "path_write", "external_directory", "external_directory_write"];
const PATTERNS: &[&str] = &[
    "*",
    "*.env",
    "*.env*",
    "*.example",
    "*.pem",
    "a/*",
    "a/b/*",
    "*/keys/*",
    "keys/*",
    "a/c",
    "a/?",
    "*a*b",
    "~/o/*",
    "~/o/*",
    "~/o/a/*",
    "*/main.rs",
    "target/*",
    "node_modules/*",
    "s p/*",
];

/// Prints, for each argument, whether it can be read and whether it can be written.
const PROBE: &str =
    r#"for file; do { true < "$file" && printf r; true >> "$file" && printf w; } 2> /dev/null; echo; done"#;

fn any_policy() -> impl Strategy<Value = Value> {
    let rule = (select(SURFACES), select(PATTERNS), select(&["allow", "ask", "deny"][..]));
    prop::collection::vec(rule, 0..9).prop_map(|rules| {
        let mut permission = Map::from_iter([("bash".to_owned(), json!("allow"))]);
        for (surface, pattern, action) in rules {
            permission.entry(surface).or_insert(json!({}))[pattern] = json!(action);
        }
        json!({ "permission": permission })
    })
}

fn any_file() -> impl Strategy<Value = String> {
    (select(FOLDERS), select(NAMES)).prop_map(|(folder, name)| format!("{folder}{name}"))
}

/// Whether `check` allows the command that `spell` makes of each file.
fn allowed(machine: &Machine, files: &[String], spell: fn(&str) -> String) -> Vec<bool> {
    let line =
        |file: &String| format!("{}\n", json!({ "tool": "bash", "input": { "command": spell(file) } }));
    let ran = finish(&mut machine.sayso(&["check", "--batch"]), files.iter().map(line).collect::<String>());
    ran.json_lines().iter().map(|answer| answer["decision"] == "allow").collect()
}

fn cases() -> u32 {
    std::env::var("SAYSO_SANDBOX_CASES").map_or(60, |count| count.parse().unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: cases(),
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    })]

    #[test]
    #[ignore = "needs user namespaces and Landlock"]
    fn a_file_opens_only_if_check_allows_it_or_the_plan_lists_it(
        policy in any_policy(),
        mut files in prop::collection::vec(any_file(), 4..20),
        links in prop::sample::subsequence(LINKS, 0..3),
        user in select(User::all()),
    ) {
        let machine = Machine::new(user);
        machine.set_whole_policy(&policy);
        files.iter().for_each(|file| machine.write(file, "text"));
        for (link, target) in links.iter().zip(files.clone()) {
            let target = machine.path(&target);
            machine.prepare(&format!("mkdir -p a keys && ln -s '{}' {link}", target.display()));
            files.push((*link).to_owned());
        }
        let shown = succeed(&mut machine.sayso(&["show", "--plan", "--json"]));
        let shown: Value = serde_json::from_str(&shown).unwrap();
        let gaps = shown["plan"]["notEnforced"].as_array().unwrap();
        let gaps = gaps.iter().filter(|gap| gap["kind"] != "newFiles");
        let gaps: Vec<&str> = gaps.map(|gap| gap["path"].as_str().unwrap()).collect();

        let mut probe = machine.sayso(&["run", "--git", "none", "--", "bash", "-c", PROBE, "probe"]);
        let opened = succeed(probe.args(&files));
        let may_read = allowed(&machine, &files, |file| format!("cat '{file}'"));
        let may_write = allowed(&machine, &files, |file| format!("echo >> '{file}'"));
        prop_assert_eq!(opened.lines().count(), files.len());
        for (index, (file, opened)) in files.iter().zip(opened.lines()).enumerate() {
            let real = machine.path(file).canonicalize().unwrap();
            let is_listed = gaps.iter().any(|gap| real.starts_with(gap));
            let was_read = opened.contains('r');
            let was_written = opened.contains('w');
            prop_assert!(!was_read || may_read[index] || is_listed, "{file} was read: {shown}");
            prop_assert!(!was_written || may_write[index] || is_listed, "{file} was written: {shown}");
            let is_plain = real == machine.path(file);
            let must_open = may_read[index] && is_plain && !is_listed;
            prop_assert!(was_read || !must_open, "{file} was not read: {shown}");
        }
    }
}
