//! The forms that the feature `serde` gives.

use std::fmt::Debug;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sayso::domain::{EffectKind, strategies};
use sayso::{Action, Answer, Ask, Decision, Grant, Lifetime, Rule, Ruleset, SessionBuilder, ToolCall};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::support::scratch::fixture;

fn assert_round_trip<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T) {
    let mut form: Value = serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap();
    assert_eq!(&T::deserialize(&form).unwrap(), value);
    form["version"] = json!(2);
    assert!(T::deserialize(&form).unwrap_err().to_string().contains("version is 2"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn everything_comes_back_as_it_was(
        first in strategies::ruleset(),
        second in strategies::ruleset(),
        grant in strategies::grant(),
        call in strategies::call(),
    ) {
        let rules = first.then(second);
        rules.iter().for_each(assert_round_trip);
        assert_round_trip(&rules);
        assert_round_trip(&grant);
        assert_round_trip(&call);
        let outcome = SessionBuilder::new(strategies::ROOT).rules(rules).build()?.gate_blocking(&call);
        assert_round_trip(outcome.decision());
        if let Some(ask) = outcome.ask() {
            assert_round_trip(ask);
            if !ask.grants.is_empty() {
                assert_round_trip(&ask.remember(Lifetime::Project, &[]));
            }
        }
    }
}

#[test]
fn the_first_version_still_opens() {
    #[derive(Deserialize)]
    struct Stored {
        rules: Ruleset,
        call: ToolCall,
        decision: Decision,
        grant: Grant,
        ask: Ask,
        answers: Vec<Answer>,
    }
    let stored: Stored = serde_json::from_str(&fixture("fixtures/v1/serde.json")).unwrap();
    let rule = Rule::new("bash", "rm *", Action::Deny).locked();
    assert_eq!(stored.rules, Ruleset::from_iter([rule.clone()]));
    assert_eq!(stored.call, ToolCall::shell("rm").in_folder("src"));
    assert_eq!(stored.decision.deciding().next().unwrap().rule(), Some(&rule));
    assert!(
        stored.grant.is_identical(&Grant::new("bash", "git add *").with_effects(EffectKind::Record.into()))
    );
    assert_eq!(stored.ask.subject, "make");
    assert_eq!(stored.answers, [Answer::Once, Answer::Deny(Some("not today".into()))]);
}
