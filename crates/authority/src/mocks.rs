//! Mocks of the ports that have provided methods. Those keep their defaults, so one expectation is enough.

use std::sync::Arc;

use async_trait::async_trait;
use futures::future::BoxFuture;
use futures::stream::BoxStream;
use mockall::mock;
use sayso_domain::Grant;

use crate::ports::{AskRegister, GrantStore, Observer, PolicySource, PortError, Prompter, ReviewLog};
use crate::{
    Answer, ApprovalRequester, Ask, Authorizer, Event, InboxProcessor, LoadedPolicy, Owner, Preferences,
    Ruling,
};

mock! {
    /// A mock [`PolicySource`].
    #[derive(Debug)]
    pub PolicySource {}
    impl PolicySource for PolicySource {
        fn current(&self, agent: Option<String>) -> Arc<LoadedPolicy>;
    }
}

mock! {
    /// A mock [`GrantStore`].
    #[derive(Debug)]
    pub GrantStore {}
    impl GrantStore for GrantStore {
        fn grants(&self, owners: &[Owner]) -> Result<Vec<Grant>, PortError>;
        fn save(&self, owner: &Owner, grants: &[Grant]) -> Result<(), PortError>;
        fn clear(&self, owner: &Owner) -> Result<(), PortError>;
    }
}

mock! {
    /// A mock [`AskRegister`].
    #[derive(Debug)]
    pub AskRegister {}
    impl AskRegister for AskRegister {
        fn keep(&self, ask: &Ask) -> Result<(), PortError>;
        fn take_approval(&self, ask: &Ask) -> bool;
    }
}

mock! {
    /// A mock [`Observer`].
    #[derive(Debug)]
    pub Observer {}
    impl Observer for Observer {
        #[allow(clippy::needless_lifetimes, reason = "mockall needs the name")]
        fn observe<'a>(&self, event: &Event<'a>);
    }
}

mock! {
    /// A mock [`ReviewLog`].
    pub ReviewLog {}
    impl ReviewLog for ReviewLog {
        #[allow(clippy::needless_lifetimes, reason = "mockall needs the name")]
        fn record<'a>(&self, session: &str, event: &Event<'a>, field_width: usize) -> Result<(), PortError>;
    }
}

mock! {
    /// A mock [`Authorizer`].
    #[derive(Debug)]
    pub Authorizer {}
    #[async_trait]
    impl Authorizer for Authorizer {
        async fn authorize(&self, ask: &Ask) -> Ruling;
    }
}

mock! {
    /// A mock [`ApprovalRequester`].
    #[derive(Debug)]
    pub ApprovalRequester {}
    #[async_trait]
    impl ApprovalRequester for ApprovalRequester {
        async fn request(&self, ask: &Ask) -> Ruling;
    }
}

mock! {
    /// A mock [`InboxProcessor`].
    #[derive(Debug)]
    pub InboxProcessor {}
    impl InboxProcessor for InboxProcessor {
        fn open(&self) -> Result<BoxStream<'static, ()>, PortError>;
        fn drain(&self) -> Vec<BoxFuture<'static, ()>>;
        fn close(&self);
    }
}

mock! {
    /// The expectations behind [`MockPrompter`].
    #[derive(Debug)]
    pub StrictPrompter {}
    #[async_trait]
    impl Prompter for StrictPrompter {
        async fn prompt(&self, ask: &Ask, preferences: &Preferences) -> Result<Answer, PortError>;
        fn warn(&self, message: &str);
        fn shows_many(&self) -> bool;
    }
}

use __mock_MockStrictPrompter_Prompter::{__prompt, __shows_many, __warn};

/// A mock [`Prompter`]. `warn` and `shows_many` keep their defaults until they are given an expectation.
#[derive(Debug, Default)]
pub struct MockPrompter {
    strict: MockStrictPrompter,
    expects_warn: bool,
    expects_shows_many: bool,
}

impl MockPrompter {
    /// A mock with no expectations.
    pub fn new() -> Self {
        Self::default()
    }

    /// Expects a call of `prompt`.
    pub fn expect_prompt(&mut self) -> &mut __prompt::Expectation {
        self.strict.expect_prompt()
    }

    /// Expects a call of `warn`.
    pub fn expect_warn(&mut self) -> &mut __warn::Expectation {
        self.expects_warn = true;
        self.strict.expect_warn()
    }

    /// Expects a call of `shows_many`.
    pub fn expect_shows_many(&mut self) -> &mut __shows_many::Expectation {
        self.expects_shows_many = true;
        self.strict.expect_shows_many()
    }

    /// Checks that the expectations so far are met, and clears them.
    pub fn checkpoint(&mut self) {
        std::mem::take(self).strict.checkpoint();
    }
}

#[async_trait]
impl Prompter for MockPrompter {
    async fn prompt(&self, ask: &Ask, preferences: &Preferences) -> Result<Answer, PortError> {
        self.strict.prompt(ask, preferences).await
    }

    fn warn(&self, message: &str) {
        if self.expects_warn {
            self.strict.warn(message);
        }
    }

    fn shows_many(&self) -> bool {
        self.expects_shows_many && self.strict.shows_many()
    }
}
