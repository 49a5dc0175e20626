//! Laws of composition, checked on seeded random policies.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sayso_domain::{
    Action, Grant, NoFiles, Policy, Rule, Ruleset, Scope, ToolCall, Workspace, pattern_matches,
};

const SURFACES: &[&str] = &[
    "bash",
    "bash",
    "bash",
    "read",
    "write",
    "path",
    "path_write",
    "external_directory",
    "mcp",
    "unreadable",
    "ba*",
];
const PATTERNS: &[&str] = &[
    "*",
    "*",
    "git *",
    "git push *",
    "git push --force *",
    "rm *",
    "rm -rf *",
    "ls",
    "l?",
    "timeout *",
    "sudo *",
    "*.env",
    "src/*",
    "/etc/*",
    "* --force",
    "docs:*",
];
const COMMANDS: &[&str] = &[
    "ls",
    "git status",
    "git push -f",
    "/bin/rm -fr src",
    "rm a.env",
    "timeout 5 ls",
    "sudo ls",
    "cat /etc/hosts",
    "echo a > src/a",
    "git $verb",
    "$EDITOR a",
    "bash -c 'rm a'",
    "cp a .sayso/config.json",
];

fn config() -> Config {
    Config { cases: 512, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn action() -> impl Strategy<Value = Action> {
    prop::sample::select(&Action::ALL[..])
}

fn rules() -> impl Strategy<Value = Ruleset> {
    let rule = (prop::sample::select(SURFACES), prop::sample::select(PATTERNS), action())
        .prop_map(|(surface, pattern, action)| Rule::new(surface, pattern, action));
    prop::collection::vec(prop_oneof![8 => rule, 1 => action().prop_map(Rule::fallback)], 0..8)
        .prop_map(Ruleset::from_iter)
}

fn call() -> impl Strategy<Value = ToolCall> {
    let others = vec![
        ToolCall::read("a.env"),
        ToolCall::read("/etc/hosts"),
        ToolCall::write("src/a", ""),
        ToolCall::mcp("docs", "find", serde_json::json!({})),
    ];
    prop_oneof![3 => prop::sample::select(COMMANDS).prop_map(ToolCall::shell), 1 => prop::sample::select(others)]
}

fn policy(scopes: Vec<Scope>) -> Policy {
    let mut workspace = Workspace::new("/project");
    workspace.guarded.push(".sayso/config.json".into());
    Policy::compose(scopes, workspace)
}

fn verdict(policy: &Policy, call: &ToolCall) -> Action {
    policy.decide(call, &NoFiles, &[]).action()
}

fn naive_match(pattern: &[char], text: &[char]) -> bool {
    match (pattern, text) {
        ([], _) | ([' ', '*'], []) => text.is_empty(),
        (['*', rest @ ..], _) => (0..=text.len()).any(|skipped| naive_match(rest, &text[skipped..])),
        ([wanted, rest @ ..], [found, later @ ..]) => {
            (*wanted == '?' || wanted == found) && naive_match(rest, later)
        }
        _ => false,
    }
}

fn chars(text: &str) -> Vec<char> {
    text.chars().collect()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn concatenation_is_associative(a in rules(), b in rules(), c in rules(), call in call()) {
        prop_assert_eq!(a.clone().then(b.clone()).then(c.clone()), a.clone().then(b.clone().then(c.clone())));
        let [a, b, c] = [a, b, c].map(|rules| Scope::new(rules).ordered_rules());
        let apart = policy(vec![a.clone().into(), b.clone().into(), c.clone().into()]);
        // In one scope the directional rules would move last, so only those without any can be joined.
        if apart.rules().iter().all(|rule| rule.surface != "path_write") {
            prop_assert_eq!(verdict(&policy(vec![a.clone().then(b.clone()).into(), c.clone().into()]), &call), verdict(&apart, &call));
            prop_assert_eq!(verdict(&policy(vec![a.into(), b.then(c).into()]), &call), verdict(&apart, &call));
        }
    }

    #[test]
    fn yolo_is_idempotent_keeps_denies_and_leaves_no_ask(rules in rules(), call in call()) {
        let rewritten = rules.clone().yolo();
        prop_assert_eq!(&rewritten.clone().yolo(), &rewritten);
        for (before, after) in rules.iter().zip(rewritten.iter()) {
            prop_assert_eq!(after.action, if before.action == Action::Deny { Action::Deny } else { Action::Allow });
        }
        let plain = policy(vec![rules.into()]);
        let (before, after) = (plain.decide(&call, &NoFiles, &[]), plain.with_yolo(true).decide(&call, &NoFiles, &[]));
        let by_rule = before.deciding().any(|finding| !matches!(finding.access.target, sayso_domain::Target::Unreadable { .. }));
        prop_assert!(before.action() != Action::Deny || !by_rule || after.action() == Action::Deny);
        prop_assert!(after.action() != Action::Ask || after.is_guarded());
    }

    #[test]
    fn an_untrusted_scope_never_loosens(own in rules(), project in rules(), agent in rules(), call in call()) {
        let mut untrusted = Scope::new(project);
        (untrusted.trusted, untrusted.settings.yolo) = (false, Some(true));
        let without = policy(vec![own.clone().into(), agent.clone().into()]);
        prop_assert!(verdict(&policy(vec![own.into(), untrusted, agent.into()]), &call) >= verdict(&without, &call));
    }

    #[test]
    fn an_invalid_scope_never_loosens_and_allows_nothing(own in rules(), broken in rules(), call in call()) {
        let mut invalid = Scope::new(broken);
        (invalid.valid, invalid.settings.yolo) = (false, Some(true));
        let before = policy(vec![own.clone().into()]).decide(&call, &NoFiles, &[]).action();
        let after = policy(vec![own.into(), invalid]).decide(&call, &NoFiles, &[Grant::new("*", "*")]).action();
        prop_assert!(after >= before.max(Action::Ask), "{before} became {after}");
    }

    #[test]
    fn a_grant_lifts_only_asks(rules in rules(), call in call(), grants in prop::collection::vec((prop::sample::select(SURFACES), prop::sample::select(PATTERNS)), 0..6)) {
        let policy = policy(vec![rules.into()]);
        let grants: Vec<Grant> = grants.into_iter().map(|(surface, pattern)| Grant::new(surface, pattern)).collect();
        let (before, after) = (policy.decide(&call, &NoFiles, &[]), policy.decide(&call, &NoFiles, &grants).action());
        prop_assert!(after == before.action() || (before.action(), after, before.is_guarded()) == (Action::Ask, Action::Allow, false));
    }

    #[test]
    fn the_suggested_grants_settle_their_ask(rules in rules(), call in call()) {
        let policy = policy(vec![rules.into()]);
        let decision = policy.decide(&call, &NoFiles, &[]);
        if decision.action() == Action::Ask && !decision.is_guarded() {
            prop_assert_eq!(policy.decide(&call, &NoFiles, &policy.suggest_grants(&decision)).action(), Action::Allow);
        }
    }

    #[test]
    fn adding_a_command_never_loosens(rules in rules(), first in prop::sample::select(COMMANDS), second in prop::sample::select(COMMANDS), joint in prop::sample::select(&["; ", " && ", " || ", " | ", " & ", "\n"][..])) {
        let policy = policy(vec![rules.into()]);
        let of = |command: &str| verdict(&policy, &ToolCall::shell(command));
        let both = [first, joint, second].concat();
        prop_assert_eq!(of(&both), of(first).max(of(second)));
    }

    #[test]
    fn the_matcher_agrees_with_a_naive_model(pattern in "[ab *?é]{0,7}", text in "[ab é🎉]{0,7}") {
        prop_assert_eq!(pattern_matches(&pattern, &text), naive_match(&chars(&pattern), &chars(&text)));
    }

    #[test]
    fn the_index_agrees_with_a_naive_evaluator(rules in prop::collection::vec(("[ab*?]{1,3}( [ab*?]{1,2}){0,2}", action()), 0..24), command in "[ab]{1,3}( [ab]{1,2}){0,2}") {
        let last = rules.iter().rev().find(|(pattern, _)| naive_match(&chars(pattern), &chars(&command)));
        let indexed = policy(vec![rules.iter().map(|(pattern, action)| Rule::new("bash", pattern, *action)).collect::<Ruleset>().into()]);
        // Runs of stars are the one place where a loose reading of such a pattern is wider than the exact one.
        let has_star_words = rules.iter().any(|(pattern, _)| pattern.contains("* *"));
        prop_assert!(has_star_words || verdict(&indexed, &ToolCall::shell(&command)) == last.map_or(Action::Ask, |(_, action)| *action));
    }
}
