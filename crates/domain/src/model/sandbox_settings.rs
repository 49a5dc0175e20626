//! The setting `sandbox`.

/// Whether calls are confined, and how the default plan is adjusted. The lists of all scopes add up.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SandboxSettings {
    /// `enabled`: a caller that can confine a call does so.
    pub enabled: Option<bool>,
    /// `read`: more files and folders that a confined program can read.
    pub read: Vec<String>,
    /// `write`: more files and folders that it can read and write.
    pub write: Vec<String>,
    /// `except`: patterns of the commands that need credentials or a daemon, and so cannot run confined.
    pub except: Vec<String>,
    /// `keepVariables`: patterns of the variables that keep their real values, in dotenv files too.
    pub keep_variables: Vec<String>,
    /// `dropVariables`: patterns of more variables to remove.
    pub drop_variables: Vec<String>,
    /// `publish`: the well-known ports that open on the machine's loopback when a confined program listens.
    pub publish: Vec<u16>,
    /// `gpu`: confined programs can use the graphics cards.
    pub gpu: Option<bool>,
}

impl SandboxSettings {
    /// Whether confinement is switched on.
    pub fn is_enabled(&self) -> bool {
        self.enabled == Some(true)
    }

    pub(crate) fn overlay(&mut self, later: &Self) {
        self.enabled = later.enabled.or(self.enabled);
        self.gpu = later.gpu.or(self.gpu);
        self.publish.extend_from_slice(&later.publish);
        self.read.extend_from_slice(&later.read);
        self.write.extend_from_slice(&later.write);
        self.except.extend_from_slice(&later.except);
        self.keep_variables.extend_from_slice(&later.keep_variables);
        self.drop_variables.extend_from_slice(&later.drop_variables);
    }
}
