//! Records a person's answer to a kept ask, for its retry to find.

use anyhow::{Context as _, Result, ensure};
use futures_lite::future::block_on;
use sayso_adapters_fs::{Folders, KeptAsk};
use sayso_authority::ports::GrantStore;
use sayso_authority::{Answer, Lifetime, Owner, Remember};

use crate::cli::grants::describe_owner;
use crate::hook::PASSING_SESSION;
use crate::wiring::stores;

pub(super) fn check_can_last(kept: &KeptAsk, lifetime: Lifetime) -> Result<()> {
    let is_for_session = matches!(lifetime, Lifetime::Session | Lifetime::WholeSession);
    ensure!(
        !(is_for_session && kept.session.starts_with(PASSING_SESSION)),
        "that call had no --session, so approve it once, or for the project"
    );
    ensure!(
        !kept.shown().lifetimes().is_empty(),
        "that call can only be approved once: it changes the policy, a locked rule asks about it, \
         or a policy file is invalid"
    );
    Ok(())
}

/// Returns what to tell the person.
pub(in crate::cli) fn record(folders: &Folders, kept: &KeptAsk, answer: &Answer) -> Result<Vec<String>> {
    let asks = stores::asks(folders);
    match answer {
        Answer::Once => {
            asks.approve_once(kept)?;
            Ok(vec![format!("Approved once, in {}: {} {}", kept.root, kept.tool, kept.subject)])
        }
        Answer::Remember(remember) => grant(folders, kept, remember),
        _ => {
            asks.dismiss(kept)?;
            Ok(Vec::new())
        }
    }
}

fn grant(folders: &Folders, kept: &KeptAsk, remember: &Remember) -> Result<Vec<String>> {
    let Remember { lifetime, grants, .. } = remember;
    check_can_last(kept, *lifetime)?;
    let asks = stores::asks(folders);
    let owner = Owner::for_lifetime(*lifetime, &kept.session, &kept.root);
    let are_withheld = kept.grants.is_empty() && *grants == kept.shown().grants;
    let when = if are_withheld {
        asks.approve_for(kept, *lifetime)?;
        ", once the call is made again"
    } else {
        // The inbox calls this inside its executor, and only this `block_on` may be nested.
        block_on(stores::grants(folders).save(&owner, grants)).context("the grant was not saved")?;
        let is_settled = |other: &KeptAsk| {
            Owner::applying(Some(&other.session), &other.root).contains(&owner)
                && !other.grants.is_empty()
                && other.grants.iter().all(|needed| grants.iter().any(|given| given.is_identical(needed)))
        };
        asks.dismiss_where(|other| other.is_same_call(kept) || is_settled(other))?;
        ""
    };
    Ok(grants.iter().map(|grant| format!("Granted {grant} {}{when}.", describe_owner(&owner))).collect())
}
