//! `check --batch`: one answer for each line, in order.

use std::io::{BufWriter, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use sayso_adapters_fs::files::path_text;
use sayso_adapters_fs::policy::PolicyOptions;
use sayso_adapters_fs::{FsProbe, Lines, parse_call};
use sayso_authority::Owner;
use sayso_authority::ports::{GrantQuery, GrantStore};
use sayso_domain::{Decision, Grant};

use super::context::Context;
use super::output;
use crate::json;
use crate::wiring::stores;

pub(super) fn run(context: &Context, with_findings: bool, confines: bool) -> Result<ExitCode> {
    let (loader, agent) = (context.loader()?, context.agent.as_deref());
    let (mut loaded, mut grants) = (loader.load(agent), Vec::new());
    output::report(&loaded.diagnostics);
    let mut lines = Lines::new(std::io::stdin().lock());
    let mut answers = BufWriter::with_capacity(64 << 10, std::io::stdout().lock());
    loop {
        // A caller may be waiting for the answers so far, and may edit the policy before its next line.
        let waits = !lines.has_line_ready();
        if waits {
            answers.flush()?;
        }
        let Some(line) = lines.next_line()? else { break };
        if waits {
            let current = loader.load(agent);
            if !Arc::ptr_eq(&current, &loaded) {
                output::report(&current.diagnostics);
            }
            (loaded, grants) = (current, saved_grants(context, loader.options()));
        }
        if line.as_ref().is_ok_and(|text| text.trim().is_empty()) {
            continue;
        }
        let decision = match line.and_then(|text| parse_call(&text)) {
            Ok(call) if confines => loaded.policy.decide_confined(&call, &FsProbe, &grants),
            Ok(call) => loaded.policy.decide(&call, &FsProbe, &grants),
            Err(why) => Decision::refusal(why),
        };
        match decision.error() {
            _ if with_findings => writeln!(answers, "{}", json::decision(&decision))?,
            Some(error) => {
                writeln!(answers, "{}", serde_json::json!({ "decision": "deny", "error": error }))?
            }
            None => writeln!(answers, "{{\"decision\":\"{}\"}}", decision.action())?,
        }
    }
    answers.flush()?;
    Ok(ExitCode::SUCCESS)
}

/// A store that cannot be read grants nothing.
fn saved_grants(context: &Context, options: &PolicyOptions) -> Vec<Grant> {
    let Some(folders) = &options.folders else { return Vec::new() };
    let owners = Owner::applying(context.session.as_deref(), &path_text(&options.root));
    let store = stores::grants(folders);
    owners.iter().flat_map(|owner| store.grants(GrantQuery::all_of(owner)).unwrap_or_default()).collect()
}
