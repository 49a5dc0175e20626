//! The plan of a confinement, on file trees held in memory.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use sayso_domain::plan::{Exposure, GapKind, GitUse, Machine, Needs, Plan};
use sayso_domain::{
    Action, Entry, Kind, Listed, PathProbe, Platform, Policy, Rule, Scope, ToolCall, Workspace,
};

const ROOT: &str = "/home/u/project";

/// Files with their text, and links. Folders are implied.
#[derive(Debug, Default)]
struct Tree {
    files: BTreeMap<String, String>,
    links: BTreeMap<String, String>,
    unlistable: Vec<String>,
    committed: Vec<String>,
}

fn absolute(path: &str) -> String {
    if path.starts_with('/') { path.to_owned() } else { format!("{ROOT}/{path}") }
}

impl Tree {
    fn of(files: &[&str]) -> Self {
        let files = files.iter().chain(&["README.md", "/usr/bin/sh", "/tmp/note"]);
        Self {
            files: files.map(|path| (absolute(path), "no dotenv file".to_owned())).collect(),
            ..Self::default()
        }
    }

    fn with_text(mut self, path: &str, text: &str) -> Self {
        self.files.insert(absolute(path), text.to_owned());
        self
    }

    fn with_link(mut self, path: &str, target: &str) -> Self {
        self.links.insert(absolute(path), target.to_owned());
        self
    }

    fn below(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = format!("{}/", folder.trim_end_matches('/'));
        self.files.keys().chain(self.links.keys()).filter_map(move |path| path.strip_prefix(&prefix))
    }
}

impl PathProbe for Tree {
    fn entry(&self, path: &str) -> Entry {
        match self.links.get(path) {
            Some(target) => Entry::Link(target.clone()),
            None if self.below(path).next().is_some() => Entry::Folder,
            None if self.files.contains_key(path) => Entry::File,
            None => Entry::Missing,
        }
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let mut names: Vec<_> =
            self.below(folder).map(|it| it.split('/').next().unwrap().to_owned()).collect();
        names.sort();
        names.dedup();
        names
    }

    fn contents(&self, folder: &str) -> Option<Vec<Listed>> {
        let listed = |name: String| match self.entry(&format!("{folder}/{name}")) {
            Entry::Folder => Listed::new(name, Kind::Folder),
            Entry::Link(_) => Listed::new(name, Kind::Link),
            _ => Listed::new(name, Kind::File),
        };
        let can_list = !self.unlistable.iter().any(|it| it == folder);
        can_list.then(|| self.list(folder).into_iter().map(listed).collect())
    }

    fn small_text(&self, file: &str) -> Option<String> {
        self.files.get(file).cloned()
    }

    fn is_in_index(&self, file: &str, _index: &str) -> bool {
        self.committed.iter().any(|it| it == file)
    }
}

fn policy_of(scopes: Vec<Scope>) -> Policy {
    let mut workspace = Workspace::new(ROOT).with_home("/home/u");
    workspace.platform = Platform::Linux;
    workspace.guarded = [".sayso/config.json", ".claude/settings.json"].map(str::to_owned).into();
    Policy::compose(scopes, workspace)
}

fn scope(rules: &[(&str, &str, Action)]) -> Scope {
    Scope::new(
        rules.iter().map(|(surface, pattern, action)| Rule::new(*surface, *pattern, *action)).collect(),
    )
}

fn usual() -> Scope {
    scope(&[
        ("path", "*.env", Action::Deny),
        ("path", "*.env.*", Action::Deny),
        ("path", "*.env.example", Action::Allow),
        ("path_write", "*/.mcp.json", Action::Ask),
        ("path_write", "*/.github/workflows/*", Action::Ask),
        ("external_directory", "/tmp/*", Action::Allow),
    ])
}

fn plan_for(scope: Scope, tree: &Tree, git: GitUse) -> Plan {
    let mut needs = Needs::default();
    needs.git = git;
    Plan::new(&policy_of(vec![scope]), &needs, &Machine::default(), tree)
}

#[track_caller]
fn assert_exposures(plan: &Plan, expected: &[(&str, Exposure)]) {
    for (path, exposure) in expected {
        assert_eq!(plan.exposure(&absolute(path)), *exposure, "{path} in {:#?}", plan.places);
    }
}

#[test]
fn the_default_plan_opens_the_project_the_system_and_the_caches() {
    let tree = Tree::of(&[
        "a/b/.env",
        ".env.example",
        "target/.env",
        ".mcp.json",
        ".github/workflows/ci.yml",
        ".sayso/config.json",
        "/home/u/.ssh/id",
        "/home/u/.cargo/bin/cargo",
        "/home/u/.npm/x",
        "/etc/shadow",
    ])
    .with_text("/home/u/.cargo/credentials.toml", "[registry]\ntoken = \"hush-hush\"\n");
    let plan = plan_for(usual(), &tree, GitUse::None);
    let logins = plan.places.iter().find(|it| it.path == "/home/u/.cargo/credentials.toml").unwrap();
    assert!(logins.replacement.is_some() && !format!("{:?}", logins.replacement).contains("hush"));
    assert_exposures(
        &plan,
        &[
            ("README.md", Exposure::Writable),
            (".env.example", Exposure::Writable),
            ("a/b/.env", Exposure::Masked),
            ("target/.env", Exposure::Masked),
            (".mcp.json", Exposure::ReadOnly),
            (".github/workflows/ci.yml", Exposure::ReadOnly),
            (".sayso/config.json", Exposure::ReadOnly),
            ("/usr/bin/sh", Exposure::ReadOnly),
            ("/etc/shadow", Exposure::Masked),
            ("/tmp/note", Exposure::Writable),
            ("/home/u/.ssh/id", Exposure::Hidden),
            ("/home/u/.cargo/bin/cargo", Exposure::ReadOnly),
            ("/home/u/.npm/x", Exposure::Writable),
        ],
    );
    assert_eq!(plan.pinned, [".github", "a", "a/b", "target"].map(absolute));
    assert!(plan.place_of(&absolute("a/b/.env")).unwrap().cause.to_string().contains("\"*.env\": deny"));
}

#[test]
fn a_writable_home_folder_takes_no_new_file_that_a_rule_protects() {
    let mut rules = scope(&[("path_write", "~/.bashrc", Action::Ask)]);
    rules.settings.sandbox.write = vec!["~".to_owned()];
    let plan = plan_for(rules, &Tree::of(&["/home/u/notes/a"]), GitUse::None);
    assert_exposures(
        &plan,
        &[
            ("/home/u/.bashrc", Exposure::ReadOnly),
            ("/home/u/notes/b", Exposure::Writable),
            ("README.md", Exposure::Writable),
        ],
    );
}

#[test]
fn a_temporary_folder_that_the_policy_refuses_is_scratch() {
    let plan = plan_for(scope(&[]), &Tree::of(&[]), GitUse::None);
    assert_exposures(&plan, &[("/tmp/note", Exposure::Scratch)]);
}

#[test]
fn an_exception_inside_a_refused_folder_is_kept() {
    let rules = scope(&[("path", "keys/*", Action::Ask), ("path", "*/main.rs", Action::Allow)]);
    let plan = plan_for(rules, &Tree::of(&["keys/main.rs", "keys/a"]), GitUse::None);
    assert_exposures(&plan, &[("keys/main.rs", Exposure::Writable), ("keys/a", Exposure::Hidden)]);
}

#[test]
fn git_can_change_its_folder_but_never_what_it_runs() {
    let tree = Tree::of(&[
        ".git/HEAD",
        ".git/config",
        ".git/hooks/x",
        ".git/modules/a/b/config",
        ".git/modules/a/b/hooks/x",
    ]);
    assert_exposures(&plan_for(usual(), &tree, GitUse::Reads), &[(".git/HEAD", Exposure::ReadOnly)]);
    let plan = plan_for(usual(), &tree, GitUse::Writes);
    assert_exposures(
        &plan,
        &[(".git/HEAD", Exposure::Writable), (".git/modules/a/b/HEAD", Exposure::Writable)],
    );
    for path in ["config", "hooks/x", "modules/a/b/config", "modules/a/b/hooks/x"] {
        assert_exposures(&plan, &[(&format!(".git/{path}"), Exposure::ReadOnly)]);
    }
}

#[test]
fn the_folder_that_a_git_file_names_is_opened_only_if_it_is_a_repository() {
    let tree = |files: &[&str]| {
        Tree::of(&[files, &["/home/u/main/.git/config", "/home/u/main/a.rs"]].concat())
            .with_text(".git", "gitdir: /home/u/main/.git/worktrees/w\n")
            .with_text("/home/u/main/.git/worktrees/w/commondir", "../..\n")
    };
    let whole = ["/home/u/main/.git/HEAD", "/home/u/main/.git/objects/a", "/home/u/main/.git/refs/a"];
    assert_exposures(
        &plan_for(usual(), &tree(&whole), GitUse::Writes),
        &[
            (".git", Exposure::ReadOnly),
            ("/home/u/main/.git/objects", Exposure::Writable),
            ("/home/u/main/.git/config", Exposure::ReadOnly),
            ("/home/u/main/a.rs", Exposure::Hidden),
        ],
    );
    let other = plan_for(usual(), &tree(&[]), GitUse::Writes);
    assert_exposures(&other, &[("/home/u/main/.git/config", Exposure::Hidden)]);
}

#[test]
fn a_committed_secret_is_readable_only_for_git_and_is_listed() {
    let mut tree = Tree::of(&[".git/config", ".env", "b/.env"]);
    tree.committed.push(absolute(".env"));
    assert_exposures(&plan_for(usual(), &tree, GitUse::None), &[(".env", Exposure::Masked)]);
    let plan = plan_for(usual(), &tree, GitUse::Reads);
    assert_exposures(&plan, &[(".env", Exposure::ReadOnly), ("b/.env", Exposure::Masked)]);
    assert!(plan.gaps.iter().any(|gap| gap.kind == GapKind::Tracked && gap.path == absolute(".env")));
}

#[test]
fn what_an_earlier_call_could_arrange_opens_nothing() {
    let mut tree = Tree::of(&["locked/.env", "/home/u/other/a"]).with_link("tools", "/home/u/other");
    tree.unlistable.push(absolute("locked"));
    let mut machine = Machine::default();
    machine.variables.insert("PATH".to_owned(), format!("{ROOT}/tools:/home/u"));
    let plan = Plan::new(&policy_of(vec![usual()]), &Needs::default(), &machine, &tree);
    assert_exposures(&plan, &[("locked/.env", Exposure::Masked), ("/home/u/other/a", Exposure::Hidden)]);
}

#[test]
fn a_link_is_masked_by_its_own_name_and_a_linked_folder_where_it_is() {
    let tree =
        Tree::of(&["config/local", "data/key"]).with_link(".env", "config/local").with_link("keys", "data");
    let plan = plan_for(
        scope(&[("path", "*.env", Action::Deny), ("path", "keys/*", Action::Deny)]),
        &tree,
        GitUse::None,
    );
    assert_exposures(&plan, &[(".env", Exposure::Masked), ("data/key", Exposure::Masked)]);
}

#[test]
fn the_setting_opens_a_folder_but_not_a_refused_file_or_sayso_s_own() {
    let tree = Tree::of(&["/home/u/data/a", "/home/u/data/.env", "/home/u/data/sayso/relay.json"]);
    let mut scope = usual();
    scope.settings.sandbox.write.push("~/data".to_owned());
    let mut machine = Machine::default();
    machine.private.push("/home/u/data/sayso".to_owned());
    assert_exposures(
        &Plan::new(&policy_of(vec![scope]), &Needs::default(), &machine, &tree),
        &[
            ("/home/u/data/a", Exposure::Writable),
            ("/home/u/data/.env", Exposure::Masked),
            ("/home/u/data/sayso/relay.json", Exposure::Masked),
        ],
    );
}

#[test]
fn a_locked_catch_all_holds_against_the_setting_and_the_caches() {
    let tree = Tree::of(&["/home/u/data/a", "/home/u/.npm/x"]);
    let floor = Rule::new("external_directory_write", "*", Action::Deny).locked();
    let mut later = usual();
    later.settings.sandbox.write.push("~/data".to_owned());
    let policy = policy_of(vec![later, Scope::new([floor].into_iter().collect())]);
    let plan = Plan::new(&policy, &Needs::default(), &Machine::default(), &tree);
    assert_exposures(
        &plan,
        &[("/home/u/data/a", Exposure::ReadOnly), ("/home/u/.npm/x", Exposure::ReadOnly)],
    );
}

#[test]
fn a_secret_variable_gets_a_placeholder_unless_a_setting_keeps_or_drops_it() {
    let names = ["GITHUB_TOKEN", "MINE", "NPM_TOKEN", "PWD", "SSH_AUTH_SOCK"];
    let mut machine = Machine::default();
    machine.variables.extend(names.map(|name| (name.to_owned(), "x".to_owned())));
    machine.variables.insert("PATH".to_owned(), "/opt/keys:/bin".to_owned());
    machine.variables.insert("DATABASE_URL".to_owned(), "postgres://me:pw@db/app".to_owned());
    let mut scope = usual();
    scope.settings.sandbox.keep_variables.push("NPM_*".to_owned());
    scope.settings.sandbox.drop_variables.push("MINE".to_owned());
    let carried = Plan::new(&policy_of(vec![scope]), &Needs::default(), &machine, &Tree::of(&[])).carried;
    let replaced =
        [("DATABASE_URL", "postgres://me:saysoPlaceholder@db/app"), ("GITHUB_TOKEN", "saysoPlaceholder")];
    assert_eq!(carried.variables, replaced.map(|(name, value)| (name.to_owned(), value.to_owned())));
    assert_eq!(carried.dropped_variables, ["MINE", "SSH_AUTH_SOCK"]);
}

const FOLDERS: [&str; 12] = [
    "",
    "",
    "a/",
    "a/b/",
    "keys/",
    "a/keys/",
    "x.env/",
    "target/",
    ".claude/",
    "/home/u/o/",
    "/home/u/o/a/",
    "/tmp/t/",
];
const NAMES: [&str; 8] = [".env", "p.env", ".env.example", "k.pem", "ab", "c", "main.rs", "settings.json"];
const SURFACES: [&str; 7] =
    ["path", "path", "path_read", "path_write", "external_directory", "external_directory_write", "pa*"];
const PATTERNS: [&str; 20] = [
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
    "?",
    "a/?",
    "*a*b",
    "~/o/*",
    "~/o/a/*",
    "/tmp/*",
    "/tmp/t/k*",
    "*/main.rs",
    "target/*",
    "a/*.rs",
];

fn any_scope() -> impl Strategy<Value = Scope> {
    let rule =
        (select(&SURFACES[..]), select(&PATTERNS[..]), select(&Action::ALL[..]), prop::bool::weighted(0.1));
    (prop::collection::vec(rule, 0..7), prop::bool::weighted(0.8)).prop_map(|(rules, trusted)| {
        let rules = rules.into_iter().map(|(surface, pattern, action, is_locked)| {
            let rule = Rule::new(surface, pattern, action);
            if is_locked { rule.locked() } else { rule }
        });
        let mut scope = Scope::new(rules.collect());
        scope.trusted = trusted;
        scope
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_the_policy_refuses_is_out_of_reach_or_listed(
        scopes in prop::collection::vec(any_scope(), 1..3),
        files in prop::collection::vec((select(&FOLDERS[..]), select(&NAMES[..])), 1..14),
    ) {
        let files: Vec<String> = files.iter().map(|(folder, name)| format!("{folder}{name}")).collect();
        let tree = Tree::of(&files.iter().map(String::as_str).collect::<Vec<_>>());
        let policy = policy_of(scopes);
        let plan = Plan::new(&policy, &Needs::default(), &Machine::default(), &tree);
        for file in files.iter().map(|file| absolute(file)) {
            let refuses = |command: String| {
                let decision = policy.decide(&ToolCall::shell(command), &tree, &[]);
                let on_files = decision.findings().iter().filter(|it| it.surface != "bash");
                on_files.map(|finding| finding.action).max() > Some(Action::Allow)
            };
            let is_listed =
                plan.gaps.iter().any(|gap| gap.kind != GapKind::NewFiles && file.starts_with(&gap.path));
            let exposure = plan.exposure(&file);
            let may_read = !refuses(format!("cat {file}"));
            let may_write = !refuses(format!("echo > {file}"));
            prop_assert!(may_read || is_listed || !exposure.is_readable(), "{file} is readable: {plan:?}");
            let is_writable = exposure == Exposure::Writable;
            prop_assert!(may_write || is_listed || !is_writable, "{file} is writable: {plan:?}");
            if may_read && file.starts_with(ROOT) && !is_listed {
                prop_assert!(exposure.is_readable(), "{file} is needlessly out of reach: {plan:?}");
            }
        }
    }
}
