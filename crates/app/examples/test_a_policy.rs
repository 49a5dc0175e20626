//! Tests a policy with the strategies of the `proptest` feature. In a project, each block is a `#[test]`.
//!
//! Run it with `cargo run -p sayso --example test_a_policy --features proptest`.

use proptest::prelude::*;
use sayso::{Action, BuildError, SessionBuilder, strategies};

const POLICY: &str = r#"{
  "permission": {
    "*": "allow",
    "path": { "*.env": "deny" },
    "path_write": { "migrations/*": "ask" },
    "bash": { "terraform destroy *": "deny" }
  }
}"#;

fn main() -> Result<(), BuildError> {
    let builder = SessionBuilder::new(strategies::ROOT).home("/home/me").policy(POLICY);
    let session = builder.clone().build()?;
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };

    // However it is written, the command is refused.
    proptest!(config.clone(), |(call in strategies::call_running("terraform destroy -auto-approve"))| {
        prop_assert_eq!(session.check(&call).action(), Action::Deny);
    });

    // No tool reads the secrets, and none changes a migration unseen.
    proptest!(config.clone(), |(read in strategies::call_reading("prod.env"))| {
        prop_assert_eq!(session.check(&read).action(), Action::Deny);
    });
    proptest!(config.clone(), |(write in strategies::call_writing("migrations/1.sql"))| {
        prop_assert_ne!(session.check(&write).action(), Action::Allow);
    });

    // Whatever a subagent's own rules say, it can do no more than its parent.
    proptest!(config, |(rules in strategies::ruleset(), call in strategies::call())| {
        let subagent = builder.clone().restrict(rules).build()?;
        prop_assert!(subagent.check(&call).action() >= session.check(&call).action());
    });
    Ok(())
}
