//! `test`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use sayso_adapters_fs::FsProbe;
use sayso_adapters_fs::policy::{PolicyLoader, read_expectations};
use sayso_adapters_ui::reports::render_test_failure;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::output;
use crate::json;

#[derive(Args)]
pub(in crate::cli) struct Arguments {
    /// The expected decisions [default: the project's .sayso/tests.json]
    file: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    context: Context,
}

pub(in crate::cli) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut options = arguments.context.policy_options()?;
    // The results must not depend on the folder that the tests are run from.
    options.cwd.clone_from(&options.root);
    let tests =
        read_expectations(&arguments.file.clone().unwrap_or_else(|| options.root.join(".sayso/tests.json")))?;
    let (loader, palette) = (PolicyLoader::new(options), output::palette(&std::io::stdout()));

    let (mut results, mut failures, mut untrusted) = (Vec::new(), Vec::new(), false);
    let mut policies = std::collections::HashMap::new();
    for test in &tests {
        let agent = test.agent.as_deref().or(arguments.context.agent.as_deref());
        let loaded = match policies.entry(agent) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(new) => {
                let loaded = loader.load(agent);
                super::require_valid(&loaded)?;
                new.insert(loaded)
            }
        };
        let decision = loaded.policy.decide(&test.call, &FsProbe, &[]);
        // A malformed call is denied, which must not pass for a rule that denies.
        if let Some(error) = decision.error() {
            anyhow::bail!("{}: {error}", test.source);
        }
        let passed = decision.action() == test.expected;
        if !passed {
            untrusted |= loaded.policy.scopes().iter().any(|scope| !scope.trusted);
            let (name, command) = (test.name.as_deref(), loaded.policy.command_of(&test.call));
            failures.push(render_test_failure(
                &test.source,
                name,
                test.expected,
                command,
                &decision,
                palette,
            ));
        }
        results.push(json!({
            "name": test.name,
            "line": test.source.line,
            "call": super::call_json(&test.call),
            "expected": test.expected.as_str(),
            "passed": passed,
            "actual": json::decision(&decision),
        }));
    }

    let (passed, failed) = (tests.len() - failures.len(), failures.len());
    if arguments.json {
        output::print_json(&json!({ "passed": passed, "failed": failed, "tests": results }))?;
    } else {
        output::print(&format!("{}{passed} passed, {failed} failed.\n", failures.concat()))?;
    }
    if untrusted {
        output::note(
            "The project's policy is not trusted, so it can only tighten. \
             Pass --trust-project to test it in full.\n",
        );
    }
    Ok(ExitCode::from(u8::from(failed > 0)))
}
