//! How far a project's policy file is believed.

/// How many trusted versions of one file are remembered.
const MOST_VERSIONS: usize = 64;

/// Pi asks about trust only if a project holds one of these, and otherwise calls it trusted unasked.
const PI_ASKS_ABOUT: [&str; 9] = [
    ".pi/settings.json",
    ".pi/mcp.json",
    ".pi/extensions",
    ".pi/skills",
    ".pi/prompts",
    ".pi/themes",
    ".pi/SYSTEM.md",
    ".pi/APPEND_SYSTEM.md",
    ".agents/skills",
];

/// How far a policy file is believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trust {
    /// It is the user's own, or they have trusted it as it is.
    Trusted,
    /// It can only tighten.
    Untrusted,
    /// It was trusted, and has changed since.
    Lapsed,
}

/// The digests of the versions of one file that a person has trusted, oldest first.
///
/// Each stays trusted, so that switching between branches or worktrees needs no new review.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TrustedVersions {
    digests: Vec<String>,
}

impl TrustedVersions {
    /// How far the version with this digest is believed.
    pub fn trust_in(&self, digest: &str) -> Trust {
        if self.digests.iter().any(|known| known == digest) {
            Trust::Trusted
        } else if self.digests.is_empty() {
            Trust::Untrusted
        } else {
            Trust::Lapsed
        }
    }

    /// Trusts one more version, as the newest.
    pub fn accept(&mut self, digest: String) {
        self.digests.retain(|known| *known != digest);
        self.digests.push(digest);
        self.digests.drain(..self.digests.len().saturating_sub(MOST_VERSIONS));
    }

    /// The digests, oldest first.
    pub fn digests(&self) -> &[String] {
        &self.digests
    }
}

impl FromIterator<String> for TrustedVersions {
    fn from_iter<I: IntoIterator<Item = String>>(digests: I) -> Self {
        Self { digests: digests.into_iter().collect() }
    }
}

/// Whether Pi's trust in a project reaches `file`: only Pi's own files, and only if Pi asked a person.
///
/// `file` and the names given to `project_holds` are relative to the project root.
pub fn pi_vouches_for(file: &str, project_holds: impl FnMut(&str) -> bool) -> bool {
    file.starts_with(".pi/") && PI_ASKS_ABOUT.into_iter().any(project_holds)
}
