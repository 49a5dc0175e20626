//! What commands do, and the rules and grants on that.

mod grants;
mod laws;
mod rules;
mod table;

use sayso_domain::{Action, Decision, NoFiles, Policy, Rule, Ruleset, Scope, ToolCall, Workspace};

fn scope(rules: &[(&str, &str, Action)]) -> Scope {
    let rules = rules.iter().map(|&(surface, pattern, action)| Rule::new(surface, pattern, action));
    rules.collect::<Ruleset>().into()
}

fn policy(scopes: Vec<Scope>) -> Policy {
    Policy::compose(scopes, Workspace::new("/home/u/project").with_home("/home/u"))
}

fn decide(policy: &Policy, command: &str) -> Decision {
    policy.decide(&ToolCall::shell(command), &NoFiles, &[])
}

#[track_caller]
fn assert_verdicts(policy: &Policy, cases: &[(&str, Action)]) {
    for &(command, expected) in cases {
        let decision = decide(policy, command);
        assert_eq!(decision.action(), expected, "{command}: {}", decision.summary());
    }
}
