//! Asks git for the names of files, before the call that would print them is allowed.
//!
//! This runs outside any sandbox, so git is kept from starting anything that a repository's settings name. No
//! question compares the working tree's content, which would run the repository's filters.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use sayso_domain::{GitFiles, GitQuestion, NoGitAnswer};

/// A hook that takes longer is felt, and an unanswered question only leaves the call to the host.
const PATIENCE: Duration = Duration::from_secs(3);
const LONGEST_ANSWER: u64 = 64 << 20;
const SYSTEM_FOLDERS: [&str; 3] = ["/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"];

const SETTINGS: [&str; 5] = [
    "core.fsmonitor=false",
    "diff.relative=false",
    "log.showRoot=true",
    "log.showSignature=false",
    "log.diffMerges=separate",
];
/// With these, git fetches no missing object and writes nothing.
const VARIABLES: [(&str, &str); 3] =
    [("GIT_ALLOW_PROTOCOL", ""), ("GIT_NO_LAZY_FETCH", "1"), ("GIT_OPTIONAL_LOCKS", "0")];
const NAMES_ONLY: [&str; 5] =
    ["--name-only", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules"];

pub(crate) fn ask(folder: &str, question: &GitQuestion) -> Result<Vec<String>, NoGitAnswer> {
    let mut git = Command::new(installed_git(Path::new(folder)).ok_or(NoGitAnswer::Unknown)?);
    git.arg("--no-pager").args(["-C", folder]).envs(VARIABLES);
    git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    match question.files {
        GitFiles::Tracked => git.args(["ls-files", "--full-name"]),
        GitFiles::Untracked => git.args(["ls-files", "--full-name", "--others", "--exclude-standard"]),
        GitFiles::Staged => git.args(["diff", "--cached"]).args(NAMES_ONLY),
        GitFiles::Compared => git.arg("diff").args(NAMES_ONLY),
        GitFiles::Committed => git.args(["log", "--format=", "--no-notes", "-m"]).args(NAMES_ONLY),
    };
    git.arg("-z").args(&question.revisions).arg("--").args(&question.pathspecs);
    let is_listing = matches!(question.files, GitFiles::Tracked | GitFiles::Untracked);
    git.args((is_listing && question.pathspecs.is_empty()).then_some(":/"));

    let output = output_of(&mut git)?;
    let names = output.split(|byte| *byte == 0).filter(|name| !name.is_empty());
    let mut names: Vec<String> = names.map(|name| String::from_utf8_lossy(name).into_owned()).collect();
    names.sort_unstable();
    names.dedup();
    Ok(names)
}

/// The search path may start with a folder that the agent writes to, so the system's own git comes first.
fn installed_git(folder: &Path) -> Option<PathBuf> {
    let top = folder.ancestors().find(|above| above.join(".git").exists()).unwrap_or(folder);
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let others = std::env::split_paths(&search_path).filter(|it| it.is_absolute() && !it.starts_with(top));
    let name = format!("git{}", std::env::consts::EXE_SUFFIX);
    SYSTEM_FOLDERS
        .map(PathBuf::from)
        .into_iter()
        .chain(others)
        .map(|it| it.join(&name))
        .find(|it| it.is_file())
}

fn output_of(git: &mut Command) -> Result<Vec<u8>, NoGitAnswer> {
    git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = git.spawn().map_err(|_| NoGitAnswer::Unknown)?;
    let stdout = child.stdout.take().ok_or(NoGitAnswer::Unknown)?;
    let (sender, receiver) = mpsc::channel();
    let reader = std::thread::Builder::new().spawn(move || {
        let mut output = Vec::new();
        let length = stdout.take(LONGEST_ANSWER).read_to_end(&mut output);
        sender.send(length.is_ok_and(|length| (length as u64) < LONGEST_ANSWER).then_some(output)).ok();
    });
    let output = reader.ok().and_then(|_| receiver.recv_timeout(PATIENCE).ok()).flatten();
    if output.is_none() {
        child.kill().ok();
    }
    match (child.wait(), output) {
        (Ok(status), Some(output)) if status.success() => Ok(output),
        (Ok(_), Some(_)) => Err(NoGitAnswer::Refused),
        _ => Err(NoGitAnswer::Unknown),
    }
}
