//! Asks that were not answered, kept in the state folder so that `sayso approve` can grant a retry.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sayso_authority::ports::{AskRegister, PortError};
use sayso_authority::wire::WireGrant;
use sayso_authority::{Ask, Preview};
use sayso_domain::{Grant, Secrets, Target, surface};
use serde::{Deserialize, Serialize};

use crate::files::{VersionedFile, is_plain_name, modified_within, sweep, write_private};
use crate::trust::digest;

/// How long a kept ask or an unused approval lasts.
const DAY: Duration = Duration::from_secs(24 * 3600);

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    session: String,
    root: String,
    tool: String,
    subject: String,
    fingerprint: String,
    grants: Vec<WireGrant>,
}

/// An ask that can still be approved.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct KeptAsk {
    /// Its id.
    pub id: String,
    /// The session that raised it.
    pub session: String,
    /// That session's project root.
    pub root: String,
    /// The tool's name.
    pub tool: String,
    /// The command, path or name, with secrets masked.
    pub subject: String,
    /// What a lasting approval would record. If there are none, it can only be approved once.
    pub grants: Vec<Grant>,
    fingerprint: String,
}

/// The folders `asks` and `approvals` in the state folder.
#[derive(Debug, Clone)]
pub struct FileAsks {
    asks: PathBuf,
    approvals: PathBuf,
}

impl FileAsks {
    /// The register in the folder `state`.
    pub fn new(state: &Path) -> Self {
        Self { asks: state.join("asks"), approvals: state.join("approvals") }
    }

    fn file(&self, id: &str) -> VersionedFile {
        VersionedFile { path: self.asks.join(format!("{id}.json")) }
    }

    /// The asks of the last day, newest first.
    pub fn recent(&self) -> impl Iterator<Item = KeptAsk> {
        let mut files = sweep(&self.asks, DAY);
        files.sort_by(|a, b| b.cmp(a));
        files.into_iter().filter_map(|(_, path)| self.find(path.file_stem()?.to_str()?).ok()?)
    }

    /// The ask with this id, if it was raised in the last day.
    pub fn find(&self, id: &str) -> io::Result<Option<KeptAsk>> {
        let file = self.file(id);
        if !is_plain_name(id) || modified_within(&file.path, DAY).is_none() {
            return Ok(None);
        }
        let Stored { session, root, tool, subject, fingerprint, grants } = file.read()?;
        let grants = grants.into_iter().map(Grant::from).collect();
        Ok(is_plain_name(&fingerprint).then(|| KeptAsk {
            id: id.to_owned(),
            session,
            root,
            tool,
            subject,
            grants,
            fingerprint,
        }))
    }

    /// Lets the same call through once.
    pub fn approve_once(&self, ask: &KeptAsk) -> io::Result<()> {
        self.leave(&ask.fingerprint)
    }

    /// Withdraws every approval that has not been used, and says how many there were.
    pub fn revoke_approvals(&self) -> io::Result<usize> {
        let approvals = sweep(&self.approvals, DAY);
        approvals.iter().try_for_each(|(_, file)| fs_err::remove_file(file))?;
        Ok(approvals.len())
    }

    /// Keeps an answer for a later step of the same call, which a host will hook apart. `step` identifies it.
    pub fn pass_on(&self, step: &str) -> io::Result<()> {
        self.leave(&digest(step.as_bytes()))
    }

    /// Whether an answer was kept for `step`. It is used up.
    pub fn take_passed_on(&self, step: &str) -> bool {
        self.take(&digest(step.as_bytes()))
    }

    fn leave(&self, fingerprint: &str) -> io::Result<()> {
        sweep(&self.approvals, DAY);
        write_private(&self.approvals.join(fingerprint), b"")
    }

    fn take(&self, fingerprint: &str) -> bool {
        let approval = self.approvals.join(fingerprint);
        // Of two retries at once, only one can remove the file.
        modified_within(&approval, DAY).is_some() && std::fs::remove_file(approval).is_ok()
    }
}

impl AskRegister for FileAsks {
    fn keep(&self, ask: &Ask) -> Result<(), PortError> {
        // Ids are random, so this clears out old asks about once in sixteen.
        if ask.id.ends_with('0') {
            sweep(&self.asks, DAY);
        }
        let secrets = Secrets::default().and_in(&ask.subject);
        // A grant that holds a secret is no use masked, so such a call can only be approved once.
        let holds_secret = ask.grants.iter().any(|grant| secrets.mask_grant(grant) != *grant);
        let grants: &[Grant] = if holds_secret { &[] } else { &ask.grants };
        let stored = Stored {
            session: ask.requester.session.clone(),
            root: ask.requester.root.clone(),
            tool: ask.tool.clone(),
            subject: secrets.mask(&ask.subject).into_owned(),
            fingerprint: if ask.identity.is_empty() { shown_call(ask) } else { ask.identity.clone() },
            grants: grants.iter().map(WireGrant::from).collect(),
        };
        self.file(&ask.id).write(&stored).map_err(PortError::new)
    }

    fn take_approval(&self, ask: &Ask) -> bool {
        (is_plain_name(&ask.identity) && self.take(&ask.identity))
            || ((ask.identity.is_empty() || shows_whole_call(ask)) && self.take(&shown_call(ask)))
    }
}

/// Whether [`shown_call`] leaves out nothing that matters. It omits what an edit replaces, and a shell tool's
/// other arguments.
fn shows_whole_call(ask: &Ask) -> bool {
    if ask.is_command { ask.tool == surface::BASH } else { ask.tool != "edit" }
}

/// A digest of what a prompt shows. Release 0.1.0 names its approvals so, and they can still be used.
fn shown_call(ask: &Ask) -> String {
    let asking = ask.parts.iter().filter_map(|part| ask.accesses.get(part.access));
    let files: Vec<&str> =
        asking
            .filter_map(|access| {
                if let Target::Path(path) = &access.target { Some(path.resolved.as_str()) } else { None }
            })
            .collect();
    let content = match &ask.preview {
        Some(Preview::Change { after: text, .. } | Preview::Text(text)) => text.as_str(),
        _ => "",
    };
    let call =
        serde_json::json!([ask.requester.root, ask.requester.cwd, ask.tool, ask.subject, files, content]);
    digest(call.to_string().as_bytes())
}
