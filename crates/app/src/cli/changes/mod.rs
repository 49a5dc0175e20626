//! `changes` and `undo`.

pub(super) mod list;
pub(super) mod undo;

use anyhow::{Context as _, Result};
use sayso_adapters_fs::changes::{ChangeStore, StoreError};
use sayso_adapters_ui::undo::Progress;
use sayso_domain::Policy;
use sayso_domain::changes::{Change, History};

use super::context::{Context, folders};
use super::output;
use crate::wiring::stores;

/// The changes of the project around the working folder.
struct Project {
    store: ChangeStore,
    history: History,
    /// The records that cannot be read, by number.
    damaged: Vec<(u64, StoreError)>,
}

impl Project {
    /// `None` if nothing was ever recorded there.
    fn open(context: &Context, policy: &Policy) -> Result<Option<Self>> {
        let Some(store) = stores::changes_around(&context.cwd()?, &folders()?) else { return Ok(None) };
        let progress = Progress::start("Looking at the project");
        let refreshed = store.refresh(policy);
        drop(progress);
        if let Err(error) = refreshed {
            let error = sayso_domain::printable(&error.to_string()).into_owned();
            output::note(&format!("sayso: warning: the latest call may be missing: {error}\n"));
        }
        let (history, damaged) = store.history()?;
        Ok(Some(Self { store, history, damaged }))
    }

    fn change(&self, id: &str) -> Result<&Change> {
        let number = id.parse().ok();
        if let Some((_, error)) = self.damaged.iter().find(|(damaged, _)| Some(*damaged) == number) {
            anyhow::bail!("{error}");
        }
        number.and_then(|number| self.history.get(number)).with_context(|| unknown(id))
    }
}

fn unknown(id: &str) -> String {
    format!("this project has no change `{id}`; `sayso changes` lists them")
}

fn is_of_session(change: &Change, context: &Context) -> bool {
    context.session.as_ref().is_none_or(|session| change.call().is_some_and(|call| call.session == *session))
}

/// Why there is nothing to show, and what to do about it.
fn nothing_recorded(policy: &Policy) -> &'static str {
    match policy.settings().keeps_changes() {
        true => "No call has changed anything in this project.\n",
        false => "Undo is off, so nothing is recorded. To turn it on, add \"undo\": true to your policy.\n",
    }
}
