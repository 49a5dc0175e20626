//! The authorizers that every session is built from.

mod local;
mod parent;

use async_trait::async_trait;

pub use local::LocalUserAuthorizer;
pub use parent::ParentAuthorizer;

use crate::ports::Authorizer;
use crate::vocabulary::{Ask, Ruling};

/// The last resort. It refuses as "no one to ask", never as the user's denial.
#[derive(Debug, Clone)]
pub struct DenyingAuthorizer {
    cause: String,
}

impl DenyingAuthorizer {
    /// Refuses, and gives `cause`.
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into() }
    }
}

#[async_trait]
impl Authorizer for DenyingAuthorizer {
    async fn authorize(&self, _ask: &Ask) -> Ruling {
        Ruling::Unavailable(self.cause.clone())
    }
}
