//! What makes a retry the same call.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use hmac_sha256::Hash as Sha256;
use sayso_domain::{Access, Target, ToolCall};
use serde_json::Value;

use super::Requester;

/// A digest of all that the calls say and would touch. Nothing that is only shown, such as a preview, counts.
pub(crate) fn of_calls(calls: &[ToolCall], requester: &Requester, accesses: &[Arc<Access>]) -> String {
    let mut digest = Sha256Hasher::default();
    (&requester.root, &requester.cwd, accesses, calls.len()).hash(&mut digest);
    for call in calls {
        (&call.tool, &call.cwd, &call.paths, &call.mcp_name, &call.host_name).hash(&mut digest);
        hash_json(&call.input, &mut digest);
    }
    hex::encode(digest.0.finalize())
}

/// A digest of the files that the file tools among `accesses` use, as a step of the host's call `call_id`.
///
/// Codex hooks a patch inside a command twice: with the command, and then alone. Both have this digest.
pub(crate) fn of_step(session: &str, call_id: &str, accesses: &[Arc<Access>]) -> Option<String> {
    let files = accesses.iter().filter_map(|access| match &access.target {
        Target::Path(path) => Some((path.tool.as_ref()?, &path.resolved)),
        _ => None,
    });
    let files = Some(files.collect::<Vec<_>>()).filter(|files| !files.is_empty())?;
    let mut digest = Sha256Hasher::default();
    (session, call_id, files).hash(&mut digest);
    Some(hex::encode(digest.0.finalize()))
}

/// A model may give a retry's arguments in another order, so keys are sorted.
fn hash_json(value: &Value, digest: &mut Sha256Hasher) {
    std::mem::discriminant(value).hash(digest);
    match value {
        Value::Array(items) => {
            items.len().hash(digest);
            items.iter().for_each(|item| hash_json(item, digest));
        }
        Value::Object(fields) => {
            let mut fields: Vec<(&String, &Value)> = fields.iter().collect();
            fields.sort_unstable_by_key(|(name, _)| *name);
            fields.len().hash(digest);
            for (name, field) in fields {
                name.hash(digest);
                hash_json(field, digest);
            }
        }
        Value::String(text) => text.hash(digest),
        scalar => scalar.to_string().hash(digest),
    }
}

/// Feeds derived `Hash` implementations to SHA-256, so that a field added to an access is never left out.
#[derive(Default)]
struct Sha256Hasher(Sha256);

impl Hasher for Sha256Hasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.finalize().first_chunk().copied().map_or(0, u64::from_le_bytes)
    }
}
