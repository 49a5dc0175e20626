//! What an inline script may do.

/// Something that a script does besides printing.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum ScriptAction<'a> {
    Reads(&'a str),
    Writes(&'a str),
    /// With the command, unless it cannot be known before it runs.
    Runs(Option<&'a str>),
    /// Text that looks like a command, in a script that is not parsed.
    MayRun(&'a str),
    /// It writes a file whose name it computes.
    WritesComputed,
    /// Something that could not be followed, which may write anywhere.
    Unknown,
}
