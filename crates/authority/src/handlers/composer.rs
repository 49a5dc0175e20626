//! Turns a decision that asks into an [`Ask`].

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use sayso_domain::access::PathAccess;
use sayso_domain::{Decision, Target, ToolCall};
use serde_json::Value;

use crate::case::Case;
use crate::extensions::Extensions;
use crate::ports::{Branches, Clock, FileText, IdSource};
use crate::vocabulary::{Ask, AskingPart, Preview, Requester, identity};

/// Gathers all that a prompt will show.
#[derive(Clone)]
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
        let opaque = calls.iter().find(|call| self.extensions.is_opaque(call, &loaded.policy));
        let mut grants = if person_only { Vec::new() } else { loaded.policy.suggest_grants(decision) };
        let mut notes: Vec<String> = loaded.diagnostics.iter().map(ToString::to_string).collect();
        // A grant for such a tool would cover whatever its next arguments make it do.
        if let Some(opaque) = opaque.filter(|call| grants.iter().any(|grant| grant.surface == call.tool)) {
            grants.clear();
            notes.push(format!(
                "sayso cannot read the arguments of `{:.100}`, so each call asks",
                opaque.tool
            ));
        }
        if call.has_read_only_hint {
            notes.push("its server says that this tool only reads, which sayso cannot check".to_owned());
        }
        Ask {
            call_id: call.id.clone(),
            id: self.ids.next_id(),
            identity: identity::of_calls(calls, requester, decision.accesses()),
            created_at: whole_millis(self.clock.now()),
            requester: Requester { branch, ..requester.clone() },
            tool: call.tool.clone(),
            subject: command.map_or_else(|| subjects.join(", "), str::to_owned),
            is_command: command.is_some(),
            grants,
            person_only,
            preview: if command.is_some() { None } else { self.preview_all(calls, decision).await },
            notes,
            parts,
            accesses,
            ..Ask::default()
        }
    }

    /// The first call's preview or, if several calls change files, all of those changes, each under its path.
    async fn preview_all(&self, calls: &[ToolCall], decision: &Decision) -> Option<Preview> {
        let first = self.preview(&calls[0], decision).await;
        if calls.len() == 1 || calls[0].text("patch").is_some() {
            return first;
        }
        let (mut all_before, mut all_after) = (String::new(), String::new());
        for call in calls {
            if let Some(Preview::Change { before, after }) = self.preview(call, decision).await {
                // The two headings differ, so that a diff shows them however far the next change is.
                let path = call.text("path").unwrap_or_default();
                all_before += &format!("-- {path}\n{}\n", before.trim_end_matches('\n'));
                all_after += &format!("++ {path}\n{}\n", after.trim_end_matches('\n'));
            }
        }
        if all_after.is_empty() {
            first
        } else {
            Some(Preview::Change { before: all_before, after: all_after })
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
        let files = || {
            decision.accesses().iter().filter_map(|access| match &access.target {
                Target::Path(file) => Some(file),
                _ => None,
            })
        };
        let named = call.text("path").map(|path| path.trim_start_matches("./"));
        let is_named = |file: &&PathAccess| {
            file.relative
                .iter()
                .chain(&file.written)
                .chain([&file.resolved])
                .any(|it| Some(it.as_str()) == named)
        };
        let is_only_file =
            files().all(|file| files().next().is_some_and(|first| first.resolved == file.resolved));
        let path =
            files().find(is_named).or(files().next().filter(|_| is_only_file)).map(|file| &file.resolved);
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

/// The wire form keeps no finer time, and an ask must equal itself after the journey.
fn whole_millis(time: Duration) -> Duration {
    Duration::new(time.as_secs(), time.subsec_millis() * 1_000_000)
}
