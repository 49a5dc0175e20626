//! Mocks of the two-sided mailbox.

use futures::stream::BoxStream;
use mockall::mock;

use super::{Inbox, Outbox};
use crate::ports::PortError;
use crate::{Ask, Ruling};

mock! {
    /// A mock [`Outbox`].
    #[derive(Debug)]
    pub Outbox {}
    impl Outbox for Outbox {
        fn is_served(&self, address: &str) -> bool;
        fn post(&self, address: &str, ask: &Ask) -> Result<BoxStream<'static, ()>, PortError>;
        fn collect(&self, address: &str, id: &str) -> Result<Option<Ruling>, PortError>;
        fn retract(&self, address: &str, id: &str);
    }
}

mock! {
    /// A mock [`Inbox`].
    #[derive(Debug)]
    pub Inbox {}
    impl Inbox for Inbox {
        fn open(&self, address: &str) -> Result<BoxStream<'static, ()>, PortError>;
        fn close(&self, address: &str);
        fn waiting(&self, address: &str) -> Vec<String>;
        fn claim(&self, address: &str, id: &str) -> Result<Option<Ask>, PortError>;
        fn is_wanted(&self, address: &str, id: &str) -> bool;
        fn answer(&self, address: &str, id: &str, ruling: &Ruling) -> Result<(), PortError>;
        fn release(&self, address: &str, id: &str);
    }
}
