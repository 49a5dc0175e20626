//! A policy as a session uses it: its rules, its preferences, and what is wrong with it.

use std::time::Duration;

use sayso_domain::analysis::lost_refusals;
use sayso_domain::{Diagnostic, NoFiles, Policy};

/// A policy with everything else that its files say.
#[derive(Debug)]
#[non_exhaustive]
pub struct LoadedPolicy {
    /// What decides calls.
    pub policy: Policy,
    /// How asks are put and recorded.
    pub preferences: Preferences,
    /// What a person should know when prompted: invalid files, and trust that has lapsed.
    pub diagnostics: Vec<Diagnostic>,
    /// What the author of the embedding program should know. No prompt shows it.
    pub advice: Vec<Diagnostic>,
}

impl LoadedPolicy {
    /// A policy with the default preferences and no diagnostics.
    pub fn new(policy: Policy) -> Self {
        Self { policy, preferences: Preferences::default(), diagnostics: Vec::new(), advice: Vec::new() }
    }

    /// What the user should be told at the start: the diagnostics, and each refusal that does not hold.
    pub fn notices(&self) -> Vec<Diagnostic> {
        [self.diagnostics.clone(), self.advice.clone(), lost_refusals(&self.policy, &NoFiles)].concat()
    }
}

/// The settings that concern asking and logging rather than deciding.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Preferences {
    /// `authorizerChain`: the links that are asked before a person, in order.
    pub authorizer_chain: Vec<String>,
    /// `forwardingTimeoutMs`: how long a forwarded ask waits.
    pub forwarding_timeout: Duration,
    /// `promptTimeoutMs`: how long a prompt waits before it is refused.
    pub prompt_timeout: Option<Duration>,
    /// `permissionReviewLog`: whether the review log is written.
    pub review_log: bool,
    /// `logAllowed`: whether plain allows go into the review log too.
    pub log_allowed: bool,
    /// `reviewLogFieldMaxWidth`: the most characters of one field in the log.
    pub log_field_width: usize,
    /// `reviewLogMaxBytes`: the most that the log and its rotated parts hold together.
    pub log_max_bytes: u64,
    /// `doublePressToConfirm`: whether a dialog's key must be pressed twice.
    pub double_press: bool,
    /// `permissionDialogKeys`.
    pub dialog_keys: DialogKeys,
    /// `promptNotifications`: any of `bell`, `osc9` and `osc777`.
    pub notifications: Vec<String>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            authorizer_chain: Vec::new(),
            forwarding_timeout: Duration::from_secs(600),
            prompt_timeout: None,
            review_log: true,
            log_allowed: false,
            log_field_width: 1000,
            log_max_bytes: 128 << 20,
            double_press: true,
            dialog_keys: DialogKeys::default(),
            notifications: Vec::new(),
        }
    }
}

/// The keys that answer a terminal dialog.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct DialogKeys {
    /// Allows once.
    pub approve: char,
    /// Allows for the session.
    pub approve_session: char,
    /// Denies.
    pub deny: char,
    /// Denies, and asks for a reason.
    pub deny_with_reason: char,
}

impl Default for DialogKeys {
    fn default() -> Self {
        Self { approve: 'y', approve_session: 's', deny: 'n', deny_with_reason: 'r' }
    }
}
