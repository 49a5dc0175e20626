//! A throwaway machine: `home/`, `home/project/` and `outside/`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub(crate) const SAYSO: &str = env!("CARGO_BIN_EXE_sayso");
pub(crate) const POLICY: &str = "home/.config/sayso/config.json";

pub(crate) struct Scratch {
    pub root: PathBuf,
    _folder: tempfile::TempDir,
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    pub(crate) fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Scratch {
    pub(crate) fn new() -> Self {
        Self::inside(tempfile::tempdir().unwrap())
    }

    /// For a policy that allows the temporary folders, as the presets do.
    pub(crate) fn outside_temporary_folders() -> Self {
        let is_temporary = |folder: &PathBuf| folder.starts_with("/tmp") || folder.starts_with("/var/tmp");
        let made = [env!("CARGO_TARGET_TMPDIR"), "/dev/shm"]
            .iter()
            .filter_map(|folder| std::fs::canonicalize(folder).ok())
            .filter(|folder| !is_temporary(folder))
            .find_map(|folder| tempfile::tempdir_in(folder).ok());
        Self::inside(made.expect("a target folder outside the temporary folders"))
    }

    fn inside(folder: tempfile::TempDir) -> Self {
        let root = folder.path().canonicalize().unwrap();
        for path in ["home/project", "outside"] {
            std::fs::create_dir_all(root.join(path)).unwrap();
        }
        Self { root, _folder: folder }
    }

    pub(crate) fn with_policy(policy: &str) -> Self {
        let scratch = Self::new();
        scratch.write(POLICY, policy);
        scratch
    }

    pub(crate) fn project(&self) -> PathBuf {
        self.root.join("home/project")
    }

    /// The absolute form of `path`, with its folder made.
    pub(crate) fn place(&self, path: &str) -> PathBuf {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.place(path);
        std::fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub(crate) fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .env_clear()
            .env("HOME", self.root.join("home"))
            .env("PATH", "/usr/bin:/bin")
            .current_dir(self.project());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn sayso(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(SAYSO);
        command.args(arguments);
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Ran {
        finish(&mut self.sayso(arguments), "")
    }

    pub(crate) fn run_with_input(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Ran {
        finish(&mut self.sayso(arguments), input)
    }

    /// The verdict of `sayso check` on each command.
    pub(crate) fn verdicts(&self, flags: &[&str], commands: &[&str]) -> Vec<String> {
        let line =
            |command| format!("{}\n", serde_json::json!({ "tool": "bash", "input": { "command": command } }));
        let ran = self.run_with_input(
            &[&["check", "--batch"], flags].concat(),
            commands.iter().map(line).collect::<String>(),
        );
        assert_eq!(ran.code, 0, "{ran:?}");
        ran.json_lines().iter().map(|answer| answer["decision"].as_str().unwrap().to_owned()).collect()
    }
}

pub(crate) fn finish(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = command.spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    let output = std::thread::scope(|scope| {
        // A program that exits without reading its input is not this helper's failure.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran {
        code: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

/// The text of a file under `tests/`.
pub(crate) fn fixture(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").join(path)).unwrap()
}
