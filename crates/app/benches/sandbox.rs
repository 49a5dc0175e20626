//! Measures `sayso run`, and a whole call with its hooks, in turns with bubblewrap and Codex's sandbox.
#![allow(clippy::print_stdout, reason = "a benchmark shows its results")]

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::{Value, json};

const BUBBLEWRAP: &str =
    "bwrap --ro-bind / / --dev /dev --proc /proc --bind . . --unshare-all --die-with-parent --";
/// Codex's counterpart of our plan: the project is writable, and no `.env` file in it can be read.
const CODEX_CONFIG: &str = r#"
default_permissions = "measured"
[permissions.measured]
extends = ":workspace"
[permissions.measured.filesystem.":workspace_roots"]
"**/*.env" = "deny"
"#;

/// The first snapshot is made in the background, and is no part of a call.
const FIRST_SNAPSHOT: Duration = Duration::from_secs(5);

#[derive(Parser)]
struct Arguments {
    /// The codex binary
    #[arg(long)]
    codex: Option<PathBuf>,
    /// The sayso binary
    #[arg(long, default_value = env!("CARGO_BIN_EXE_sayso"))]
    sayso: PathBuf,
    /// How many files the large project holds. With 0, it and the build are left out
    #[arg(long, default_value_t = 200_000)]
    files: usize,
    /// How often each start-up is timed. Slower things are timed less often
    #[arg(long, default_value_t = 101)]
    rounds: usize,
    /// Passed by `cargo bench`. Without it, as under `cargo test`, nothing is measured
    #[arg(long)]
    bench: bool,
}

/// A name, and the work that is timed under it.
type Way<'a> = (&'a str, Box<dyn Fn() -> Result<()> + 'a>);

/// A home folder with a repository in it, outside the temporary folders.
struct Machine {
    home: tempfile::TempDir,
}

impl Machine {
    fn new() -> Result<Self> {
        let machine = Self { home: tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))? };
        machine
            .write(".config/sayso/config.json", r#"{ "extends": ["preset:standard"], "sandbox": true }"#)?;
        machine.write(".codex/config.toml", CODEX_CONFIG)?;
        machine.write("project/.env", "KEY=value")?;
        machine.write("project/write.sh", "date +%N >> notes.txt")?;
        machine.run(&words("git init -q"))?;
        Ok(machine)
    }

    fn write(&self, path: &str, content: &str) -> Result<()> {
        let path = self.home.path().join(path);
        path.parent().map(std::fs::create_dir_all).transpose()?;
        Ok(std::fs::write(path, content)?)
    }

    /// The first `own` files are the project's own, and each folder holds ten.
    fn add_files(&self, count: usize, own: usize) -> Result<()> {
        for number in 0..count {
            let top = if number < own { "src" } else { "node_modules" };
            let path = format!("project/{top}/p{}/m{}/f{number}.js", number / 100, number / 10);
            self.write(&path, &number.to_string())?;
        }
        Ok(())
    }

    fn project(&self) -> PathBuf {
        self.home.path().join("project")
    }

    fn command(&self, words: &[OsString]) -> Command {
        let toolchain = Path::new(env!("CARGO")).parent().unwrap_or(Path::new("/usr/bin"));
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(self.project()).stdin(Stdio::null()).stdout(Stdio::null());
        command
            .env_clear()
            .env("HOME", self.home.path())
            .env("CLAUDE_PROJECT_DIR", self.project())
            .env("PATH", format!("{}:/usr/bin:/bin", toolchain.display()));
        command
    }

    fn run(&self, words: &[OsString]) -> Result<()> {
        let status = self.command(words).status()?;
        ensure!(status.success(), "{words:?} ended with {status}");
        Ok(())
    }

    /// The way of running `program` under `launcher`.
    fn way<'a>(&'a self, name: &'a str, launcher: &[OsString], program: &[OsString]) -> Way<'a> {
        let words = [launcher, program].concat();
        (name, Box::new(move || self.run(&words)))
    }

    /// What Claude Code's hook answers to `event`.
    fn hook(&self, sayso: &Path, event: &str, command: &str) -> Result<Vec<u8>> {
        let payload = json!({
            "hook_event_name": event,
            "session_id": "s",
            "permission_mode": "default",
            "tool_use_id": "t",
            "cwd": self.project(),
            "tool_name": "Bash",
            "tool_input": { "command": command },
            "tool_response": { "stdout": "", "stderr": "" },
        });
        let mut hook = self.command(&launcher(sayso, "hook claude")?);
        let mut hook = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        hook.stdin.take().context("no pipe")?.write_all(payload.to_string().as_bytes())?;
        let output = hook.wait_with_output()?;
        ensure!(output.status.success(), "the hook failed");
        Ok(output.stdout)
    }

    /// Both hooks and the confined run, as Claude Code makes them.
    fn whole_call(&self, sayso: &Path, command: &str) -> Result<()> {
        let reply: Value = serde_json::from_slice(&self.hook(sayso, "PreToolUse", command)?)?;
        let reply = &reply["hookSpecificOutput"];
        ensure!(reply["permissionDecision"] == "allow", "not allowed: {reply}");
        let confined = reply["updatedInput"]["command"].as_str().context("not confined")?;
        self.run(&in_bash(confined))?;
        self.hook(sayso, "PostToolUse", confined).map(drop)
    }
}

/// Prints the median of each way, and how the first compares.
fn compare(title: &str, ways: &[Way<'_>], rounds: usize) -> Result<()> {
    let mut times = vec![Vec::new(); ways.len()];
    for _ in 0..rounds {
        for ((_, work), samples) in ways.iter().zip(&mut times) {
            let start = Instant::now();
            work()?;
            samples.push(start.elapsed().as_secs_f64());
        }
    }
    let medians: Vec<f64> = times.into_iter().map(median).collect();
    for ((name, _), time) in ways.iter().zip(&medians) {
        println!("| {title} | {name} | {:.1} ms | {:.3} |", time * 1e3, medians[0] / time);
    }
    Ok(())
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples.get(samples.len() / 2).copied().unwrap_or(f64::NAN)
}

fn words(line: &str) -> Vec<OsString> {
    line.split(' ').map(OsString::from).collect()
}

fn launcher(binary: &Path, arguments: &str) -> Result<Vec<OsString>> {
    Ok([vec![binary.canonicalize()?.into()], words(arguments)].concat())
}

fn in_bash(script: &str) -> Vec<OsString> {
    ["bash", "-c", script].map(OsString::from).into()
}

impl Arguments {
    fn codex_way<'a>(&self, machine: &'a Machine, program: &[OsString]) -> Result<Option<Way<'a>>> {
        let codex = self.codex.as_deref().map(|codex| launcher(codex, "sandbox --")).transpose()?;
        Ok(codex.map(|codex| machine.way("codex sandbox", &codex, program)))
    }

    fn compare_runs(&self, machine: &Machine, title: &str, program: &str, rounds: usize) -> Result<()> {
        let in_project = |word: OsString| if word == "." { machine.project().into() } else { word };
        let bubblewrap: Vec<OsString> = words(BUBBLEWRAP).into_iter().map(in_project).collect();
        let program = words(program);
        let mut ways = vec![
            machine.way("sayso run", &launcher(&self.sayso, "run --")?, &program),
            machine.way("bubblewrap", &bubblewrap, &program),
        ];
        ways.extend(self.codex_way(machine, &program)?);
        compare(title, &ways, rounds)
    }

    fn compare_calls(&self, machine: &Machine, title: &str, command: &str) -> Result<()> {
        let mut ways: Vec<Way<'_>> =
            vec![("sayso, with both hooks", Box::new(|| machine.whole_call(&self.sayso, command)))];
        ways.extend(self.codex_way(machine, &in_bash(command))?);
        compare(title, &ways, self.rounds)
    }

    fn compare_builds(&self, machine: &Machine) -> Result<()> {
        let functions = (0..3000)
            .map(|number| format!("pub fn f{number}(n: u64) -> String {{ format!(\"{{n}} {number}\") }}\n"));
        machine.write("project/src/lib.rs", &functions.collect::<String>())?;
        machine
            .write("project/Cargo.toml", "[package]\nname = \"built\"\nedition = \"2024\"\n[workspace]\n")?;
        let build = in_bash("rm -rf target && cargo build -q");
        let confined = machine.way("sayso run", &launcher(&self.sayso, "run --")?, &build);
        compare("`cargo build`", &[confined, machine.way("nothing", &[], &build)], self.rounds.div_ceil(5))
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if !arguments.bench {
        return Ok(());
    }
    println!("| Work | Under | Median | sayso's share |\n|---|---|---|---|");
    let small = Machine::new()?;
    arguments.compare_runs(&small, "`true`", "true", arguments.rounds)?;
    arguments.compare_runs(&small, "A script", "sh write.sh", arguments.rounds)?;
    arguments.compare_calls(&small, "A call that only looks", "ls")?;

    let medium = Machine::new()?;
    medium.add_files(10_000, 10_000)?;
    medium.run(&in_bash("git add src && git -c user.name=a -c user.email=a@example.com commit -qm first"))?;
    medium.hook(&arguments.sayso, "SessionStart", "")?;
    std::thread::sleep(FIRST_SNAPSHOT);
    arguments.compare_calls(&medium, "A call that only looks, 10,000 files", "ls")?;
    arguments.compare_calls(&medium, "A call that writes, 10,000 files", "sh write.sh")?;

    if arguments.files > 0 {
        arguments.compare_builds(&small)?;
        small.add_files(arguments.files, arguments.files / 40)?;
        let title = format!("`true`, {} files", arguments.files);
        arguments.compare_runs(&small, &title, "true", arguments.rounds.div_ceil(5))?;
    }
    Ok(())
}
