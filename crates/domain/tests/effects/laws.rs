use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sayso_domain::strategies::{self, ROOT};
use sayso_domain::{Action, NoFiles, Policy, Ruleset, ToolCall, Workspace};

fn verdict(rules: Ruleset, call: &ToolCall) -> Action {
    Policy::compose(vec![rules.into()], Workspace::new(ROOT)).decide(call, &NoFiles, &[]).action()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn appending_a_deny_never_loosens(
        rules in strategies::ruleset(),
        deny in strategies::rule_with(Just(Action::Deny)),
        call in strategies::call(),
    ) {
        let mut longer = rules.clone();
        longer.extend([deny]);
        prop_assert!(verdict(longer, &call) >= verdict(rules, &call));
    }
}
