//! Where a shell looks for programs, and where a confined program could have left one.

/// It is empty until a policy is [given the variables](crate::Policy::with_variables).
#[derive(Debug, Clone, Default)]
pub(crate) struct SearchPath {
    /// The entries of `PATH`, which may be relative or empty.
    pub folders: Vec<String>,
    /// The absolute paths that confined programs can write.
    pub writable: Vec<String>,
}
