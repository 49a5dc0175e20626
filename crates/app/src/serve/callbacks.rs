//! The ports that the client fills: its prompt, links, extractors, formatters and list of tools.

use std::collections::HashSet;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use sayso_authority::ports::{PortError, Prompter, ToolRegistry};
use sayso_authority::{
    Answer, Ask, Authorizer, Decider, InputFormatter, Lifetime, PathExtractor, Preferences, Ruling,
};
use sayso_domain::printable;
use serde::Deserialize;
use serde_json::{Value, json};

use super::peer::Peer;
use super::shapes;

/// The client's side of one session.
#[derive(Clone)]
pub(super) struct Client {
    pub peer: Arc<Peer>,
    pub session: String,
}

impl Client {
    pub(super) fn warn(&self, message: &str) {
        self.peer.notify("warning", json!({ "session": self.session, "message": printable(message) }));
    }
}

#[derive(Deserialize)]
struct Chosen {
    answer: String,
    reason: Option<String>,
    patterns: Option<Vec<String>>,
}

fn label(lifetime: Lifetime, ask: &Ask) -> &'static str {
    match lifetime {
        Lifetime::Session if ask.is_forwarded() => "Yes, for this subagent",
        Lifetime::Session => "Yes, for this session",
        Lifetime::WholeSession => "Yes, for the whole session",
        Lifetime::Project => "Yes, always in this project",
        _ => "Yes, always and everywhere",
    }
}

#[async_trait]
impl Prompter for Client {
    async fn prompt(&self, ask: &Ask, _preferences: &Preferences) -> Result<Answer, PortError> {
        let lifetimes = ask.lifetimes();
        let choices: Vec<Value> = std::iter::once(("once", "Yes"))
            .chain(lifetimes.iter().map(|&lifetime| (lifetime.as_str(), label(lifetime, ask))))
            .chain([("deny", "No")])
            .map(|(answer, label)| json!({ "answer": answer, "label": label }))
            .collect();
        let params = json!({ "session": self.session, "ask": shapes::ask(ask), "choices": choices });
        let Chosen { answer, reason, patterns } = self.peer.request("prompt", params).await?;
        let lifetime = match (answer.as_str(), Lifetime::from_word(&answer)) {
            ("once", _) => return Ok(Answer::Once),
            ("deny", _) => return Ok(Answer::Deny(reason)),
            (_, Some(lifetime)) if lifetimes.contains(&lifetime) => lifetime,
            _ => return Err(PortError::new(format!("`{answer}` is not one of the prompt's choices"))),
        };
        match patterns {
            Some(patterns) if patterns.len() != ask.grants.len() || patterns.contains(&String::new()) => {
                Err(PortError::new("`patterns` needs one pattern for each of the ask's grants"))
            }
            patterns => Ok(ask.remember(lifetime, &patterns.unwrap_or_default())),
        }
    }
}

/// A link, extractor or formatter that the client has registered under `name`.
pub(super) struct Registered {
    pub client: Client,
    pub name: String,
}

impl Registered {
    fn params(&self, field: &str, value: Value) -> Value {
        json!({ "session": self.client.session, "name": self.name, field: value })
    }
}

#[async_trait]
impl Authorizer for Registered {
    async fn authorize(&self, ask: &Ask) -> Ruling {
        match self.client.peer.request::<Value>("link", self.params("ask", shapes::ask(ask))).await {
            Ok(reply) if reply["verdict"] == "allow" => Ruling::allow(),
            Ok(reply) if reply["verdict"] == "deny" => {
                Ruling::deny_by(Decider::Link(self.name.clone()), reply["reason"].as_str().map(str::to_owned))
            }
            Ok(_) => Ruling::Defer,
            Err(error) => {
                self.client.warn(&format!("the link `{}` failed, so it defers: {error}", self.name));
                Ruling::Defer
            }
        }
    }
}

#[async_trait]
impl PathExtractor for Registered {
    async fn paths(&self, input: &Value) -> Result<Vec<String>, PortError> {
        #[derive(Deserialize)]
        struct Extracted {
            paths: Vec<String>,
        }
        let reply: Extracted =
            self.client.peer.request("extract", self.params("input", input.clone())).await?;
        Ok(reply.paths)
    }
}

#[async_trait]
impl InputFormatter for Registered {
    async fn format(&self, input: &Value) -> Option<String> {
        let reply: Value =
            self.client.peer.request("format", self.params("input", input.clone())).await.ok()?;
        reply["text"].as_str().map(str::to_owned)
    }
}

/// The client's tools, as it last described them.
#[derive(Default)]
pub(super) struct Tools {
    active: Mutex<Vec<String>>,
    unregistered: Mutex<HashSet<String>>,
}

impl Tools {
    pub(super) fn set_registered(&self, tool: &str, registered: bool) {
        let mut unregistered = self.unregistered.lock();
        if registered {
            unregistered.remove(tool);
        } else {
            unregistered.insert(tool.to_owned());
        }
    }
}

impl ToolRegistry for Tools {
    fn is_registered(&self, tool: &str) -> bool {
        !self.unregistered.lock().contains(tool)
    }

    fn active(&self) -> Vec<String> {
        self.active.lock().clone()
    }

    fn set_active(&self, tools: Vec<String>) {
        *self.active.lock() = tools;
    }
}
