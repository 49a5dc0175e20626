//! What is worked out about a command before it meets any rule.

use super::spelling::Spellings;
use crate::model::access::CommandAccess;
use crate::model::assessment::Assessment;
use crate::programs::Assessor;

/// What is worked out about a command once, whichever rules it meets.
pub(super) struct CommandFacts<'a> {
    pub spellings: Spellings<'a>,
    pub assessment: Assessment,
}

impl<'a> CommandFacts<'a> {
    pub(super) fn new(command: &'a CommandAccess, assessor: Assessor<'a>) -> Self {
        let spellings = Spellings::new(command, assessor.workspace.platform);
        Self { assessment: assessor.assess(command, spellings.invocation()), spellings }
    }
}
