//! Laws of composition, checked on seeded random policies.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sayso_domain::strategies::{self, ROOT, action, call, command, grant, ruleset};
use sayso_domain::{
    Action, Grant, NoFiles, Policy, Rule, Ruleset, Scope, Target, ToolCall, Workspace, pattern_matches,
};

fn config() -> Config {
    Config { cases: 512, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn policy(scopes: Vec<Scope>) -> Policy {
    let mut workspace = Workspace::new(ROOT);
    workspace.guarded.push(".sayso/config.json".into());
    Policy::compose(scopes, workspace)
}

fn verdict(policy: &Policy, call: &ToolCall) -> Action {
    policy.decide(call, &NoFiles, &[]).action()
}

/// Rules under which the call asks, and a grant could answer.
fn asking_case() -> impl Strategy<Value = (Ruleset, ToolCall)> {
    let rule = strategies::rule_with(prop_oneof![2 => Just(Action::Ask), 1 => Just(Action::Allow)]);
    let case = (vec(rule, 0..8).prop_map(Ruleset::from_iter), call());
    case.prop_filter("the call must ask", |(rules, call)| {
        let decision = policy(vec![rules.clone().into()]).decide(call, &NoFiles, &[]);
        decision.action() == Action::Ask && !decision.is_guarded()
    })
}

/// A pattern whose loose reading is its exact one. Only a run of stars across words is read more widely.
fn plain_pattern() -> impl Strategy<Value = String> {
    "[ab*?]{1,3}( [ab*?]{1,2}){0,2}".prop_map(|pattern| pattern.replace("* *", "a *"))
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
    fn concatenation_is_associative(a in ruleset(), b in ruleset(), c in ruleset(), call in call()) {
        let left = a.clone().then(b.clone()).then(c.clone());
        prop_assert_eq!(&left, &a.clone().then(b.clone().then(c.clone())));
        let apart = policy(vec![a.into(), b.into(), c.into()]);
        prop_assert_eq!(verdict(&policy(vec![left.into()]), &call), verdict(&apart, &call));
    }

    #[test]
    fn an_empty_scope_changes_nothing(scope in strategies::scope(), call in call()) {
        let empty = || Scope::new(Ruleset::default());
        let padded = policy(vec![empty(), scope.clone(), empty()]);
        prop_assert_eq!(verdict(&padded, &call), verdict(&policy(vec![scope]), &call));
    }

    #[test]
    fn a_final_deny_holds_however_the_command_is_run(
        rules in ruleset(),
        call in strategies::call_running("rm -rf src"),
    ) {
        let deny = Ruleset::from_iter([Rule::new("bash", "rm *", Action::Deny)]);
        prop_assert_eq!(verdict(&policy(vec![rules.then(deny).into()]), &call), Action::Deny);
    }

    #[test]
    fn yolo_is_idempotent_keeps_denies_and_leaves_no_ask(rules in ruleset(), call in call()) {
        let rewritten = rules.clone().yolo();
        prop_assert_eq!(&rewritten.clone().yolo(), &rewritten);
        for (before, after) in rules.iter().zip(rewritten.iter()) {
            let expected = if before.action == Action::Deny { Action::Deny } else { Action::Allow };
            prop_assert_eq!(after.action, expected);
        }
        let plain = policy(vec![rules.into()]);
        let before = plain.decide(&call, &NoFiles, &[]);
        let after = plain.with_yolo(true).decide(&call, &NoFiles, &[]);
        let by_rule = before.deciding().any(|it| !matches!(it.access.target, Target::Unreadable { .. }));
        prop_assert!(before.action() != Action::Deny || !by_rule || after.action() == Action::Deny);
        prop_assert!(after.action() != Action::Ask || after.is_guarded());
    }

    #[test]
    fn an_untrusted_scope_never_loosens(
        own in ruleset(),
        project in ruleset(),
        agent in ruleset(),
        call in call(),
    ) {
        let mut untrusted = Scope::new(project);
        untrusted.trusted = false;
        untrusted.settings.yolo = Some(true);
        let without = policy(vec![own.clone().into(), agent.clone().into()]);
        let with = policy(vec![own.into(), untrusted, agent.into()]);
        prop_assert!(verdict(&with, &call) >= verdict(&without, &call));
    }

    #[test]
    fn an_invalid_scope_never_loosens_and_allows_nothing(
        own in ruleset(),
        broken in ruleset(),
        call in call(),
    ) {
        let mut invalid = Scope::new(broken);
        invalid.valid = false;
        invalid.settings.yolo = Some(true);
        let before = verdict(&policy(vec![own.clone().into()]), &call);
        let grants = [Grant::new("*", "*")];
        let after = policy(vec![own.into(), invalid]).decide(&call, &NoFiles, &grants).action();
        prop_assert!(after >= before.max(Action::Ask), "{before} became {after}");
    }

    #[test]
    fn a_grant_lifts_only_asks(rules in ruleset(), call in call(), grants in vec(grant(), 0..6)) {
        let policy = policy(vec![rules.into()]);
        let before = policy.decide(&call, &NoFiles, &[]);
        let after = policy.decide(&call, &NoFiles, &grants).action();
        let is_lifted = before.action() == Action::Ask && !before.is_guarded() && after == Action::Allow;
        prop_assert!(after == before.action() || is_lifted);
    }

    #[test]
    fn the_suggested_grants_settle_their_ask((rules, call) in asking_case()) {
        let policy = policy(vec![rules.into()]);
        let grants = policy.suggest_grants(&policy.decide(&call, &NoFiles, &[]));
        prop_assert_eq!(policy.decide(&call, &NoFiles, &grants).action(), Action::Allow);
    }

    #[test]
    fn adding_a_command_never_loosens(
        rules in ruleset(),
        first in command(),
        second in command(),
        joint in prop::sample::select(&["; ", " && ", " || ", " | ", " & ", "\n"][..]),
    ) {
        let policy = policy(vec![rules.into()]);
        let of = |command: &str| verdict(&policy, &ToolCall::shell(command));
        let both = format!("{first}{joint}{second}");
        prop_assert_eq!(of(&both), of(&first).max(of(&second)));
    }

    #[test]
    fn the_matcher_agrees_with_a_naive_model(pattern in "[ab *?é]{0,7}", text in "[ab é🎉]{0,7}") {
        prop_assert_eq!(pattern_matches(&pattern, &text), naive_match(&chars(&pattern), &chars(&text)));
    }

    #[test]
    fn the_index_agrees_with_a_naive_evaluator(
        rules in vec((plain_pattern(), action()), 0..24),
        command in "[ab]{1,3}( [ab]{1,2}){0,2}",
    ) {
        let last = rules.iter().rev().find(|(pattern, _)| naive_match(&chars(pattern), &chars(&command)));
        let rules: Ruleset =
            rules.iter().map(|(pattern, action)| Rule::new("bash", pattern, *action)).collect();
        let indexed = verdict(&policy(vec![rules.into()]), &ToolCall::shell(&command));
        prop_assert_eq!(indexed, last.map_or(Action::Ask, |(_, action)| *action));
    }
}
