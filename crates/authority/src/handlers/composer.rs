//! Turns a decision that asks into an [`Ask`].

use std::collections::HashMap;
use std::sync::Arc;

use sayso_domain::{Decision, Target, ToolCall};
use serde_json::Value;

use crate::case::Case;
use crate::extensions::Extensions;
use crate::ports::{Branches, Clock, FileText, IdSource};
use crate::vocabulary::{Ask, AskingPart, Preview, Requester, identity};

/// Gathers all that a prompt will show.
pub(crate) struct AskComposer {
    pub(crate) ids: Arc<dyn IdSource>,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) files: Arc<dyn FileText>,
    pub(crate) branches: Option<Arc<dyn Branches>>,
    pub(crate) extensions: Arc<Extensions>,
}

impl AskComposer {
    pub(super) async fn compose(&self, case: &Case, calls: &[ToolCall]) -> Ask {
        let Case { loaded, requester, .. } = case;
        let decision = case.decision();
        let call = &calls[0];
        let mut accesses = decision.accesses().to_vec();
        let indices: HashMap<usize, usize> =
            accesses.iter().enumerate().map(|(at, access)| (Arc::as_ptr(access).addr(), at)).collect();
        let mut parts = Vec::new();
        for finding in decision.deciding() {
            // Judging can raise a part of its own, which a parent must judge too.
            let access = indices.get(&Arc::as_ptr(&finding.access).addr()).copied().unwrap_or_else(|| {
                accesses.push(Arc::clone(&finding.access));
                accesses.len() - 1
            });
            parts.push(AskingPart {
                access,
                surface: finding.surface.clone(),
                subject: finding.access.subject().into_owned(),
                span: finding.access.span,
                pattern: finding.rule().map(|rule| rule.pattern.clone()),
                reason: finding.rule().and_then(|rule| rule.reason.clone()),
                explanation: finding.explanation(),
            });
        }
        let command = loaded.policy.command_of(call);
        let mut subjects: Vec<&str> = parts.iter().map(|part| part.subject.as_str()).collect();
        subjects.dedup();
        let branch = self.branches.as_ref().and_then(|branches| branches.branch(&requester.cwd));
        let person_only = case.is_person_only();
        Ask {
            id: self.ids.next_id(),
            identity: identity::of_calls(calls, requester, decision.accesses()),
            created_at: self.clock.now(),
            requester: Requester { branch, ..requester.clone() },
            tool: call.tool.clone(),
            subject: command.map_or_else(|| subjects.join(", "), str::to_owned),
            is_command: command.is_some(),
            grants: if person_only { Vec::new() } else { loaded.policy.suggest_grants(decision) },
            person_only,
            preview: if command.is_some() { None } else { self.preview(call, decision).await },
            notes: loaded.diagnostics.iter().map(ToString::to_string).collect(),
            parts,
            accesses,
            ..Ask::default()
        }
    }

    async fn preview(&self, call: &ToolCall, decision: &Decision) -> Option<Preview> {
        if let Some(formatter) = self.extensions.formatter(&call.tool)
            && let Some(text) = formatter.format(&call.input).await
        {
            return Some(Preview::Text(text));
        }
        let edits = call
            .input
            .get("edits")
            .and_then(Value::as_array)
            .map_or(std::slice::from_ref(&call.input), Vec::as_slice);
        let side = |field: &str| {
            edits
                .iter()
                .filter_map(|edit| Some(format!("{}\n", edit.get(field)?.as_str()?)))
                .collect::<Vec<_>>()
                .join("⋮\n")
        };
        let path = decision.accesses().iter().find_map(|access| {
            if let Target::Path(path) = &access.target { Some(&path.resolved) } else { None }
        });
        match (call.tool.as_str(), call.text("content"), call.text("patch")) {
            ("write", Some(content), _) => Some(Preview::Change {
                before: path.and_then(|path| self.files.text(path)).unwrap_or_default(),
                after: content.to_owned(),
            }),
            ("write" | "edit", _, Some(patch)) => Some(Preview::Text(patch.to_owned())),
            ("edit", ..) if !side("newText").is_empty() => {
                Some(Preview::Change { before: side("oldText"), after: side("newText") })
            }
            ("read" | "ls" | "skill", ..) => None,
            _ => call
                .input
                .as_object()
                .is_none_or(|input| !input.is_empty())
                .then(|| Preview::Text(format!("{:#}", call.input))),
        }
    }
}
