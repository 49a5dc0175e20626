//! `gate` for a client that confines commands, and `explainFailure`.

use std::cell::OnceCell;

use sayso_adapters_fs::Folders;
use sayso_authority::Session;
use sayso_domain::ToolCall;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::confinement::{self, Gated, Sandbox, plan_json, wrapping};

/// What a client says about confining, beside the call.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Offer {
    confines: bool,
    omit_plan: bool,
}

#[derive(Deserialize)]
pub(super) struct Ended {
    output: String,
    #[serde(default)]
    failed: bool,
}

/// A session's sandbox, which is tried when a call first needs it.
#[derive(Default)]
pub(super) struct LazySandbox {
    tried: OnceCell<Option<Sandbox>>,
}

impl LazySandbox {
    /// The sandbox, if the client, the policy and the kernel all allow one.
    pub(super) fn for_call(&self, offer: Offer, session: &Session) -> Option<Sandbox> {
        if !offer.confines || !confinement::is_switched_on(&session.service().policy().policy) {
            return None;
        }
        self.tried.get_or_init(|| Sandbox::new(session, std::env::current_exe().ok()?).ok()).clone()
    }
}

/// The field `confinement` of a reply to `gate`, which is null unless the command must run confined.
pub(super) fn terms(gated: &Gated, offer: Offer) -> Value {
    let Some((launcher, command)) = gated.launcher().zip(gated.text()) else { return Value::Null };
    if !gated.outcome().is_allowed() {
        return Value::Null;
    }
    let plan = if offer.omit_plan { None } else { gated.plan().map(plan_json) };
    json!({
        "launcher": launcher.words().collect::<Vec<_>>(),
        "command": wrapping::by_restart(command, &launcher),
        "plan": plan,
    })
}

pub(super) fn explain_failure(
    session: &Session,
    call: ToolCall,
    ended: &Ended,
    folders: Option<&Folders>,
) -> Value {
    json!({ "note": confinement::explain_call(call, &ended.output, ended.failed, session, folders) })
}
