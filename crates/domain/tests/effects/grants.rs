use sayso_domain::Action::{Allow, Ask};
use sayso_domain::analysis::Advisor;
use sayso_domain::{Grant, NoFiles, Policy, ToolCall};

use crate::{decide, policy, scope};

fn is_covered(policy: &Policy, grants: &[Grant], command: &str) -> bool {
    policy.decide(&ToolCall::shell(command), &NoFiles, grants).action() == Allow
}

#[test]
fn a_grant_covers_no_effect_beyond_the_approved_one() {
    let cases = [
        ("git checkout -b x", "git checkout -b y", "git checkout -- ."),
        ("git checkout -b x", "git checkout main", "git checkout \"$what\""),
        ("kubectl get pods", "kubectl get nodes", "kubectl get secrets"),
        ("docker compose down", "docker compose down api", "docker compose down -v"),
        ("uv run pytest -q", "uv run pytest -x a.py", "uv run python a.py"),
        ("python -m pytest", "python -m pytest -k a", "python -m pytest --basetemp=src"),
        ("cargo test", "cargo test -p a", "cargo test --config 'a=1'"),
        ("pnpm add a", "pnpm add b", "pnpm add -g b"),
        ("frob run a", "frob run b", "frob stop"),
    ];
    // With and without rules on effects.
    for policy in [policy(vec![]), policy(vec![scope(&[("effect", "*", Ask)])])] {
        for (approved, like, beyond) in cases {
            let grants = policy.suggest_grants(&decide(&policy, approved));
            assert!(is_covered(&policy, &grants, approved), "{approved}: {grants:?}");
            assert!(is_covered(&policy, &grants, like), "{like}: {grants:?}");
            assert!(!is_covered(&policy, &grants, beyond), "{beyond}: {grants:?}");
        }
    }
}

#[test]
fn a_grant_without_effects_lifts_only_those_that_its_own_words_have() {
    let grants = [Grant::new("bash", "git checkout *"), Grant::new("bash", "git stash drop *")];
    let without_rules = policy(vec![]);
    assert!(is_covered(&without_rules, &grants, "git checkout -- ."));

    let with_rules = policy(vec![scope(&[("effect", "discard", Ask)])]);
    assert!(is_covered(&with_rules, &grants, "git checkout main"));
    assert!(is_covered(&with_rules, &grants, "git stash drop"));
    assert!(!is_covered(&with_rules, &grants, "git checkout -- ."));
}

#[test]
fn a_suggested_rule_reaches_no_weighty_effect_that_nothing_refuses() {
    let suggested = |policy: &Policy| {
        let mut advisor = Advisor::new(policy, 0);
        for start in ["git checkout -b ", "kubectl get ", "gh pr view ", "uv run pytest ", "curl docs.test/"]
        {
            for end in ["a", "b"] {
                advisor.observe(&ToolCall::shell(format!("{start}{end}")), None, &NoFiles);
            }
        }
        let mut patterns: Vec<String> =
            advisor.advise(30).suggestions.into_iter().map(|it| it.rule.pattern).collect();
        patterns.sort();
        patterns
    };
    assert_eq!(suggested(&policy(vec![scope(&[])])), ["gh pr view *", "uv run pytest *"]);

    let rules = [("effect", "query", Allow), ("effect", "discard", Ask), ("network", "*", Ask)];
    assert_eq!(suggested(&policy(vec![scope(&rules)])), ["docs.test", "git checkout *", "uv run pytest *"]);
}
