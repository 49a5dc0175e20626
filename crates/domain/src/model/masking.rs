//! Masked copies of a call and of what is made from it. They are for reading, never for judging.

use std::collections::HashMap;
use std::sync::Arc;

use super::access::{Access, Target};
use super::assessment::Host;
use super::call::ToolCall;
use super::decision::{Basis, Decision};
use super::grant::Grant;
use super::needs::Needs;
use crate::text::secrets::{Secrets, masked_json};

impl Secrets {
    /// The secrets in the arguments of `call`.
    pub fn in_call(call: &ToolCall) -> Self {
        Self::in_json(&call.input)
    }

    /// `call` with its secrets masked.
    pub fn mask_call(&self, call: &ToolCall) -> ToolCall {
        let mut masked = call.clone();
        masked.input = masked_json(&call.input, false);
        self.mask_each(&mut masked.paths);
        masked
    }

    /// `grant` with its secrets masked.
    pub fn mask_grant(&self, grant: &Grant) -> Grant {
        let mut masked = grant.clone();
        self.mask_each([&mut masked.pattern]);
        masked
    }

    /// `access` with its secrets masked. It has no span, since the command's length changes.
    pub fn mask_access(&self, access: &Access) -> Access {
        let mut masked = access.clone();
        masked.span = None;
        match &mut masked.target {
            Target::Command(command) => {
                self.mask_each(command.hazards.iter_mut().chain(&mut command.assignments));
                // The program's name stays, or `TOKEN=rm rm x` would hide what runs.
                let names_program = command.words.first().is_some_and(|word| self.contains(&word.value));
                for word in command.words.iter_mut().skip(usize::from(names_program)) {
                    self.mask_each([&mut word.written, &mut word.value]);
                    self.mask_each(word.absolute.iter_mut().chain(&mut word.relative));
                }
            }
            Target::Path(path) => {
                self.mask_each(path.written.iter_mut().chain(&mut path.relative).chain([&mut path.resolved]));
                self.mask_each(path.computed_by.iter_mut().chain(&mut path.checkout));
            }
            Target::Named(named) => self.mask_each(&mut named.names),
            Target::Unreadable { text, why } => self.mask_each([text, why]),
            Target::Refused { why } => self.mask_each([why]),
        }
        masked
    }

    /// `decision` with the secrets masked in its accesses and in the grants that it names.
    pub fn mask_decision(&self, decision: &Decision) -> Decision {
        // A finding shares its access with the decision, and the copies must too.
        let mut copies: HashMap<*const Access, Arc<Access>> = HashMap::new();
        let mut mask = |access: &mut Arc<Access>| {
            let copy = copies.entry(Arc::as_ptr(access));
            *access = Arc::clone(copy.or_insert_with(|| Arc::new(self.mask_access(access))));
        };
        let mut accesses = decision.accesses().to_vec();
        let mut findings = decision.findings().to_vec();
        accesses.iter_mut().for_each(&mut mask);
        for finding in &mut findings {
            mask(&mut finding.access);
            if let Basis::Grant(grant) = &mut finding.basis {
                *grant = self.mask_grant(grant);
            }
        }
        let mut assessments = decision.assessments().to_vec();
        for host in assessments.iter_mut().flat_map(|assessment| &mut assessment.hosts) {
            if let Host::Known { name, .. } = host {
                self.mask_each([name]);
            }
        }
        let masked = Decision::new(accesses, assessments, findings);
        let Some(mut needs) = decision.confinement().cloned() else { return masked };
        let Needs { read, write, approved_read, approved_write, approved_hosts, .. } = &mut needs;
        self.mask_each([read, write, approved_read, approved_write, approved_hosts].into_iter().flatten());
        masked.confined(needs)
    }

    fn mask_each<'a>(&self, texts: impl IntoIterator<Item = &'a mut String>) {
        for text in texts {
            *text = self.mask(text).into_owned();
        }
    }
}
