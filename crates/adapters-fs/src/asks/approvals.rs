//! Approvals that wait for a retry: one file each, which only one process can take.

use std::io;
use std::path::PathBuf;

use sayso_authority::{Ask, Lifetime, Preview};
use sayso_domain::{Target, surface};
use serde::{Deserialize, Serialize};

use super::DAY;
use crate::files::{VersionedFile, is_plain_name, modified_within, sweep, write_private};
use crate::trust::digest;

/// An empty file approves once. This also has the retry save its own grants.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Approval {
    #[serde(rename = "for")]
    lifetime: String,
}

impl Approval {
    pub(super) fn lifetime(&self) -> Option<Lifetime> {
        Lifetime::from_word(&self.lifetime)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Approvals {
    pub folder: PathBuf,
}

impl Approvals {
    pub(super) fn leave(&self, fingerprint: &str, lifetime: Option<Lifetime>) -> io::Result<()> {
        sweep(&self.folder, DAY);
        let path = self.folder.join(fingerprint);
        match lifetime {
            Some(lifetime) => {
                VersionedFile { path }.write(&Approval { lifetime: lifetime.as_str().to_owned() })
            }
            None => write_private(&path, b""),
        }
    }

    pub(super) fn take(&self, fingerprint: &str) -> Option<Approval> {
        if !is_plain_name(fingerprint) {
            return None;
        }
        let file = VersionedFile { path: self.folder.join(fingerprint) };
        modified_within(&file.path, DAY)?;
        let approval = file.read().unwrap_or_default();
        // Of two retries at once, only one can remove the file.
        std::fs::remove_file(file.path).ok()?;
        Some(approval)
    }

    pub(super) fn take_for(&self, ask: &Ask) -> Option<Approval> {
        let approval = self.take(&ask.identity);
        if approval.is_none() && (ask.identity.is_empty() || shows_whole_call(ask)) {
            return self.take(&shown_call(ask));
        }
        approval
    }

    pub(super) fn revoke(&self) -> io::Result<usize> {
        let approvals = sweep(&self.folder, DAY);
        approvals.iter().try_for_each(|(_, file)| fs_err::remove_file(file))?;
        Ok(approvals.len())
    }
}

/// The name under which a retry of `ask` looks for its approval.
pub(super) fn fingerprint(ask: &Ask) -> String {
    if ask.identity.is_empty() { shown_call(ask) } else { ask.identity.clone() }
}

/// Whether [`shown_call`] leaves out nothing that matters. It omits what an edit replaces, and a shell tool's
/// other arguments.
fn shows_whole_call(ask: &Ask) -> bool {
    if ask.is_command { ask.tool == surface::BASH } else { ask.tool != "edit" }
}

/// A digest of what a prompt shows. Release 0.1.0 names its approvals so, and they can still be used.
fn shown_call(ask: &Ask) -> String {
    let asking = ask.parts.iter().filter_map(|part| ask.accesses.get(part.access));
    let files: Vec<&str> = asking
        .filter_map(|access| match &access.target {
            Target::Path(path) => Some(path.resolved.as_str()),
            _ => None,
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
