//! What is said to a keeper, and what it answers.

use serde::{Deserialize, Serialize};

use crate::sandbox::RunRequest;
use crate::sandbox::layout::Layout;

/// The first message on a connection.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(in crate::sandbox) enum Request {
    /// The answer is what the kernel enforces.
    Greet,
    /// The answer is what runs.
    List,
    /// The answer is what ran.
    Stop,
    /// The answer is the way into the session's namespaces, and [`Orders`] follow. The caller hands over its cell
    /// and waits for a go-ahead. When the program has ended it says so, and gets an [`Ending`].
    Run(RunRequest),
    /// The call of this name is not confined, is about to run, and may change these protected paths.
    BeforeOutside { call: String, paths: Vec<String> },
    /// It has run.
    AfterOutside { call: String },
}

/// The answer, or the words of a refusal.
pub(super) type Reply<T> = Result<T, String>;

#[derive(Serialize, Deserialize)]
pub(in crate::sandbox) struct Orders {
    pub layout: Layout,
}

#[derive(Serialize, Deserialize)]
pub(in crate::sandbox) struct Ending {
    /// What was refused or put back, for the model to read.
    pub notes: Vec<String>,
    /// Whether the call must fail, whatever the program says.
    pub fails: bool,
}
