//! A link in the chain, which answers some asks before a person is troubled.
#![allow(clippy::print_stdout, reason = "an example shows its results")]

use std::sync::Arc;

use sayso::{Ask, Authorizer, Resolution, Ruling, SessionBuilder, ToolCall};

struct DryRuns;

#[sayso::async_trait]
impl Authorizer for DryRuns {
    async fn authorize(&self, ask: &Ask) -> Ruling {
        // Every part is checked, since one command can hold several.
        match ask.parts.iter().all(|part| part.subject == "cargo publish --dry-run") {
            true => Ruling::allow(),
            false if ask.subject.contains("publish") => Ruling::deny("use --dry-run"),
            false => Ruling::Defer,
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Registering gives a link no authority: the policy has to name it.
    let session = SessionBuilder::new(".").policy(r#"{ "authorizerChain": ["dry-runs"] }"#).build()?;
    session.service().register_link("dry-runs", Arc::new(DryRuns))?;

    let expected = [
        ("cargo publish --dry-run", Resolution::LinkAllowed),
        ("cargo publish", Resolution::LinkDenied),
        ("make", Resolution::Unavailable),
    ];
    for (command, resolution) in expected {
        let outcome = session.gate_blocking(&ToolCall::shell(command));
        println!("{command}: {}", outcome.reason());
        assert_eq!(outcome.resolution(), resolution);
    }
    Ok(())
}
