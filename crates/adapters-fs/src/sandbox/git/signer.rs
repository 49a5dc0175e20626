//! Signs commits and tags with the user's key, which stays outside.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::Carrier;
use super::shim::Outcome;
use super::user::{outcome_of, run_to_end};

impl Carrier {
    /// The keeper picks the program and its arguments. `key` is the one that git has asked GnuPG for.
    pub(super) fn sign(&self, key: Option<&str>, text: &[u8]) -> Result<Outcome, String> {
        if !is_commit_or_tag(text) {
            return Err("the sandbox has only commits and tags signed".to_owned());
        }
        let Some(asked) = key else { return self.sign_with_ssh(text) };
        let key = self.user().setting("user.signingkey").unwrap_or(asked);
        if key != asked || key.starts_with('-') {
            return Err("the sandbox signs only with the key that `user.signingKey` names".to_owned());
        }
        run_to_end(self.gnupg()?.args(["--status-fd=2", "-bsau", key]), text).map(outcome_of)
    }

    /// The user's public keys and trust are among GnuPG's own files, which are outside too.
    pub(super) fn verify(&self, signature: &[u8], text: &[u8]) -> Result<Outcome, String> {
        let workshop = Workshop::new()?;
        let file = workshop.write("signature", signature)?;
        let mut gnupg = self.gnupg()?;
        gnupg.args(["--keyid-format=long", "--status-fd=1", "--no-auto-key-retrieve", "--verify"]);
        run_to_end(gnupg.arg(file).arg("-"), text).map(outcome_of)
    }

    fn gnupg(&self) -> Result<Command, String> {
        match self.user().setting("gpg.format") {
            Some("x509") => self.program(&["gpg.x509.program"], "gpgsm"),
            _ => self.program(&["gpg.openpgp.program", "gpg.program"], "gpg"),
        }
    }

    fn program(&self, keys: &[&str], usual: &str) -> Result<Command, String> {
        let user = self.user();
        let program = keys.iter().find_map(|key| user.setting(key)).unwrap_or(usual);
        user.check_command(program, &|path| self.is_writable(path))?;
        Ok(user.programs.command(&user.path(program).to_string_lossy()))
    }

    fn sign_with_ssh(&self, text: &[u8]) -> Result<Outcome, String> {
        let key =
            self.user().setting("user.signingkey").ok_or("set `user.signingKey` to sign in the sandbox")?;
        let workshop = Workshop::new()?;
        let mut keygen = self.program(&["gpg.ssh.program"], "ssh-keygen")?;
        keygen.args(["-Y", "sign", "-n", "git", "-f"]);
        match key.strip_prefix("key::").or(key.starts_with("ssh-").then_some(key)) {
            Some(public) => keygen.arg(workshop.write("key", public.as_bytes())?).arg("-U"),
            None => keygen.arg(self.user().path(key)),
        };
        let file = workshop.write("text", text)?;
        let mut done = run_to_end(keygen.arg(&file), b"")?;
        done.stdout = std::fs::read(file.with_extension("sig")).unwrap_or_default();
        Ok(outcome_of(done))
    }
}

/// A signature on anything else could log in somewhere, or vouch for a release.
fn is_commit_or_tag(text: &[u8]) -> bool {
    let head: Vec<&[u8]> = text.split(|byte| *byte == b'\n').take_while(|line| !line.is_empty()).collect();
    let has = |field: &str| head.iter().any(|line| line.starts_with(field.as_bytes()));
    (text.starts_with(b"tree ") && has("committer ")) || (text.starts_with(b"object ") && has("tagger "))
}

/// A folder that no confined program can see, as it can `/tmp`.
struct Workshop(TempDir);

impl Workshop {
    fn new() -> Result<Self, String> {
        tempfile::tempdir_in("/dev/shm").map(Self).map_err(|error| format!("cannot sign: {error}"))
    }

    fn write(&self, name: &str, content: &[u8]) -> Result<PathBuf, String> {
        let file = self.0.path().join(name);
        fs_err::write(&file, content).map(|()| file).map_err(|error| error.to_string())
    }
}
