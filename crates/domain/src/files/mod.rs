//! Paths: from what a call says to the file that would really be opened.

mod copies;
mod credentials;
mod dotenv;
mod generated;
mod git;
mod git_question;
mod glob;
mod guarded;
mod guards;
mod linked;
mod locate;
mod probe;
mod resolver;

pub(crate) use dotenv::is_dotenv;
pub(crate) use generated::{BUILD_OUTPUT, DEPENDENCIES};
pub use git::GitFolders;
pub use git_question::{GitFiles, GitQuestion, NoGitAnswer};
pub(crate) use glob::expand_glob;
pub(crate) use guards::Guards;
pub(crate) use linked::NamedFolder;
pub(crate) use locate::{Usage, is_stream, locate};
#[cfg(feature = "mocks")]
pub use probe::MockPathProbe;
pub use probe::{Entry, Kind, Listed, NoFiles, PathProbe};
pub(crate) use resolver::{Resolved, Resolver};
