//! The client, as something to write to and to make requests of.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use futures::channel::oneshot;
use parking_lot::Mutex;
use sayso_authority::ports::PortError;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::message::Failure;

#[derive(Default)]
pub(super) struct Peer {
    last_id: AtomicU64,
    waiting: Mutex<HashMap<u64, oneshot::Sender<Result<Value, String>>>>,
    write_error: Mutex<Option<io::Error>>,
}

/// Tells the client when a request's future is dropped before its response has come.
struct Outstanding<'a> {
    peer: &'a Peer,
    id: u64,
}

impl Drop for Outstanding<'_> {
    fn drop(&mut self) {
        if self.peer.waiting.lock().remove(&self.id).is_some() {
            self.peer.notify("cancel", json!({ "id": self.id }));
        }
    }
}

impl Peer {
    pub(super) fn respond(&self, id: Option<Value>, result: Result<Value, Failure>) {
        let Some(id) = id else { return };
        self.write(&match result {
            Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
            Err(Failure { code, message }) => {
                json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": message } })
            }
        });
    }

    pub(super) fn notify(&self, method: &str, params: Value) {
        self.write(&json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    pub(super) async fn request<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
    ) -> Result<T, PortError> {
        let (id, (sender, response)) = (self.last_id.fetch_add(1, Ordering::Relaxed) + 1, oneshot::channel());
        self.waiting.lock().insert(id, sender);
        let _outstanding = Outstanding { peer: self, id };
        self.write(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        let result = response.await.map_err(PortError::new)?.map_err(PortError::new)?;
        serde_json::from_value(result)
            .map_err(|error| PortError::new(format!("the reply to `{method}` cannot be read: {error}")))
    }

    /// Takes a response. One to a request that was cancelled is dropped.
    pub(super) fn settle(&self, id: &Value, result: Result<Value, String>) {
        if let Some(sender) = id.as_u64().and_then(|id| self.waiting.lock().remove(&id)) {
            let _ = sender.send(result);
        }
    }

    pub(super) fn take_write_error(&self) -> Option<io::Error> {
        self.write_error.lock().take()
    }

    fn write(&self, message: &Value) {
        // Some line readers also split at these, which JSON leaves bare.
        let line = format!("{message}\n").replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029");
        let mut stdout = io::stdout().lock();
        if let Err(error) = stdout.write_all(line.as_bytes()).and_then(|()| stdout.flush()) {
            *self.write_error.lock() = Some(error);
        }
    }
}
