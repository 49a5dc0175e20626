//! A `mockall` mock of each port that a [`SessionBuilder`](crate::SessionBuilder) or a session takes.

pub use sayso_authority::ports::{
    MockAskRegister, MockAuthorizer, MockClock, MockGrantStore, MockInputFormatter, MockObserver,
    MockPathExtractor, MockPolicySource, MockPrompter, MockReply, MockReviewLog, MockSnapshots,
    MockToolRegistry, MockTransport,
};
pub use sayso_domain::MockPathProbe;
