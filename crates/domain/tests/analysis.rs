//! `lint`, `compare` and the advisor, against the engine's own decisions.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use sayso_domain::Action::{Allow, Ask, Deny};
use sayso_domain::analysis::{Advisor, Change, LintKind, compare, lint};
use sayso_domain::{
    Action, Entry, PathProbe, Platform, Policy, Rule, Ruleset, Scope, Source, ToolCall, Workspace,
};
use serde_json::json;

type Line = (&'static str, &'static str, Action);

/// A project with the folder `src`, in which `src/link` leads to `/data`.
struct Files;

impl PathProbe for Files {
    fn entry(&self, path: &str) -> Entry {
        match path {
            "/" | "/home" | "/home/me" | "/home/me/app" | "/home/me/app/src" | "/data" => Entry::Folder,
            "/home/me/app/src/link" => Entry::Link("/data".to_owned()),
            _ => Entry::Missing,
        }
    }

    fn list(&self, _folder: &str) -> Vec<String> {
        Vec::new()
    }
}

fn scope(lines: &[Line]) -> Scope {
    let rule = |(at, &(surface, pattern, action)): (usize, &Line)| {
        Rule::new(surface, pattern, action).with_source(Source::new("policy", at + 1))
    };
    Scope::new(lines.iter().enumerate().map(rule).collect::<Ruleset>())
}

fn compose(scopes: Vec<Scope>) -> Policy {
    let mut workspace = Workspace::new("/home/me/app").with_home("/home/me");
    workspace.platform = Platform::Linux;
    Policy::compose(scopes, workspace)
}

fn policy(lines: &[Line]) -> Policy {
    compose(vec![scope(lines)])
}

fn verdict(policy: &Policy, call: &ToolCall) -> Action {
    policy.decide(call, &Files, &[]).action()
}

const COMMAND_PATTERNS: &str = "*,git *,git push *,git push --force *,git * main,git status,* --force *,rm *,\
    rm -rf *,rm -f *,rm a,cat *,cat ../*,sudo *,timeout *,true,g?t p*,/bin/rm *";
const PATH_PATTERNS: &str = "*,*.env,*.env*,src/*,src/link/*,src/a.env,*/keys/*,/data/*,~/*,~/keys/*,src";
const PATH_SURFACES: &str = "path,path_read,path_write,external_directory,external_directory_read,read,write";

fn line() -> impl Strategy<Value = Line> {
    let one_of = |list: &'static str| select(list.split(',').collect::<Vec<_>>());
    let on = |surfaces, patterns| (one_of(surfaces), one_of(patterns), select(&Action::ALL[..]));
    prop_oneof![
        8 => on("bash", COMMAND_PATTERNS),
        6 => on(PATH_SURFACES, PATH_PATTERNS),
        2 => on("mcp", "*,docs,docs:*,docs:get,*_get,mcp__db__*,mcp_list"),
        2 => on("webfetch", "*,*.a.test,x.a.test,https://x.a.test/*,*/private/*,*.test"),
        2 => on("*,unreadable,re*,todo", "*"),
    ]
}

/// Every combination of some programs, arguments, files and names.
fn calls() -> Vec<ToolCall> {
    let mut calls = Vec::new();
    for start in "git,git push,git -C src push,/usr/bin/git push,rm,/bin/rm,sudo rm,timeout 9 rm".split(',') {
        for rest in ",a,status,origin main,--force,main -f,-rf a,a -fr,-f a,$v".split(',') {
            calls.push(ToolCall::shell(format!("{start} {rest}")));
        }
    }
    calls.extend(["true", "true; cat a", "$v", "make --force"].map(ToolCall::shell));
    let files = "a a.env a.env.bak src src/a src/a.env src/link/a src/keys src/keys/a /data /data/a.env \
        ~/keys ~/keys/a ../b /b";
    for file in files.split(' ') {
        calls.extend(
            ["read", "write", "edit", "grep", "ls"].map(|tool| ToolCall::new(tool, json!({ "path": file }))),
        );
        calls
            .extend(["cat", "rm -r", "git status >"].map(|start| ToolCall::shell(format!("{start} {file}"))));
    }
    for server in ["docs", "db", "other"] {
        calls.extend(["get", "put"].map(|tool| ToolCall::mcp(server, tool, json!({}))));
        calls.push(ToolCall::new("mcp", json!({ "server": server })));
    }
    for host in ["x.a.test", "y.a.test", "b.test", "c.example"] {
        calls.extend(
            ["", "private/1", "y.a.test"].map(|path| ToolCall::fetch(format!("https://{host}/{path}"))),
        );
    }
    calls.extend(["todo", "other"].map(|tool| ToolCall::new(tool, json!({}))));
    calls
}

fn seeded(cases: u32) -> ProptestConfig {
    let default = ProptestConfig::default();
    // `PROPTEST_CASES` asks for a longer run.
    let cases = if default.cases == 256 { cases } else { default.cases };
    let (rng_seed, max_global_rejects) = (RngSeed::Fixed(6), cases * 4);
    ProptestConfig { cases, rng_seed, max_global_rejects, failure_persistence: None, ..default }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn removing_a_dead_rule_changes_no_decision(
        lines in prop::collection::vec(line(), 2..20),
        earlier in prop::collection::vec(line(), 0..3),
        trusted: bool,
        yolo in prop::bool::weighted(0.2),
    ) {
        let build = |lines: &[Line]| {
            let unplaced =
                earlier.iter().map(|&(surface, pattern, action)| Rule::new(surface, pattern, action));
            let mut own = scope(lines);
            own.trusted = trusted;
            compose(vec![unplaced.collect::<Ruleset>().into(), own]).with_yolo(yolo)
        };
        let whole = build(&lines);
        let dead = lint(&whole, &Files).into_iter().filter(|lint| lint.kind == LintKind::Dead);
        let dead: Vec<usize> = dead.filter_map(|lint| Some(lint.diagnostic.source?.line - 1)).collect();
        prop_assume!(!dead.is_empty());
        let without = |removed: &[usize]| {
            let kept = (0..lines.len()).filter(|at| !removed.contains(at));
            build(&kept.map(|at| lines[at]).collect::<Vec<_>>())
        };
        let pruned = [without(&dead), without(&dead[dead.len() - 1..])];
        for call in calls() {
            let found = pruned.each_ref().map(|policy| verdict(policy, &call));
            prop_assert_eq!(found, [verdict(&whole, &call); 2], "{:?} without {:?}", call, dead);
        }
    }

    #[test]
    fn a_loosening_that_some_call_shows_is_reported(
        old in prop::collection::vec(line(), 1..10),
        edits in prop::collection::vec((0..4, any::<prop::sample::Index>(), line()), 1..3),
    ) {
        let mut new = old.clone();
        for (kind, at, line) in edits {
            let at = at.index(new.len().max(1));
            match kind {
                0 if !new.is_empty() => _ = new.remove(at),
                1 if !new.is_empty() => new[at].2 = line.2,
                2 => new[at..].reverse(),
                _ => new.insert(at, line),
            }
        }
        let edit = format!("{old:?} became {new:?}");
        let (old, new) = (policy(&old), policy(&new));
        let verdicts = |call: &ToolCall| (verdict(&old, call), verdict(&new, call));
        let mut differing: Vec<_> = calls().into_iter().map(|call| (verdicts(&call), call)).collect();
        differing.retain(|((was, is), _)| was != is);
        prop_assume!(!differing.is_empty());
        let changes = compare(&old, &new, &Files).changes;
        for change in &changes {
            prop_assert_eq!(verdicts(&change.example), (change.before, change.after));
        }
        // A tightening is the loosening of the edit undone.
        for ((was, is), call) in differing {
            let reported = changes.iter().any(|change| change.loosens() == (is < was));
            prop_assert!(reported, "{} {}: {} to {} when {}", call.tool, call.input, was, is, edit);
        }
    }
}

#[test]
fn lint_finds_each_kind_on_its_line() {
    use LintKind::*;
    let finds = |lines: &[Line], kind: LintKind, expected: &[usize]| {
        let lints = lint(&policy(lines), &Files);
        let found: Vec<_> = lints.iter().filter_map(|it| Some(it.diagnostic.source.as_ref()?.line)).collect();
        assert_eq!(found, expected, "{lints:?}");
        assert!(lints.iter().all(|lint| lint.kind == kind && lint.diagnostic.fix.is_some()), "{lints:?}");
    };
    finds(&[("bash", "git status", Allow), ("bash", "git *", Ask)], Dead, &[1]);
    finds(&[("bash", "git *", Ask), ("bash", "git status", Allow)], Dead, &[]);
    finds(&[("path", "*.env.example", Allow), ("path", "*.env*", Deny)], Dead, &[1]);
    // `/bin/rm -rf a` still meets the deny.
    finds(&[("bash", "rm -rf *", Deny), ("bash", "rm *", Allow)], Overridden, &[1]);
    finds(&[("bash", "rm -rf *", Deny), ("bash", "*", Ask)], CancelledDeny, &[2]);
    finds(&[("path_read", "*", Allow), ("path", "*.env", Deny)], CancelledDeny, &[1]);
    finds(
        &[("bash", "cd * && make", Allow), ("bash", "cd * && rm *", Deny), ("bash", "ls | wc", Allow)],
        SpansCommands,
        &[1, 2, 3],
    );
    finds(&[("bash", "grep 'a|b' *", Allow), ("bash", r"find * \;", Ask)], SpansCommands, &[]);
    finds(
        &[("path", "src", Deny), ("path", "~/.ssh", Deny), ("read", "docs/", Allow)],
        BareFolder,
        &[1, 2, 3],
    );
    finds(&[("path", "src", Deny), ("path", "src/*", Deny), ("path", "~/.npmrc", Deny)], BareFolder, &[]);
    finds(&[("path", "/data/*", Allow)], PathForExternal, &[1]);
    finds(&[("path", "/data/*", Allow), ("external_directory", "/data/*", Allow)], PathForExternal, &[]);
    finds(&[("path", "~/.ssh/*", Deny), ("path", "~/.ssh/config", Allow)], PathForExternal, &[]);
    finds(&[("bash", "python3 *", Allow), ("bash", "sh -c *", Allow)], InterpreterAllowed, &[1, 2]);
    finds(&[("bash", "python -m pytest *", Allow), ("bash", "node *", Ask)], InterpreterAllowed, &[]);
    let printing = ["node --version *", "python3 -V *", "node -v *", "bash --help *"];
    finds(&printing.map(|pattern| ("bash", pattern, Allow)), InterpreterAllowed, &[]);
    let running = ["python3 -v *", "ruby -v *", "node -v*"];
    finds(&running.map(|pattern| ("bash", pattern, Allow)), InterpreterAllowed, &[1, 2, 3]);
    finds(&[("*", "*", Allow), ("read", "*", Allow)], OpenShell, &[1]);
    finds(&[("*", "*", Allow), ("bash", "*", Ask)], OpenShell, &[]);
    finds(
        &["bsah", "Read", "external_directories"].map(|name| (name, "*", Ask)),
        MisspeltSurface,
        &[1, 2, 3],
    );
    finds(&["task", "lsp", "websearch"].map(|name| (name, "*", Ask)), MisspeltSurface, &[]);
}

#[test]
fn a_later_scope_may_override_but_not_cancel_unawares() {
    let kinds = |later: &[Line]| {
        let policy = compose(vec![scope(&[("bash", "rm *", Deny), ("bash", "make *", Ask)]), scope(later)]);
        lint(&policy, &Files).iter().map(|lint| lint.kind).collect::<Vec<_>>()
    };
    assert_eq!(kinds(&[("bash", "make *", Allow)]), []);
    assert_eq!(kinds(&[("bash", "*", Ask)]), [LintKind::CancelledDeny]);
}

#[test]
fn an_edit_without_effect_has_no_changes_and_a_setting_has_its_own() {
    let rules = [("bash", "ls *", Allow), ("bash", "rm *", Deny)];
    assert_eq!(compare(&policy(&rules), &policy(&[rules[1], rules[0]]), &Files).changes, []);

    let with = |set: fn(&mut sayso_domain::Settings)| {
        let mut scope = scope(&rules);
        set(&mut scope.settings);
        compose(vec![scope])
    };
    let loosens = |old: &Policy, new: &Policy| compare(old, new, &Files).changes.iter().any(Change::loosens);
    assert!(loosens(&policy(&rules), &with(|it| it.yolo = Some(true))));
    assert!(loosens(&policy(&rules), &with(|it| it.command_wrappers = Some(vec!["sandboxed *".to_owned()]))));
    assert!(loosens(&policy(&rules), &with(|it| it.infrastructure_paths = Some(vec!["/data".to_owned()]))));
    assert!(loosens(&with(|it| it.strict_paths = Some(true)), &policy(&rules)));
}

#[test]
fn a_setting_that_no_call_shows_is_named() {
    let with = |set: fn(&mut sayso_domain::Settings)| {
        let mut scope = scope(&[]);
        set(&mut scope.settings);
        compose(vec![scope])
    };
    let plain = policy(&[]);
    for (tight, loose, named) in [
        (&plain, &with(|it| it.yolo = Some(true)), "yoloMode is on"),
        (&with(|it| it.deep_paths = Some(true)), &plain, "deepPaths is off"),
        (&plain, &with(|it| it.sandbox.write.push("~".to_owned())), "sandbox.write gains \"~\""),
        (&plain, &with(|it| it.sandbox.keep_variables.push("*".to_owned())), "sandbox.keepVariables gains"),
        (&with(|it| it.sandbox.drop_variables.push("A".to_owned())), &plain, "sandbox.dropVariables loses"),
    ] {
        let loosened = sayso_domain::analysis::loosened_settings(tight, loose);
        assert!(matches!(&loosened[..], [only] if only.starts_with(named)), "{loosened:?}");
        assert_eq!(sayso_domain::analysis::loosened_settings(loose, tight), [""; 0]);
    }
}

#[test]
fn removing_a_deny_that_only_held_for_other_spellings_loosens() {
    for (deny, allow) in [("git push --force *", "* --force *"), ("rm -rf *", "* -rf *")] {
        let rules = [("bash", deny, Deny), ("bash", allow, Allow)];
        let changes = compare(&policy(&rules), &policy(&rules[1..]), &Files).changes;
        assert!(changes.iter().any(Change::loosens), "{deny}");
    }
}

#[test]
fn an_allow_is_found_although_a_path_rule_asks_about_every_plain_word() {
    let rules = [("path", "~/*", Ask), ("bash", "g?t p*", Allow)];
    assert!(compare(&policy(&rules[..1]), &policy(&rules), &Files).changes.iter().any(Change::loosens));
}

/// The patterns suggested for a history with each command three times.
fn suggested(scopes: &[&[Line]], commands: &[&str], refused: &[&str]) -> Vec<String> {
    let policy = compose(scopes.iter().map(|lines| scope(lines)).collect());
    let mut advisor = Advisor::new(&policy, 0);
    commands
        .repeat(3)
        .into_iter()
        .for_each(|command| advisor.observe(&ToolCall::shell(command), None, &Files));
    refused.iter().for_each(|command| advisor.observe_refusal(&ToolCall::shell(*command), None, &Files));
    advisor.advise(30).suggestions.into_iter().map(|suggestion| suggestion.rule.pattern).collect()
}

#[test]
fn nothing_dangerous_is_suggested() {
    let commands = "python3 a.py,node -e 1,bash a.sh,awk 1,npx frob,uv run a,sudo -l,rm a,git push,\
        git reset a,chmod +x a,curl a.test,dropdb a,heroku apps:destroy,./deploy.sh,/tmp/tool a,\
        PATH=. make test,$tool,sayso trust";
    assert_eq!(suggested(&[&[]], &commands.split(',').collect::<Vec<_>>(), &[]), [""; 0]);
    assert_eq!(
        suggested(&[&[]], &["./tool a", "./tool b", "./tool wipe"], &[]),
        ["./tool a *", "./tool b *"]
    );
    let outside =
        ["cat ~/.aws/credentials", "cat /etc/shadow", "cat ~/notes.txt", "cat a > /usr/local/bin/a"];
    assert_eq!(suggested(&[&[("bash", "cat *", Allow)]], &outside, &[]), [""; 0]);
}

#[test]
fn suggestions_respect_rules_and_refusals() {
    let history = ["git commit -m a", "git commit -m b"];
    let wide =
        |scopes: &[&[Line]], refused: &[&str]| suggested(scopes, &history, refused) == ["git commit *"];
    assert!(wide(&[&[]], &[]));
    assert!(wide(&[&[("bash", "git push *", Deny), ("bash", "git * --output *", Ask)]], &["git merge a"]));
    assert!(!wide(&[&[]], &["git -C src commit --amend"]));
    assert!(!wide(&[&[("bash", "git commit --no-verify *", Deny)]], &[]));
    assert!(!wide(&[&[], &[("bash", "git commit -n *", Deny)]], &[]));
    assert_eq!(suggested(&[&[("bash", "git commit *", Ask)]], &history, &[]), [""; 0]);
    // A later scope's catch-all would cancel it.
    assert_eq!(suggested(&[&[], &[("bash", "*", Ask)]], &history, &[]), [""; 0]);
}

#[test]
fn a_rule_is_suggested_only_if_whole_prompts_go() {
    assert_eq!(suggested(&[&[]], &["cargo test && rm a"], &[]), [""; 0]);
    assert_eq!(suggested(&[&[]], &["cargo test && timeout 9 go vet"], &[]), ["cargo test *", "go vet *"]);
    let reads = ["cat ~/lib/one/a.rs", "cat ~/lib/one/b.rs"];
    assert_eq!(suggested(&[&[("bash", "cat *", Allow)]], &reads, &[]), ["~/lib/one/*"]);
}
