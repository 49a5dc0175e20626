//! Which ask a host's own prompt shows about each call, so that the call's end finds it without a search.

use std::io;
use std::path::PathBuf;

use sayso_authority::CallKey;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::DAY;
use crate::files::{VersionedFile, digest, sweep};

#[derive(Default, Serialize, Deserialize)]
struct Note {
    ask: Option<String>,
}

#[derive(Debug, Clone)]
pub(super) struct Shown {
    pub folder: PathBuf,
}

impl Shown {
    fn file(&self, call: &CallKey) -> VersionedFile {
        VersionedFile {
            path: self.folder.join(digest(json!([call.session, call.call]).to_string().as_bytes())),
        }
    }

    pub(super) fn note(&self, call: &CallKey, ask_id: &str) -> io::Result<()> {
        // Hosts say nothing of most refusals, so notes are left over. Ids are random, so one in sixteen tidies.
        if ask_id.ends_with('0') {
            sweep(&self.folder, DAY);
        }
        self.file(call).write(&Note { ask: Some(ask_id.to_owned()) })
    }

    pub(super) fn take(&self, call: &CallKey) -> Option<String> {
        let file = self.file(call);
        let ask_id = file.read::<Note>().ok()?.ask?;
        std::fs::remove_file(file.path).ok().map(|()| ask_id)
    }
}
