//! Mocks of the ports that have optional methods.
//!
//! `automock` would need an expectation for each of those too. Here they keep their defaults, so one is enough.

use std::sync::Arc;

use async_trait::async_trait;
use mockall::mock;
use sayso_domain::Grant;

use super::{AskRegister, GrantQuery, GrantStore, PolicySource, PortError, Prompter, ReviewLog, Unanswered};
use crate::vocabulary::{Answer, Ask, Event, LoadedPolicy, Owner, Preferences};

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
    #[async_trait]
    impl GrantStore for GrantStore {
        fn grants<'a>(&self, query: GrantQuery<'a>) -> Result<Vec<Grant>, PortError>;
        async fn save(&self, owner: &Owner, grants: &[Grant]) -> Result<(), PortError>;
        async fn clear(&self, owner: &Owner) -> Result<(), PortError>;
    }
}

mock! {
    /// A mock [`AskRegister`].
    #[derive(Debug)]
    pub AskRegister {}
    impl AskRegister for AskRegister {
        fn keep<'a>(&self, unanswered: Unanswered<'a>) -> Result<(), PortError>;
        fn take_approval(&self, ask: &Ask) -> bool;
    }
}

mock! {
    /// A mock [`ReviewLog`].
    #[derive(Debug)]
    pub ReviewLog {}
    impl ReviewLog for ReviewLog {
        fn record<'a>(
            &self,
            session: &str,
            event: &Event<'a>,
            preferences: &Preferences,
        ) -> Result<(), PortError>;
    }
}

mock! {
    /// A mock [`Prompter`].
    #[derive(Debug)]
    pub Prompter {}
    #[async_trait]
    impl Prompter for Prompter {
        async fn prompt(&self, ask: &Ask, preferences: &Preferences) -> Result<Answer, PortError>;
    }
}
